//! RSpec.

use super::{Runner, Signal, count_before, leading_number, summary};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (!call.has(&["--init"])).then_some(CheckKind::Test),
    ..Runner::named("rspec", &["rspec", "parallel_rspec"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    if let Some(example) = line.strip_prefix("rspec ").filter(|example| example.contains(" # ")) {
        return Some(Signal::FailingTest(example));
    }
    let (examples, rest) = leading_number(line).filter(|(_, rest)| rest.starts_with(" example"))?;
    let ran = examples.saturating_sub(count_before(rest, "pending").unwrap_or(0));
    Some(summary(Some(ran), &[Some(count_before(rest, "failure")?), count_before(rest, "error")]))
}
