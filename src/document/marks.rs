//! The fixed words of our own prompts and pickups, by which they are known again in a transcript.

use super::{Kind, Ref};
use crate::text::prose;

/// Ends the title over the rest of a section that began in the entry block.
pub const CONTINUED: &str = "(continued)";
const RESUME: &str = "Run `handoff pickup ";
const DELIVERED: &str = "Handoff `";
const PICKUP_FOLLOWS: &str = "(Added by handoff.) This is what `handoff pickup` prints, so you need not run it:";
const RUN_TERMS: &str = "(Added by handoff.) This run is headless: nobody can answer a question.";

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

/// What follows the fixed words of such a line: its focus after a colon, and whatever the person added.
pub fn after_resume_words(text: &str) -> Option<&str> {
    let (_, rest) = text.trim_start().strip_prefix(RESUME)?.split_once("` and ")?;
    resume_target(text).map(|_| rest.strip_prefix("continue").unwrap_or(rest))
}

/// `prompt`, then the pickup that an agent without a shell could not get for itself.
pub fn with_pickup(prompt: &str, pickup: &str) -> String {
    format!("{}\n\n{PICKUP_FOLLOWS}\n\n{pickup}", prompt.trim_end())
}

/// `prompt`, then how a headless run is to end.
pub fn with_run_terms(prompt: &str) -> String {
    format!(
        "{}\n\n{RUN_TERMS} Any Verify commands are run after you, as they stand now. Say briefly what you did and what \
         is left. Then end on one line of its own: `RESULT: ok` if all of the work is done, or else `RESULT: fail`.",
        prompt.trim_end()
    )
}

/// `prompt` without what [`with_pickup`] and [`with_run_terms`] added.
pub fn before_additions(prompt: &str) -> &str {
    let starts = [PICKUP_FOLLOWS, RUN_TERMS]
        .into_iter()
        .filter_map(|addition| memchr::memmem::find(prompt.as_bytes(), addition.as_bytes()));
    &prompt[..starts.min().unwrap_or(prompt.len())]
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
