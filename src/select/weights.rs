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
    pub ends_message: bool,
    pub shares: Shares,
}

/// Parts of the weight of a passage's terms.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    /// What the reader is told anyway.
    pub told: f32,
    /// What the person used too.
    pub persons: f32,
    /// What the session's last passages still speak of.
    pub used_lately: f32,
    /// What a later message speaks of, and so may have overtaken.
    pub used_later: f32,
    pub first_used_here: f32,
}

/// The factor on a passage's score.
pub(super) fn prior(placed: &Placed) -> f32 {
    weighted_features(placed).iter().map(|(weight, value)| weight * value).sum::<f32>().exp()
}

/// Each value lies between 0 and 1.
pub(super) fn weighted_features(placed: &Placed) -> [(f32, f32); 42] {
    let Placed { passage, is_in_current_piece, passages_before, passages_after, ends_message, shares } = *placed;
    let flag = |is_so: bool| f32::from(u8::from(is_so));
    let fading = |distance: usize, half_at: f32| 1.0 / (1.0 + distance as f32 / half_at);
    let from = |source| flag(passage.source == source);
    let says = |cue| flag(passage.cues.has(cue));
    let says_or_under = |cue| flag(passage.cues.has(cue) || passage.heading.has(cue));
    [
        (1.8, from(Source::Person)),
        (-0.4, from(Source::Paste)),
        (-1.1, from(Source::Template)),
        (0.6, from(Source::Plan)),
        (-1.2, from(Source::Subagent)),
        (-0.2, from(Source::Summary)),
        (0.3, flag(passage.question.is_some())),
        (1.0, flag(passage.closes_turn)),
        (0.8, fading(passage.turns_back, 1.0)),
        (0.3, flag(passage.turns_back <= 3)),
        (1.6, fading(passages_after, 20.0)),
        (1.0, passages_before as f32 / (passages_before + passages_after + 1) as f32),
        (0.3, flag(is_in_current_piece)),
        (1.0, fading(passage.place as usize, 3.0)),
        (1.0, flag(passage.leads)),
        (-0.3, shares.told),
        (0.9, shares.persons),
        (0.3, says_or_under(Cue::Decision)),
        (0.8, says(Cue::DeadEnd)),
        (0.4, says(Cue::Revision)),
        (0.3, says(Cue::Correction)),
        (0.4, says(Cue::Negation)),
        (0.2, says_or_under(Cue::Remaining).max(flag(passage.heading.has(Cue::Next)))),
        (1.0, says(Cue::Prohibition).max(says(Cue::Obligation))),
        (-0.3, says(Cue::Narration)),
        (0.5, says(Cue::FirstPerson)),
        (-0.4, says(Cue::SecondPerson)),
        (-0.6, flag(passage.text.ends_with(['?', '？']))),
        (0.3, flag(passage.text.contains('—'))),
        (0.5, flag(passage.text.contains('`'))),
        (0.2, flag(passage.text.contains(|it: char| it.is_ascii_digit()))),
        (-0.4, flag(passage.text.starts_with(|it: char| it.is_ascii_digit()))),
        (0.4, flag(passage.text.split('#').skip(1).any(|after| after.starts_with(|it: char| it.is_ascii_digit())))),
        (-0.3, says(Cue::Anaphor)),
        (0.3, says(Cue::Routine)),
        (-0.2, says(Cue::Looking)),
        (-0.4, flag(passage.cues.opens_with(Cue::Narration))),
        (-0.3, flag(!passage.heading.words.is_empty())),
        (0.4, flag(ends_message && passage.place > 0)),
        (0.3, shares.used_lately),
        (-0.4, shares.used_later),
        (-0.4, shares.first_used_here),
    ]
}
