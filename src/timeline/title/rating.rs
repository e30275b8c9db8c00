//! How well a wording names the work. docs/selection.md tells how the weights were fitted.

use std::collections::{BTreeSet, HashMap};

use super::candidates::{Candidate, Origin};
use super::wording::{CHARACTERS, TELLING_WORDS};
use crate::document::{RequestState, Source};
use crate::session::EventNumber;
use crate::sorting;
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::timeline::subject::{subject_stems, topic};
use crate::timeline::{Message, Timeline};

const LATEST_REPLIES: usize = 20;
const REPLY_CHARACTERS: usize = 400;
/// How much less each reply counts than the one after it.
const FADING: f32 = 0.85;
/// A piece of work that is this many times smaller than another counts only while it is open, and tells what it is about.
const AFTERTHOUGHT: usize = 4;
const MANY_REQUESTS: usize = 12;

/// Each with its log-odds, the best first. `switch` is where the session last went to another branch for more work.
pub fn ranked<'t>(
    timeline: &Timeline,
    candidates: Vec<Candidate<'t>>,
    branch: &str,
    switch: Option<EventNumber>,
) -> Vec<(Candidate<'t>, f32)> {
    let topics: Vec<_> = candidates.iter().map(|it| topic(&prose::shorten(&it.text, CHARACTERS))).collect();
    let replies = timeline.replies().take(LATEST_REPLIES);
    let replies: Vec<_> = replies.map(|(_, text)| topic(&prose::shorten(&text.load(), REPLY_CHARACTERS))).collect();
    let (in_candidates, in_replies, branch) =
        (Mentions::of(&topics, 1.0), Mentions::of(&replies, FADING), topic(branch));
    let in_hand = piece_in_hand(timeline);
    let rate = |(it, stems): (&Candidate, &BTreeSet<String>)| {
        let (cues, pieces) = (Cues::of(&it.text), timeline.pieces());
        let piece = pieces.iter().rfind(|piece| piece.events.start <= it.event.index()).or(pieces.first());
        let siblings = || candidates.iter().filter(|other| other.origin == it.origin);
        let is_from = |test: &dyn Fn(&Message) -> bool| f32::from(it.request.is_some_and(test));
        let of_origin = match it.origin {
            Origin::Plan | Origin::Client | Origin::PullRequest => 0.5,
            Origin::Document => -0.1,
            Origin::Commit => 0.0,
            Origin::Outcome => 4.0,
            Origin::Request => -0.4,
        };
        let later_requests =
            timeline.requests().rev().take_while(|later| later.event > it.event).take(MANY_REQUESTS).count();
        let terms = [
            // One commit or request of many tells of a part.
            (-1.9, (siblings().count() as f32).ln_1p()),
            // Of several plans, the last counts.
            (
                if it.origin == Origin::Plan { -0.6 } else { 0.3 },
                (siblings().filter(|other| other.event > it.event).count() as f32).ln_1p(),
            ),
            // The more requests follow it, the likelier that only the first tells what they are about.
            (
                0.7 + 0.7 * (later_requests as f32).ln_1p(),
                is_from(&|request| piece.is_some_and(|piece| piece.opener == request.event)),
            ),
            (1.2, f32::from(piece.map(|piece| piece.opener) == in_hand)),
            (0.5, in_candidates.recurrence(stems, 0.0)),
            (0.6, in_replies.recurrence(stems, 1.0)),
            (0.7, stems.intersection(&branch).take(2).count() as f32),
            (0.25, subject_stems(&it.text).len().min(6) as f32),
            // "Pick up where we left off" and "pull main" would fit any session.
            (-4.0, f32::from(stems.is_empty() && cues.has(Cue::EarlierWork) || cues.has(Cue::Syncing))),
            (-2.0, f32::from(it.is_from_branch_before(switch))),
            (-1.5, f32::from(it.follows)),
            (-0.7, f32::from(cues.has(Cue::FirstPerson))),
            (-0.5, f32::from(cues.has(Cue::Anaphor))),
            (-1.5, f32::from(cues.opens_with(Cue::Reason))),
            (-0.6, is_from(&|request| request.is_question())),
            (-0.4, is_from(&|request| matches!(request.source, Source::Paste | Source::Template))),
        ];
        of_origin + terms.iter().map(|(weight, feature)| weight * feature).sum::<f32>()
    };
    let ratings: Vec<_> = candidates.iter().zip(&topics).map(rate).collect();
    let mut ranked: Vec<_> = candidates.into_iter().zip(ratings).collect();
    sorting::by(&mut ranked, |one, other| other.1.total_cmp(&one.1));
    ranked
}

/// What opened the last piece of work that is no afterthought.
fn piece_in_hand(timeline: &Timeline) -> Option<EventNumber> {
    let is_telling =
        |it: &Message| topic(it.opening()).len() >= TELLING_WORDS && timeline.state_of(it) != RequestState::Done;
    let largest = timeline.pieces().iter().map(|piece| piece.events.len()).max()?;
    let mut pieces = timeline.pieces().iter();
    let piece = pieces.rfind(|it| {
        it.events.len() * AFTERTHOUGHT >= largest || timeline.message_at(it.opener).is_some_and(is_telling)
    });
    Some(piece?.opener)
}

/// In how many texts each stem stands.
struct Mentions<'t>(HashMap<&'t str, f32>);

impl<'t> Mentions<'t> {
    /// Each text counts `fading` times as much as the one before it.
    fn of(texts: &'t [BTreeSet<String>], fading: f32) -> Self {
        let mut counts = HashMap::new();
        for (stems, place) in texts.iter().zip(0..) {
            stems.iter().for_each(|stem| *counts.entry(stem.as_str()).or_default() += fading.powi(place));
        }
        Self(counts)
    }

    /// `own` is 1 where the text with these stems was not itself counted.
    fn recurrence(&self, stems: &BTreeSet<String>, own: f32) -> f32 {
        let sum: f32 = stems.iter().map(|stem| (self.0.get(stem.as_str()).unwrap_or(&0.0) + own).ln()).sum();
        sum / (stems.len() as f32 + 2.0).sqrt()
    }
}
