//! Rates passages by what they add: rare terms that the session came back to, for the bytes that they cost.

use std::collections::{BinaryHeap, HashMap, HashSet};

use foldhash::fast::RandomState;

use super::weights::{self, LENGTH_EXPONENT, Placed, Shares};
use crate::document::{Body, Heading, Item, ItemKind, Source};
use crate::search::Query;
use crate::session::EventNumber;
use crate::text::cues::{Cue, Cues};
use crate::text::words;
use crate::timeline::{Passage, binding};

/// A document keeps this many bytes of passages, for pickups with a larger budget.
const KEPT_BYTES: usize = 24_000;
/// Worth falls from 1,000 to half of that over this many bytes of better passages.
const HALF_WORTH_BYTES: usize = 4_000;
/// About what a quotation's speaker and pointer cost.
const OVERHEAD_BYTES: f32 = 30.0;
/// What a term is still worth after each time that it was told.
const RETOLD: f32 = 0.45;
/// A passage repeats what was told when less than this part of its terms' weight is new.
const LEAST_NOVELTY: f32 = 0.05;
/// The factor for each passage of the same message that was told, so that no one message fills the page.
const SAME_MESSAGE: f32 = 0.97;
/// What comes before "so I'll…" at greater length is a statement of its own.
const LONGEST_LEAD_IN: usize = 50;
const LATEST_PASSAGES: usize = 15;
const FEWEST_TERMS: usize = 3;
/// A correction is about an earlier claim when it shares this part of that claim's weight.
const CORRECTED_SHARE: f32 = 0.3;
/// The factor on a passage that holds all of the focus's terms.
const FOCUS_FACTOR: f32 = 4.0;

/// Whom the passages are for.
#[derive(Default)]
pub struct Audience<'a> {
    /// What they are told anyway.
    pub knows: Vec<&'a str>,
    pub focus: Option<&'a Query>,
    /// Where the piece of work in hand begins.
    pub current_since: Option<EventNumber>,
}

/// The passages that add something, in order, each under its heading and with its worth.
pub fn quote(mut passages: Vec<Passage>, audience: &Audience) -> Body {
    passages.retain(|passage| !is_only_narration(passage));
    let mut terms = Terms::of(&passages);
    audience.knows.iter().for_each(|text| terms.tell_text(text));
    let factors: Vec<_> = (0..passages.len()).map(|index| factor(&passages, &terms, index, audience)).collect();
    let score = |terms: &Terms, index: usize| {
        (factors[index] * terms.freshness(passages[index].event) * terms.gain(index)).to_bits()
    };
    let corrections: Vec<_> = (0..passages.len()).filter(|&index| goes_back(&passages[index])).collect();
    let candidates = (0..passages.len()).filter(|&index| !terms.is_corrected(&passages, index, &corrections));
    let mut queue: BinaryHeap<_> = candidates.map(|index| (score(&terms, index), index)).collect();
    let known: Vec<_> = audience.knows.iter().map(|text| words::normalised(text)).collect();
    let (mut worths, mut bytes) = (vec![None; passages.len()], 0);
    // A score only falls as more is told, so one that is still the best when computed again is the best.
    while let Some((stale_score, index)) = queue.pop().filter(|_| bytes < KEPT_BYTES) {
        let (passage, fresh_score) = (&passages[index], score(&terms, index));
        if fresh_score < stale_score {
            queue.push((fresh_score, index));
            continue;
        }
        let adds_something = match passage.source {
            Source::Person => {
                passage.question.is_some() || !known.iter().any(|text| text.contains(&passage.cues.words))
            }
            _ => terms.by_passage[index].len() >= FEWEST_TERMS && terms.novelty(index) >= LEAST_NOVELTY,
        };
        if adds_something {
            worths[index] = u16::try_from(1_000 * HALF_WORTH_BYTES / (HALF_WORTH_BYTES + bytes)).ok();
            bytes += passage.text.len();
            terms.tell(index, passage.event);
        }
    }
    let mut body = Body::default();
    let asks = |passage: &&Passage| {
        passage.closes_turn && passage.text.ends_with(['?', '？']) && passage.cues.has(Cue::Choice)
    };
    let asking: HashSet<_, RandomState> = passages.iter().filter(asks).map(|passage| passage.event).collect();
    for (passage, worth) in passages.into_iter().zip(worths).filter_map(|(passage, worth)| Some((passage, worth?))) {
        let heading = heading(&passage, asking.contains(&passage.event));
        let item = Item::new(
            ItemKind::Passage { place: passage.place, worth, is_recent: passage.is_recent },
            if passage.is_in_document { Source::Paste } else { passage.source },
            passage.text,
        );
        body.push(heading, Item { question: passage.question, refused: passage.refused, ..item.at(passage.event) });
    }
    body
}

