//! pytest.

use super::{Runner, Signal, count_before, leading_number, summary};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (!call.has(&["--co", "--fixtures", "--markers", "--setup-plan"])).then_some(CheckKind::Test),
    ..Runner::named("pytest", &["pytest", "py.test"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    if let Some(test) = line.strip_prefix("FAILED ").or_else(|| line.strip_prefix("ERROR ")) {
        let name = test.split_once(" - ").map_or(test, |(name, _reason)| name);
        return name.split([' ', ':']).next()?.ends_with(".py").then_some(Signal::FailingTest(name));
    }
    if line.ends_with("%]") {
        let (name, _) = line.split_once(" FAILED ").filter(|(name, _)| name.contains(".py::"))?;
        return Some(Signal::FailingTest(name));
    }
    if line.starts_with("FAIL Required test coverage") || line.starts_with("ImportError while loading conftest") {
        return Some(Signal::Error);
    }
    if line.starts_with("E   ") {
        return Some(Signal::Detail);
    }
    let closing = line.trim_matches('=').trim();
    if closing.starts_with("no tests ran in ") {
        return Some(Signal::NoTests);
    }
    const COUNTED: &[&str] = &["passed", "failed", "error", "skipped", "deselected", "xfailed", "xpassed", "warning"];
    let first = leading_number(closing)?.1.strip_prefix(' ')?;
    leading_number(closing.rsplit_once(" in ")?.1)?;
    let failed = [count_before(closing, "failed"), count_before(closing, "error")];
    COUNTED.iter().any(|word| first.starts_with(word)).then(|| summary(count_before(closing, "passed"), &failed))
}
