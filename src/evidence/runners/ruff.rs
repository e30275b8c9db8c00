//! `ruff check` and `ruff format --check`.

use super::{Runner, Signal, after_position, count_before, leading_number};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| match call.subcommand() {
        "check" | "." => Some(CheckKind::Lint),
        "format" if call.has(&["--check", "--diff"]) => Some(CheckKind::Lint),
        _ => None,
    },
    serves: &[CheckKind::Lint],
    ..Runner::named("ruff", &["ruff"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    if let Some((1.., rest)) = line.strip_prefix("Found ").and_then(leading_number) {
        let all_fixed = count_before(rest, "remaining") == Some(0);
        let is_summary = rest.starts_with(" error") && rest.ends_with('.');
        return is_summary.then_some(if all_fixed { Signal::Passed } else { Signal::Failed });
    }
    match leading_number(line) {
        Some((_, rest)) if rest.contains(" would be reformatted") => Some(Signal::Failed),
        Some((_, rest)) if rest.ends_with(" already formatted") && !rest.contains(',') => Some(Signal::Passed),
        _ if line == "All checks passed!" => Some(Signal::Passed),
        _ if after_position(line).is_some_and(starts_with_rule) => Some(Signal::Error),
        _ => starts_with_rule(line).then_some(Signal::Detail),
    }
}

/// `F401 …`
fn starts_with_rule(text: &str) -> bool {
    let digits = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    digits.len() < text.len() && leading_number(digits).is_some_and(|(_, rest)| rest.starts_with(' '))
}
