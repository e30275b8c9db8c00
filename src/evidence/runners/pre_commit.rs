//! pre-commit, which reports each of its hooks on a line of dots.

use super::{Runner, Signal, Style};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    name: "pre-commit",
    programs: &["pre-commit", "prek"],
    recognise: |call| (call.subcommand() == "run").then_some(CheckKind::Lint),
    serves: &[CheckKind::Lint],
    style: Style::PartsAlone,
    failure_lines: &["ruff.....Failed"],
    read: |line| match line {
        _ if line.ends_with("...Failed") => Some(Signal::Error),
        _ => line.ends_with("...Passed").then_some(Signal::Finished),
    },
};
