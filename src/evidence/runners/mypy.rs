//! mypy.

use super::{Runner, Signal, after_position};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (!call.has(&["--install-types"])).then_some(CheckKind::TypeCheck),
    serves: &[CheckKind::TypeCheck, CheckKind::Lint],
    ..Runner::named("mypy", &["mypy"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    match line {
        _ if line.starts_with("Success: no issues found") => Some(Signal::Passed),
        _ if line.starts_with("Found ") && line.contains(" error") && line.contains(" in ") => Some(Signal::Failed),
        _ => after_position(line)?.starts_with("error: ").then_some(Signal::Error),
    }
}
