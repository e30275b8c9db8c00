//! Vitest.

use super::{Runner, Signal, count_before, summary};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (!matches!(call.subcommand(), "list" | "init" | "watch" | "bench")).then_some(CheckKind::Test),
    failure_lines: &["     Errors  1 error"],
    ..Runner::named("vitest", &["vitest"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    let counts = || summary(count_before(line, "passed"), &[count_before(line, "failed")]);
    match line {
        // A file that cannot load fails the run while every test passes, so only this line proves a pass.
        _ if line.starts_with("Test Files  ") => Some(counts()),
        _ if line.starts_with("Tests  ") => Some(counts()).filter(|&signal| signal == Signal::Failed),
        _ if line.starts_with("Errors  ") && count_before(line, "error").is_some() => Some(Signal::Failed),
        _ if line.starts_with("No test files found") => Some(Signal::NoTests),
        _ if line.starts_with("ERROR: Coverage for ") => Some(Signal::Error),
        _ => line.strip_prefix("FAIL  ").map(Signal::FailingTest),
    }
}
