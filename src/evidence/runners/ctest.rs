//! CTest.

use super::{Runner, Signal, count_before, leading_number};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (!call.has(&["-N", "--show-only"])).then_some(CheckKind::Test),
    ..Runner::named("ctest", &["ctest"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    match line {
        "No tests were found!!!" => return Some(Signal::NoTests),
        "Errors while running CTest" | "The following tests FAILED:" => return Some(Signal::GaveUp),
        _ => {}
    }
    let (_, rest) = leading_number(line)?;
    if rest.starts_with("% tests passed") {
        let failed = count_before(rest, "tests failed").is_some_and(|count| count > 0);
        return Some(if failed { Signal::Failed } else { Signal::Passed });
    }
    let (name, ending) = rest.strip_prefix(" - ")?.rsplit_once(" (")?;
    let endings = ["Failed)", "Timeout)", "SEGFAULT)", "Subprocess aborted)", "Not Run)"];
    endings.iter().any(|known| ending.starts_with(known)).then_some(Signal::FailingTest(name))
}