fn factor(passages: &[Passage], terms: &Terms, index: usize, audience: &Audience) -> f32 {
    let passage = &passages[index];
    let placed = Placed {
        passage,
        is_in_current_piece: Some(passage.event) >= audience.current_since,
        passages_before: index,
        passages_after: passages.len() - 1 - index,
        ends_message: passages.get(index + 1).is_none_or(|next| next.event != passage.event),
        shares: Shares {
            told: terms.share_of(index, |term| terms.times_told[term] > 0),
            persons: terms.share_of(index, |term| terms.is_persons[term]),
            used_lately: terms.share_of(index, |term| terms.spans[term].1 + LATEST_PASSAGES >= passages.len()),
            used_later: terms.share_of(index, |term| passages[terms.spans[term].1].event > passage.event),
            first_used_here: terms.share_of(index, |term| passages[terms.spans[term].0].event == passage.event),
        },
    };
    let on_focus =
        audience.focus.map_or(0.0, |focus| focus.matched_in(&passage.text) as f32 / focus.len().max(1) as f32);
    let bytes = passage.text.len() + passage.question.as_ref().map_or(0, String::len);
    weights::prior(&placed) * FOCUS_FACTOR.powf(on_focus.sqrt()) / (bytes as f32 + OVERHEAD_BYTES).powf(LENGTH_EXPONENT)
}

/// "Now let me run the tests" announces a step. With a finding or a reason it says more, and so it does with a name from
/// the code, unless it only leads up to a call or a look. "It now prints:" says nothing without its block.
fn is_only_narration(passage: &Passage) -> bool {
    let cues = &passage.cues;
    let opens_with = |cue| cues.places(cue).next().is_some_and(|it| it.start < LONGEST_LEAD_IN);
    let only_looks = opens_with(Cue::Looking) && !cues.has(Cue::Later);
    let finds = |cues: &Cues| cues.has(Cue::Finding) || cues.has(Cue::Decision);
    // In "let me look at the bug", nothing is found yet.
    let finds_beside_look =
        || binding::clauses(&passage.text).map(Cues::of).any(|it| finds(&it) && !it.has(Cue::Looking));
    let says_more =
        cues.has(Cue::DeadEnd) || cues.has(Cue::Reason) || finds(cues) && (!only_looks || finds_beside_look());
    let leads_up = passage.text.trim_end_matches(" […]").ends_with(':');
    let is_bare = !passage.text.contains('`');
    passage.source != Source::Person
        && !says_more
        && (opens_with(Cue::Narration) && (is_bare || leads_up || only_looks)
            || leads_up && is_bare && passage.text.len() < LONGEST_LEAD_IN)
}

/// `is_in_question`: its reply asks the person to choose.
fn heading(passage: &Passage, is_in_question: bool) -> Heading {
    let says = |cue| passage.cues.has(cue) || passage.heading.has(cue);
    match passage.source {
        Source::Person if passage.question.is_some() => Heading::Decisions,
        Source::Person | Source::Paste | Source::Template => Heading::Requests,
        Source::Plan => Heading::Decisions,
        _ if passage.is_recent
            && (passage.closes_turn || passage.source == Source::Summary)
            && [Cue::Remaining, Cue::Next]
                .into_iter()
                .any(|cue| passage.heading.has(cue) || passage.cues.places(cue).any(|it| it.start < 4))
            && !passage.cues.opens_with(Cue::Condition) =>
        {
            Heading::Unresolved
        }
        _ if says(Cue::DeadEnd) && !passage.cues.opens_with(Cue::Condition) => Heading::FailedAttempts,
        // Advice, questions and the numbered options of a question decide nothing.
        _ if is_in_question
            && !passage.cues.has(Cue::FirstPerson)
            && passage.text.starts_with(|it: char| it.is_ascii_digit()) =>
        {
            Heading::Findings
        }
        _ if passage.source == Source::Subagent || passage.text.contains(['?', '？']) => Heading::Findings,
        _ if says(Cue::Decision) => Heading::Decisions,
        // From the agent, "No PR exists yet" corrects nothing.
        _ if passage.cues.opens_with(Cue::Negation) => Heading::Findings,
        _ if passage.cues.has(Cue::Correction) && !says(Cue::Finding) && !says(Cue::Fault) => Heading::Decisions,
        _ => Heading::Findings,
    }
}

