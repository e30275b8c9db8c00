//! Biome.

use super::{Runner, Signal, count_before};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| matches!(call.subcommand(), "check" | "lint" | "ci").then_some(CheckKind::Lint),
    serves: &[CheckKind::Lint],
    failure_lines: &["Found 1 error."],
    ..Runner::named("biome", &["biome"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    match line {
        // Its errors are counted after this line.
        _ if line.starts_with("Checked ") && line.contains(" in ") => Some(Signal::Finished),
        _ if line.starts_with("Found ") => count_before(line, "error").filter(|&it| it > 0).map(|_| Signal::Failed),
        _ if line.starts_with("× Some ") && line.contains(" were emitted") => Some(Signal::GaveUp),
        _ => (line.ends_with('━') && line.contains(" lint/")).then_some(Signal::Detail),
    }
}
