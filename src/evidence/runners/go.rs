//! `go test`, `go build` and `go vet`.

use super::{Runner, Signal, Style, after_position, without_duration};
use crate::evidence::outcome::CheckKind;

pub static TEST: Runner = Runner {
    recognise: |call| {
        let tests = call.program == "gotestsum" || call.subcommand() == "test";
        (tests && !call.has(&["-c", "-list"])).then_some(CheckKind::Test)
    },
    style: Style::SummaryPerPart,
    failure_lines: &["FAIL"],
    ..Runner::named("go", &["go", "gotestsum"], read_tests)
};

pub static BUILD: Runner = Runner {
    name: "go",
    programs: &["go"],
    recognise: |call| match call.subcommand() {
        "build" => Some(CheckKind::Build),
        "test" if call.has(&["-c"]) => Some(CheckKind::Build),
        "vet" => Some(CheckKind::Lint),
        _ => None,
    },
    serves: &[CheckKind::Build, CheckKind::Lint, CheckKind::TypeCheck],
    style: Style::OnlyProblems,
    failure_lines: &[],
    read: |line| is_diagnostic(line).then_some(Signal::Error),
};

fn read_tests(line: &str) -> Option<Signal<'_>> {
    if let Some(name) = line.strip_prefix("--- FAIL: ").or_else(|| line.strip_prefix("=== FAIL: ")) {
        return Some(Signal::FailingTest(without_duration(name)));
    }
    match line {
        "FAIL" => Some(Signal::GaveUp),
        _ if line.starts_with("FAIL\t") || line.starts_with("FAIL ") && line.ends_with(" failed]") => {
            Some(Signal::Failed)
        }
        _ if line.starts_with("ok  ") || line.starts_with("ok\t") || line.starts_with("ok \t") => {
            Some(if line.ends_with("[no tests to run]") { Signal::NoTests } else { Signal::Passed })
        }
        _ if line.starts_with('?') && line.ends_with("[no test files]") => Some(Signal::NoTests),
        _ if line.starts_with("panic: ") || is_diagnostic(line) => Some(Signal::Detail),
        _ => None,
    }
}

/// `cart.go:12:5: …`. What a test logs has no column.
pub(super) fn is_diagnostic(line: &str) -> bool {
    let line = line.strip_prefix("vet: ").unwrap_or(line);
    after_position(line).is_some_and(|message| {
        line[..line.len() - message.len()]
            .split_once(".go:")
            .is_some_and(|(_, numbers)| numbers.matches(':').count() == 2)
    })
}
