//! What a text is about.

use std::collections::BTreeSet;

use crate::text::cues::{Cue, Cues};
use crate::text::words;

const COMMON: [Cue; 7] =
    [Cue::TaskVerb, Cue::Generic, Cue::Nudge, Cue::Filler, Cue::Routine, Cue::Preamble, Cue::PoliteRequest];
const CHORES: [Cue; 7] =
    [Cue::EarlierWork, Cue::Review, Cue::Attribution, Cue::Finding, Cue::Fault, Cue::Tests, Cue::VersionControl];

/// The stems of `text` that set its task apart from any other.
pub fn subject_stems(text: &str) -> BTreeSet<String> {
    stems_without(text, &COMMON)
}

/// Those by which a session can be told from others. "Address the review's findings" has a subject, and no topic.
pub fn topic(text: &str) -> BTreeSet<String> {
    let mut stems = stems_without(text, [COMMON, CHORES].as_flattened());
    stems.retain(|stem| stem.contains(char::is_alphabetic));
    stems
}

fn stems_without(text: &str, cues: &[Cue]) -> BTreeSet<String> {
    let mut stems = BTreeSet::new();
    words::each_stem(&Cues::of(text).without_any(cues), |stem| stems.extend([stem.to_owned()]));
    stems
}
