//! `node --test`, with the `spec` or `tap` reporter.

use super::{Runner, Signal, leading_number, without_duration};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| call.has(&["--test"]).then_some(CheckKind::Test),
    failure_lines: &["ℹ fail 1", "# fail 1"],
    ..Runner::named("node", &["node", "tsx"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    if let Some(count) = line.strip_prefix("ℹ ").or_else(|| line.strip_prefix("# ")) {
        let (label, number) = count.split_once(' ')?;
        return match (label, number.trim().parse::<u64>().ok()?) {
            ("pass", 0) => Some(Signal::NoTests),
            ("pass", _) => Some(Signal::Passed),
            ("fail" | "cancelled", 1..) => Some(Signal::Failed),
            _ => None,
        };
    }
    if let Some(numbered) = line.strip_prefix("not ok ").filter(|_| !line.contains("# TODO")) {
        return Some(Signal::FailingTest(leading_number(numbered)?.1.trim_start_matches([' ', '-'])));
    }
    line.strip_prefix("✖ ").filter(|name| name.ends_with("ms)")).map(|name| Signal::FailingTest(without_duration(name)))
}
