//! Words that a draft writes and that a pickup, or a later draft, looks for again.

use super::{Kind, Ref};
use crate::prose;

pub const FAILED: &str = "**failed**";
pub const STALE: &str = "**stale**";
pub const UNKNOWN: &str = "**unknown**";
pub const TODO: &str = "Todo: ";
pub const CONTRADICTED: &str = "**Contradicted**";
pub const COMPACTION_SUMMARY: &str = "The latest compaction summary";

const RESUME: &str = "Run `handoff pickup ";
const DELIVERED: &str = "Handoff `";

/// The line to paste into any agent.
pub fn resume_line(target: &impl std::fmt::Display, focus: Option<&str>) -> String {
    let ending = focus.map_or(".".into(), |focus| format!(": {}", prose::one_line(focus)));
    format!("{RESUME}{target}` and continue{ending}")
}

/// The target of a line that [`resume_line`] made.
pub fn resume_target(line: &str) -> Option<&str> {
    let (target, rest) = line.trim_start().strip_prefix(RESUME)?.split_once('`')?;
    rest.starts_with(" and ").then_some(target)
}

/// How a pickup names its handoff, on its second line.
pub fn name_in_pickup(reference: &Ref) -> String {
    format!("{DELIVERED}{reference}`")
}

/// Whether `text` is what `pickup` or `draft` prints.
pub fn is_pickup(text: &str) -> bool {
    let mut lines = text.trim_start().lines();
    let is_title = |line: &str| {
        [Kind::Continue, Kind::Fork, Kind::Return].iter().any(|kind| line.starts_with(&format!("# {}: ", kind.label())))
    };
    lines.next().is_some_and(is_title) && lines.next().is_some_and(|line| line.starts_with("From "))
}

/// The handoff that a pickup's text delivered, also when that text is wrapped in JSON.
pub fn delivered_by(output: &str) -> Option<Ref> {
    output.split(DELIVERED).skip(1).find_map(|rest| Ref::parse(rest.split_once('`')?.0))
}
