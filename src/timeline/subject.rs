//! What a text is about.

use std::collections::BTreeSet;

use crate::text::cues::{Cue, Cues};
use crate::text::words;

/// The stems of `text` that set its task apart from any other.
pub fn subject_stems(text: &str) -> BTreeSet<String> {
    let common =
        [Cue::TaskVerb, Cue::Generic, Cue::Nudge, Cue::Filler, Cue::Routine, Cue::Preamble, Cue::PoliteRequest];
    let mut stems = BTreeSet::new();
    words::each_stem(&Cues::of(text).without_any(&common), |stem| stems.extend([stem.to_owned()]));
    stems
}
