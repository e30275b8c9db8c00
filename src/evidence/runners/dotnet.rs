//! `dotnet test` and `dotnet build`.

use super::{Runner, Signal, Style, count_after, summary, without_duration};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| match (call.program, call.subcommand()) {
        (_, "test") => Some(CheckKind::Test),
        (_, "build") | ("msbuild", _) => Some(CheckKind::Build),
        (_, "format") if call.has(&["--verify-no-changes"]) => Some(CheckKind::Lint),
        _ => None,
    },
    serves: &[CheckKind::Test, CheckKind::Build],
    style: Style::PartsAlone,
    failure_lines: &["Failed!  - Failed:     1, Passed:     1"],
    ..Runner::named("dotnet", &["dotnet", "msbuild"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    match line {
        _ if starts(&["Passed!  -", "Test Run Successful.", "Test run summary: Passed!"]) => Some(Signal::Passed),
        _ if starts(&["Failed!  -", "Test Run Failed.", "Test run summary: Failed!"]) => Some(Signal::Failed),
        _ if starts(&["Test summary: "]) => {
            Some(summary(count_after(line, "succeeded:"), &[count_after(line, "failed:")]))
        }
        _ if starts(&["No test is available", "No test matches"]) => Some(Signal::NoTests),
        _ if starts(&["Build succeeded"]) => Some(Signal::Finished),
        _ if starts(&["Build FAILED", "Build failed with ", "Test Run Aborted"]) => Some(Signal::GaveUp),
        _ if line.ends_with("proj]") && line.contains(": error ") => Some(Signal::Error),
        _ => {
            Some(Signal::FailingTest(without_duration(line.strip_prefix("Failed ").filter(|_| line.ends_with("s]"))?)))
        }
    }
}