/// The stems of a session's passages.
struct Terms {
    numbers: HashMap<u64, usize, RandomState>,
    by_passage: Vec<Vec<usize>>,
    /// By term.
    weights: Vec<f32>,
    /// What is left of each weight after the times that it was told.
    gains: Vec<f32>,
    is_persons: Vec<bool>,
    /// The first and the last passage that hold it.
    spans: Vec<(usize, usize)>,
    times_told: Vec<u8>,
    /// How many passages of each message were told.
    quoted: HashMap<EventNumber, i32, RandomState>,
}

impl Terms {
    fn of(passages: &[Passage]) -> Self {
        #[derive(Clone, Copy, Default)]
        struct Spread {
            passages: f32,
            messages: f32,
            last_message: Option<EventNumber>,
            is_persons: bool,
            span: (usize, usize),
        }
        let (mut numbers, mut by_passage, mut spreads) =
            (HashMap::<u64, usize, RandomState>::default(), Vec::new(), Vec::new());
        for (index, passage) in passages.iter().enumerate() {
            let asked = passage.question.as_deref().map(words::stem_hashes).unwrap_or_default();
            let number = |stem: &u64| {
                let next = numbers.len();
                *numbers.entry(*stem).or_insert(next)
            };
            let mut own: Vec<_> = asked.iter().chain(&passage.stems).map(number).collect();
            own.sort_unstable();
            own.dedup();
            spreads.resize(numbers.len(), Spread { span: (index, index), ..Spread::default() });
            for &term in &own {
                let spread = &mut spreads[term];
                spread.passages += 1.0;
                spread.span.1 = index;
                spread.is_persons |= passage.source == Source::Person;
                spread.messages +=
                    f32::from(u8::from(spread.last_message.replace(passage.event) != Some(passage.event)));
            }
            by_passage.push(own);
        }
        let weight = |spread: &Spread| (passages.len() as f32 / spread.passages).ln_1p() * (1.0 + spread.messages.ln());
        let weights: Vec<_> = spreads.iter().map(weight).collect();
        Self {
            numbers,
            by_passage,
            gains: weights.clone(),
            weights,
            is_persons: spreads.iter().map(|spread| spread.is_persons).collect(),
            spans: spreads.iter().map(|spread| spread.span).collect(),
            times_told: vec![0; spreads.len()],
            quoted: HashMap::default(),
        }
    }

    fn tell_text(&mut self, text: &str) {
        for &term in words::stem_hashes(text).iter().filter_map(|stem| self.numbers.get(stem)) {
            (self.times_told[term], self.gains[term]) = (1, self.weights[term] * RETOLD);
        }
    }

    fn freshness(&self, message: EventNumber) -> f32 {
        SAME_MESSAGE.powi(self.quoted.get(&message).copied().unwrap_or(0))
    }

    fn tell(&mut self, passage: usize, message: EventNumber) {
        *self.quoted.entry(message).or_default() += 1;
        for &term in &self.by_passage[passage] {
            self.times_told[term] = self.times_told[term].saturating_add(1);
            self.gains[term] = self.weights[term] * RETOLD.powi(self.times_told[term].into());
        }
    }

    fn gain(&self, passage: usize) -> f32 {
        self.by_passage[passage].iter().map(|&term| self.gains[term]).sum()
    }

    fn novelty(&self, passage: usize) -> f32 {
        self.share_of(passage, |term| self.times_told[term] == 0)
    }

    /// The part of a passage's weight that lies in the terms that count.
    fn share_of(&self, passage: usize, counts: impl Fn(usize) -> bool) -> f32 {
        let terms = self.by_passage[passage].iter().copied();
        let counted: f32 = terms.clone().filter(|&term| counts(term)).map(|term| self.weights[term]).sum();
        counted / terms.map(|term| self.weights[term]).sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// Whether a later passage went back on it: the agent by correcting itself or giving that up, the person by objecting.
    fn is_corrected(&self, passages: &[Passage], index: usize, corrections: &[usize]) -> bool {
        let claim = &passages[index];
        let corrects = |&later: &usize| {
            let is_shared = |term| self.by_passage[later].binary_search(&term).is_ok();
            passages[later].event > claim.event && self.share_of(index, is_shared) >= CORRECTED_SHARE
        };
        matches!(claim.source, Source::Agent | Source::Subagent)
            && !goes_back(claim)
            && corrections.iter().any(corrects)
    }
}

fn goes_back(passage: &Passage) -> bool {
    let cues: &[Cue] = match passage.source {
        Source::Person => &[Cue::Prohibition, Cue::Correction, Cue::Reversal],
        Source::Agent => &[Cue::Revision, Cue::DeadEnd],
        _ => &[],
    };
    cues.iter().any(|cue| passage.cues.has(*cue))
}
