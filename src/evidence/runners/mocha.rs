//! Mocha.

use super::{Runner, Signal, leading_number};

pub static RUNNER: Runner =
    Runner { failure_lines: &["  1 failing"], ..Runner::named("mocha", &["mocha", "_mocha", "ts-mocha"], read) };

fn read(line: &str) -> Option<Signal<'_>> {
    match leading_number(line)? {
        (0, rest) if rest.starts_with(" passing (") => Some(Signal::NoTests),
        (_, rest) if rest.starts_with(" passing (") => Some(Signal::Passed),
        (1.., " failing") => Some(Signal::Failed),
        // Anything may print a numbered list, so the name alone proves nothing.
        (_, rest) => (rest.starts_with(") ") && !rest.ends_with(':')).then_some(Signal::Detail),
    }
}
