//! PHPUnit.

use super::{Runner, Signal, count_after, leading_number};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (!call.has(&["--list-suites", "--list-groups"])).then_some(CheckKind::Test),
    ..Runner::named("phpunit", &["phpunit", "phpunit.phar", "simple-phpunit", "paratest"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    match line {
        "FAILURES!" | "ERRORS!" => Some(Signal::GaveUp),
        "No tests executed!" => Some(Signal::NoTests),
        _ if line.starts_with("OK (") && line.contains(" assertion") => Some(Signal::Passed),
        _ if line.starts_with("Tests: ") && line.contains(", Assertions: ") => {
            let failed = count_after(line, "Failures:").or(count_after(line, "Errors:")).is_some();
            Some(if failed { Signal::Failed } else { Signal::Passed })
        }
        // Risky and skipped tests are listed the same way.
        _ => (leading_number(line)?.1.starts_with(") ") && line.contains("::")).then_some(Signal::Detail),
    }
}
