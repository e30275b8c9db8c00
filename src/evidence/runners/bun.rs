//! `bun test`.

use super::{Runner, Signal, leading_number, without_duration};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (call.subcommand() == "test").then_some(CheckKind::Test),
    failure_lines: &[" 1 fail"],
    ..Runner::named("bun", &["bun"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    if let Some(name) = line.strip_prefix("(fail) ") {
        return Some(Signal::FailingTest(without_duration(name)));
    }
    match leading_number(line) {
        Some((0, " pass")) => Some(Signal::NoTests),
        Some((_, " pass")) => Some(Signal::Passed),
        Some((1.., " fail" | " error" | " errors")) => Some(Signal::Failed),
        _ => (line == "No tests found!").then_some(Signal::NoTests),
    }
}
