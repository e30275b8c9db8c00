//! `cargo test`, and the cargo commands that only compile.

use super::{Runner, Signal, Style, count_before, summary};
use crate::evidence::outcome::CheckKind;

pub static TEST: Runner = Runner {
    recognise: |call| {
        (matches!(call.subcommand(), "test" | "t" | "llvm-cov") && !call.has(&["--no-run"])).then_some(CheckKind::Test)
    },
    style: Style::SummaryPerPart,
    failure_lines: &["test result: FAILED. 1 passed; 1 failed; 0 ignored"],
    ..Runner::named("cargo", &["cargo"], read_tests)
};

pub static BUILD: Runner = Runner {
    recognise: |call| match call.subcommand() {
        "build" | "b" | "doc" => Some(CheckKind::Build),
        "check" | "c" => Some(CheckKind::TypeCheck),
        "clippy" => Some(CheckKind::Lint),
        "fmt" if call.has(&["--check"]) => Some(CheckKind::Lint),
        "test" | "t" | "bench" | "nextest" if call.has(&["--no-run"]) => Some(CheckKind::Build),
        _ => None,
    },
    serves: &[CheckKind::Build, CheckKind::TypeCheck, CheckKind::Lint],
    ..Runner::named("cargo", &["cargo"], read_build)
};

fn read_tests(line: &str) -> Option<Signal<'_>> {
    if line.starts_with("test result: ") {
        return Some(summary(count_before(line, "passed"), &[count_before(line, "failed")]));
    }
    let named = || line.strip_prefix("test ")?.strip_suffix(" ... FAILED");
    let captured = || line.strip_prefix("---- ")?.strip_suffix(" stdout ----");
    named().or_else(captured).map(Signal::FailingTest).or_else(|| read_failure(line))
}

fn read_build(line: &str) -> Option<Signal<'_>> {
    match line {
        _ if line.starts_with("Finished ") && line.contains(" target(s) in ") => Some(Signal::Passed),
        _ if line.starts_with("Diff in ") => Some(Signal::Error),
        _ => read_failure(line),
    }
}

/// Cargo's own last words, and the compiler's errors.
pub(super) fn read_failure(line: &str) -> Option<Signal<'_>> {
    const ENDINGS: &[&str] = &["could not compile", "test failed", "doctest failed", "test run failed", "failed to "];
    match line.strip_prefix("error")? {
        coded if coded.starts_with("[E") => Some(Signal::Error),
        rest => {
            let message = rest.strip_prefix(": ")?;
            let ends =
                ENDINGS.iter().any(|ending| message.starts_with(ending)) || count_before(message, "target").is_some();
            Some(if ends { Signal::GaveUp } else { Signal::Detail })
        }
    }
}
