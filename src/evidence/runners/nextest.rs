//! `cargo nextest run`.

use super::{Runner, Signal, cargo, count_before, summary};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| matches!(call.operands(&[])[..], ["nextest", "run" | "r", ..]).then_some(CheckKind::Test),
    ..Runner::named("cargo", &["cargo"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    if line.starts_with("Summary [") {
        let failed = ["failed", "timed out", "exec failed"].map(|word| count_before(line, word));
        return Some(summary(count_before(line, "passed"), &failed));
    }
    if ["FAIL [", "TIMEOUT [", "SIGSEGV [", "SIGABRT ["].iter().any(|status| line.starts_with(status)) {
        let name = line.split_once("] ")?.1;
        let counted = name.strip_prefix('(').and_then(|rest| rest.split_once(") "));
        return Some(Signal::FailingTest(counted.map_or(name, |(_, name)| name)));
    }
    cargo::read_failure(line)
}
