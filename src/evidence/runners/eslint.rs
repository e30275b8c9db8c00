//! ESLint.

use super::{Runner, Signal, Style, count_before, leading_number};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (!call.has(&["--init", "--print-config", "-v"])).then_some(CheckKind::Lint),
    serves: &[CheckKind::Lint],
    style: Style::OnlyProblems,
    ..Runner::named("eslint", &["eslint", "eslint_d"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    match line {
        _ if line.starts_with("✖ ") && count_before(line, "problem").is_some() => {
            Some(if count_before(line, "error")? == 0 { Signal::Passed } else { Signal::Failed })
        }
        _ if line.starts_with("ESLint found too many warnings") => Some(Signal::Failed),
        _ if line.starts_with("Oops! Something went wrong") => Some(Signal::GaveUp),
        _ => {
            let (_, message) = leading_number(leading_number(line)?.1.strip_prefix(':')?)?;
            message.trim_start().starts_with("error ").then_some(Signal::Error)
        }
    }
}
