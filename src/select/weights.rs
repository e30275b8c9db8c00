//! How likely a passage is to be needed, by who wrote it, when, and in what words. docs/selection.md has the method.

use crate::document::Source;
use crate::text::cues::Cue;
use crate::timeline::Passage;

/// A score grows with what a passage adds, and falls with this power of its length.
pub(super) const LENGTH_EXPONENT: f32 = 0.75;

/// A passage, and where it stands in its session.
pub(super) struct Placed<'a> {
    pub passage: &'a Passage,
    pub is_in_current_piece: bool,
    pub passages_before: usize,
    pub passages_after: usize,
    /// The parts of its terms' weight that the reader is told anyway, and that the person used too.
    pub told_share: f32,
    pub persons_share: f32,
}

/// The factor on a passage's score.
pub(super) fn prior(placed: &Placed) -> f32 {
    weighted_features(placed).iter().map(|(weight, value)| weight * value).sum::<f32>().exp()
}

/// Each value lies between 0 and 1.
pub(super) fn weighted_features(placed: &Placed) -> [(f32, f32); 32] {
    let Placed { passage, is_in_current_piece, passages_before, passages_after, told_share, persons_share } = *placed;
    let flag = |is_so: bool| f32::from(u8::from(is_so));
    let fading = |distance: usize, half_at: f32| 1.0 / (1.0 + distance as f32 / half_at);
    let from = |source| flag(passage.source == source);
    let says = |cue| flag(passage.cues.has(cue));
    let says_or_under = |cue| flag(passage.cues.has(cue) || passage.heading.has(cue));
    [
        (1.3, from(Source::Person)),
        (-0.4, from(Source::Paste)),
        (-1.1, from(Source::Template)),
        (0.5, from(Source::Plan)),
        (-0.9, from(Source::Subagent)),
        (-0.3, from(Source::Summary)),
        (0.2, flag(passage.question.is_some())),
        (0.7, flag(passage.closes_turn)),
        (0.6, fading(passage.turns_back, 1.0)),
        (0.3, flag(passage.turns_back <= 3)),
        (1.4, fading(passages_after, 20.0)),
        (0.9, passages_before as f32 / (passages_before + passages_after + 1) as f32),
        (0.3, flag(is_in_current_piece)),
        (1.1, fading(passage.place as usize, 3.0)),
        (0.5, flag(passage.leads)),
        (-0.6, told_share),
        (0.5, persons_share),
        (0.2, says_or_under(Cue::Decision)),
        (0.6, says(Cue::DeadEnd)),
        (0.4, says(Cue::Revision)),
        (0.2, says(Cue::Correction)),
        (0.3, says(Cue::Negation)),
        (0.1, says_or_under(Cue::Remaining).max(flag(passage.heading.has(Cue::Next)))),
        (1.1, says(Cue::Prohibition).max(says(Cue::Obligation))),
        (-0.4, says(Cue::Narration)),
        (0.5, says(Cue::FirstPerson)),
        (-0.6, says(Cue::SecondPerson)),
        (-0.5, flag(passage.text.ends_with(['?', '？']))),
        (0.5, flag(passage.text.contains('—'))),
        (0.5, flag(passage.text.contains('`'))),
        (0.3, flag(passage.text.contains(|it: char| it.is_ascii_digit()))),
        (-0.3, flag(passage.text.starts_with(|it: char| it.is_ascii_digit()))),
    ]
}
