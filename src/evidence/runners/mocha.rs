//! Mocha.

use super::{Runner, Signal, Style, leading_number};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    name: "mocha",
    programs: &["mocha", "_mocha", "ts-mocha"],
    recognise: |_| Some(CheckKind::Test),
    serves: &[CheckKind::Test],
    style: Style::OneSummary,
    failure_lines: &["  1 failing"],
    read,
};

fn read(line: &str) -> Option<Signal<'_>> {
    match leading_number(line)? {
        (0, rest) if rest.starts_with(" passing (") => Some(Signal::NoTests),
        (_, rest) if rest.starts_with(" passing (") => Some(Signal::Passed),
        (1.., " failing") => Some(Signal::Failed),
        // Anything may print a numbered list, so the name alone proves nothing.
        (_, rest) => (rest.starts_with(") ") && !rest.ends_with(':')).then_some(Signal::Detail),
    }
}
