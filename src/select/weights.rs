//! How likely a passage is to be needed, by who wrote it, when, and in what words. docs/selection.md has the method.

use crate::document::Source;
use crate::text::cues::Cue;
use crate::timeline::Passage;

/// A score grows with this power of what a passage adds, and falls with that power of its length.
pub(super) const GAIN_EXPONENT: f32 = 1.1;
pub(super) const LENGTH_EXPONENT: f32 = 0.55;

/// A passage, and where it stands in its session.
pub(super) struct Placed<'a> {
    pub passage: &'a Passage,
    pub is_in_current_piece: bool,
    pub passages_before: usize,
    pub passages_after: usize,
}

/// The factor on a passage's score.
pub(super) fn prior(placed: &Placed) -> f32 {
    weighted_features(placed).iter().map(|(weight, value)| weight * value).sum::<f32>().exp()
}

/// Each value lies between 0 and 1.
pub(super) fn weighted_features(placed: &Placed) -> [(f32, f32); 28] {
    let Placed { passage, is_in_current_piece, passages_before, passages_after } = *placed;
    let flag = |is_so: bool| f32::from(u8::from(is_so));
    let fading = |distance: usize, half_at: f32| 1.0 / (1.0 + distance as f32 / half_at);
    let from = |source| flag(passage.source == source);
    let says = |cue| flag(passage.cues.has(cue));
    let says_or_under = |cue| flag(passage.cues.has(cue) || passage.heading.has(cue));
    [
        (1.0, from(Source::Person)),
        (-0.2, from(Source::Paste)),
        (-1.0, from(Source::Template)),
        (0.3, from(Source::Plan)),
        (-0.5, from(Source::Subagent)),
        (-0.1, from(Source::Summary)),
        (0.3, flag(passage.question.is_some())),
        (0.3, flag(passage.closes_turn)),
        (0.6, fading(passage.turns_back, 1.0)),
        (0.8, fading(passages_after, 20.0)),
        (0.5, passages_before as f32 / (passages_before + passages_after + 1) as f32),
        (0.6, flag(is_in_current_piece)),
        (0.6, fading(passage.place as usize, 3.0)),
        (0.3, flag(passage.leads)),
        (-0.1, flag(passage.is_row)),
        (0.4, says_or_under(Cue::Decision)),
        (0.5, says(Cue::DeadEnd)),
        (0.2, says(Cue::Revision)),
        (0.2, says(Cue::Correction)),
        (0.2, says(Cue::Reason)),
        (0.15, says(Cue::Negation)),
        (0.3, says_or_under(Cue::Remaining).max(flag(passage.heading.has(Cue::Next)))),
        (0.6, says(Cue::Prohibition).max(says(Cue::Obligation))),
        (-0.3, says(Cue::Narration)),
        (-0.3, flag(passage.cues.opens_with(Cue::Condition))),
        (-0.3, flag(passage.text.ends_with(['?', '？']))),
        (0.4, flag(passage.text.contains('`'))),
        (0.2, flag(passage.text.contains(|it: char| it.is_ascii_digit()))),
    ]
}
