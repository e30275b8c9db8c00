//! Jest.

use super::{Runner, Signal, count_before, summary, without_duration};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| {
        let tests = call.program == "jest" || call.subcommand() == "test";
        (tests && !call.has(&["--listTests", "--showConfig", "--clearCache"])).then_some(CheckKind::Test)
    },
    ..Runner::named("jest", &["jest", "react-scripts"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    let counts = || summary(count_before(line, "passed"), &[count_before(line, "failed")]);
    if let Some(name) = line.strip_prefix("✕ ") {
        return Some(Signal::FailingTest(without_duration(name)));
    }
    match line {
        // A suite that cannot load fails the run while every test passes, so only this line proves a pass.
        _ if line.starts_with("Test Suites: ") => Some(counts()),
        _ if line.starts_with("Tests: ") && line.ends_with(" total") => Some(counts()).filter(|&s| s == Signal::Failed),
        _ if line.starts_with("No tests found") => Some(Signal::NoTests),
        _ if line.starts_with("Jest: ") && line.contains("threshold") => Some(Signal::Error),
        _ if line.starts_with("FAIL ") && !line.starts_with("FAIL  ") && line.contains('.') => Some(Signal::Error),
        _ => line.strip_prefix("● ").filter(|name| name.contains(" › ")).map(Signal::FailingTest),
    }
}
