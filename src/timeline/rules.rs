//! The sentences of the person's that bind later work, and for how long they do.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::binding::{LONG_MESSAGE, Lifetime, bare_orders, clauses, in_text, lifetime, opens_as_order};
use super::message::{Message, Role};
use super::{Clean, Timeline, handoff_talk};
use crate::document::Source;
use crate::session::{Event, EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};
use crate::text::sentences::sentences;
use crate::text::slices::place_in;
use crate::text::{prose, words};

/// In a longer sentence, a "must" is a passing thought.
const LONGEST_ASIDE: usize = 140;
/// A longer clause says more than "leave it alone".
const LONGEST_POINTING: usize = 4;
/// The latest rules are looked for among the events before them.
const MOST_TRACED: usize = 12;
const TRACED_EVENTS: usize = 8;
const ANTECEDENT_CHARACTERS: usize = 240;
/// What makes a sentence a rule, as opposed to what it is about.
const WORDING: [Cue; 9] = [
    Cue::Prohibition,
    Cue::Obligation,
    Cue::Reversal,
    Cue::Correction,
    Cue::Sweeping,
    Cue::Nudge,
    Cue::Pointing,
    Cue::Filler,
    Cue::Convention,
];

pub struct Rule {
    pub event: EventNumber,
    /// Redacted, and otherwise as it stands in its message.
    pub text: String,
    pub lifetime: Lifetime,
    /// The sentence before it, where it only points at its object.
    pub antecedent: Option<String>,
}

impl Timeline<'_> {
    /// The rules that no later message reverses, and that are not spent, oldest first.
    pub fn rules(&self, clean: Clean) -> Vec<Rule> {
        let mut seen: HashSet<_, foldhash::fast::RandomState> = HashSet::default();
        let typed = self.messages.iter().rev().filter(|it| it.source != Source::Plan && seen.insert(&it.text));
        let mut later = Reversals::default();
        let mut rules = Vec::new();
        for message in typed {
            let own = if message.source == Source::Template { Vec::new() } else { of_message(message, clean) };
            let own = own.into_iter().rev();
            rules.extend(own.filter(|rule| {
                !later.reverse_after(&rule.text, rule.antecedent.as_deref()) && !self.is_spent(rule, message)
            }));
            later.add(&message.orders());
        }
        let mut latest = 0..MOST_TRACED;
        rules.retain(|rule| latest.next().is_none() || !self.is_pasted_back(rule));
        rules.reverse();
        rules
    }

    /// Whether the agent wrote these very words shortly before, as in a draft that the person comments on.
    fn is_pasted_back(&self, rule: &Rule) -> bool {
        let mut before = self.session.events[..rule.event.index()].iter().rev().take(TRACED_EVENTS);
        let words = words::normalised(&rule.text);
        let says_it = |event: &Event| matches!(&event.kind, EventKind::Reply(text) if words::normalised(&text.load()).contains(&words));
        self.message_at(rule.event).is_some_and(|it| it.is_request() && it.text.contains('\n')) && before.any(says_it)
    }

    /// What describes the change that a request asks for belongs to that request: "make sure", "it should not be blue".
    /// So does what only points, and a passing thought. What is said of all work outlasts it in any wording.
    fn is_spent(&self, rule: &Rule, message: &Message) -> bool {
        let cues = Cues::of(&rule.text);
        let is_errand = cues.has(Cue::Errand) && !Cues::of(&cues.without(Cue::Errand)).has(Cue::Prohibition);
        let only_points = |clause: Cues| {
            clause.has(Cue::Pointing) && !clause.has(Cue::Practice) && clause.word_count() <= LONGEST_POINTING
        };
        let mut binding = clauses(&rule.text).filter(|clause| lifetime(clause).is_some()).peekable();
        let is_plain = binding.peek().is_none() || !binding.map(Cues::of).all(only_points);
        let is_aside = rule.text.len() > LONGEST_ASIDE && !opens_as_order(&rule.text);
        // "Can you make sure that this never happens again?" asks for one piece of work.
        let asks = cues.has(Cue::PoliteRequest) && cues.has(Cue::Errand);
        let lasts =
            cues.has(Cue::Sweeping) && !asks || is_plain && !is_errand && !is_aside && !self.was_applied(rule, message);
        !lasts && (message.is_request() || !self.is_in_last_turn(message.event))
    }

    /// "Use an icon instead of the name" in the course of a piece of work, or a request that is one sentence, asks for a
    /// change. It is met once the agent has edited and answered.
    fn was_applied(&self, rule: &Rule, message: &Message) -> bool {
        let asks_for_a_change = || match self.pieces().iter().any(|piece| piece.opener == message.event) {
            true => {
                rule.text == message.text.trim()
                    && !Cues::of(&rule.text).has(Cue::Practice)
                    && !opens_as_order(&rule.text)
                    && clauses(&rule.text).count() == 1
            }
            false => {
                rule.lifetime == Lifetime::Piece
                    && !Stance::of(&rule.text).forbids()
                    && Cues::of(&rule.text).has(Cue::Convention)
            }
        };
        let turn = self.work_from(message.event.index() + 1);
        let mut turn = turn.take_while(|(_, event)| !matches!(event.kind, EventKind::Said { .. }));
        asks_for_a_change()
            && turn.any(|(_, event)| matches!(event.kind, EventKind::Edit { .. }))
            && !self.is_in_last_turn(message.event)
    }

    /// What the person said in this session, to hold inherited rules against.
    pub fn reversals(&self) -> Reversals {
        let mut reversals = Reversals::default();
        let said = self.messages.iter().filter(|it| it.source == Source::Person || it.role == Role::Routine);
        said.for_each(|message| reversals.add(&message.orders()));
        reversals
    }
}

fn of_message(message: &Message, clean: Clean) -> Vec<Rule> {
    // Redaction costs far more than looking, and most messages hold no rule.
    if in_text(&message.text).is_empty() {
        return Vec::new();
    }
    let text = clean(&message.text);
    let binds_the_work = |(sentence, lifetime): &(&str, Lifetime)| match message.role {
        Role::AboutHandoff => !handoff_talk::is_about_the_document(sentence),
        // The reason for refusing one call binds that call: "not this", "let's not".
        Role::Refusal => {
            let cues = binding_clause(sentence);
            let is_about_the_call =
                (object_that_points(&cues).is_some() || cues.has(Cue::Narration)) && !cues.has(Cue::Sweeping);
            *lifetime == Lifetime::Standing && opens_as_order(sentence) && !is_about_the_call
        }
        _ => true,
    };
    let has_object = |(sentence, _): &(&str, _)| !Stance::of(sentence).subject.is_empty();
    let rule = |(sentence, lifetime): (&str, _)| Rule {
        event: message.event,
        text: without_errands(sentence).into(),
        lifetime,
        antecedent: antecedent(&text, sentence),
    };
    in_text(&text).into_iter().filter(binds_the_work).filter(has_object).map(rule).collect()
}

/// What stands before "do not revert those" in its line. `rule` is a slice of `message`.
fn antecedent(message: &str, rule: &str) -> Option<String> {
    let line = message[..place_in(message, rule).start].rsplit('\n').next()?;
    let sentence = sentences(line).last().filter(|it| it.contains(char::is_alphabetic))?;
    let cues = binding_clause(rule);
    let points_back = cues.ends_with(Cue::Negation)
        || object_that_points(&cues).is_some_and(|it| cues.places(Cue::Pointing).any(|other| other == it));
    (points_back && lifetime(sentence).is_none()).then(|| prose::shorten(sentence, ANTECEDENT_CHARACTERS))
}

fn binding_clause(rule: &str) -> Cues {
    Cues::of(clauses(rule).find(|clause| lifetime(clause).is_some()).unwrap_or(rule))
}

/// The "this" of "do not check this in", but not the "that" of "do not delete files that are new".
fn object_that_points(clause: &Cues) -> Option<Range<usize>> {
    let is_object = |place: &Range<usize>| {
        let before = &clause.words[..place.start];
        let verbs = before.split(" or ").last().unwrap_or(before);
        words::stem_hashes(&Cues::of(verbs).without(Cue::Prohibition)).len() <= 1
    };
    clause.places(Cue::Anaphor).find(is_object)
}

/// "Make meaningful commits" of "fix it on a new branch, make meaningful commits, and push".
fn without_errands(sentence: &str) -> &str {
    if !Cues::of(sentence).has(Cue::Habit) {
        return sentence;
    }
    let all: Vec<_> = clauses(sentence).filter(|clause| !clause.trim().is_empty()).collect();
    let habits = all.iter().filter(|clause| Cues::of(clause).has(Cue::Habit));
    let orders = [Cue::TaskVerb, Cue::Generic, Cue::Routine, Cue::Nudge, Cue::Preamble];
    let is_errand = |clause| lifetime(clause).is_none() && orders.iter().any(|cue| Cues::of(clause).opens_with(*cue));
    let only_habits_bind = all.iter().all(|clause| Cues::of(clause).has(Cue::Habit) || is_errand(clause));
    match (habits.clone().next(), habits.clone().next_back()) {
        (Some(first), Some(last)) if only_habits_bind => {
            sentence[place_in(sentence, first).start..place_in(sentence, last).end].trim()
        }
        _ => sentence,
    }
}

/// The person's later sentences, as far as they can reverse a rule.
#[derive(Default)]
pub struct Reversals {
    stances: Vec<Stance>,
    /// The places of those that have each stem in their subject.
    by_stem: HashMap<String, Vec<usize>, foldhash::fast::RandomState>,
}

struct Stance {
    subject: BTreeSet<String>,
    sentence: String,
    /// "Actually", "from now on", "you can".
    turns_round: bool,
    is_sweeping: bool,
}

impl Stance {
    fn of(sentence: &str) -> Self {
        let cues = Cues::of(sentence);
        let mut subject = BTreeSet::new();
        words::each_stem(&cues.without_any(&WORDING), |stem| subject.extend([stem.to_owned()]));
        Self {
            subject,
            sentence: sentence.into(),
            turns_round: cues.has(Cue::Reversal),
            is_sweeping: cues.has(Cue::Sweeping),
        }
    }

    fn forbids(&self) -> bool {
        clauses(&self.sentence).any(|clause| Cues::of(clause).has(Cue::Prohibition))
    }

    fn is_rule(&self) -> bool {
        lifetime(&self.sentence).is_some()
    }
}

impl Reversals {
    pub fn add(&mut self, message: &str) {
        // What follows a command's name is that command's business.
        if message.len() > LONG_MESSAGE || message.starts_with('/') {
            return;
        }
        sentences(message).filter(|it| !it.ends_with(['?', '？'])).for_each(|sentence| self.add_sentence(sentence));
        // The "commit" of "commit and empty the file" may lift a ban by itself.
        if (message.contains(" and ") || message.contains(',')) && Cues::of(message).has(Cue::Routine) {
            bare_orders(message).filter(|it| it.has(Cue::Routine)).for_each(|order| self.add_sentence(&order.words));
        }
    }

    fn add_sentence(&mut self, sentence: &str) {
        let stance = Stance::of(sentence);
        stance.subject.iter().for_each(|stem| self.by_stem.entry(stem.clone()).or_default().push(self.stances.len()));
        self.stances.push(stance);
    }

    /// A rule that points at things is about those too, unless it points at the work that was just asked for.
    pub fn reverse_after(&self, rule: &str, antecedent: Option<&str>) -> bool {
        match antecedent.filter(|it| !Cues::of(it).opens_with(Cue::TaskVerb)) {
            Some(things) => self.reverse_whole(&format!("{rule} {things}")),
            None => self.reverse(rule),
        }
    }

    /// Of "write it down, don't commit", it is enough to take back the half that binds.
    pub fn reverse(&self, rule: &str) -> bool {
        let only_ban = || match clauses(rule).filter(|clause| lifetime(clause).is_some()).collect::<Vec<_>>()[..] {
            [ban] if ban.len() < rule.len() && Cues::of(ban).has(Cue::Prohibition) => Some(ban),
            _ => None,
        };
        self.reverse_whole(rule)
            || only_ban().is_some_and(|ban| !Cues::of(rule).has(Cue::Sweeping) && self.reverse_whole(ban))
    }

    /// A later sentence replaces a rule when it is a rule on the very same subject, says that it changes course on most
    /// of that subject, or plainly asks for what was forbidden for the time being.
    fn reverse_whole(&self, rule: &str) -> bool {
        let rule = Stance::of(rule);
        let reverses = |later: &Stance| {
            let (shared, size) = (later.subject.intersection(&rule.subject).count(), rule.subject.len());
            let is_same_subject = shared == size && later.subject.len() == size;
            let changes_course =
                || later.turns_round && (later.forbids() != rule.forbids() || !rule.forbids() && later.is_rule());
            let asks_for_it = || {
                shared == size
                    && later.subject.len() <= size + 2
                    && !rule.is_sweeping
                    && rule.forbids()
                    && !later.is_rule()
                    && !clauses(&later.sentence)
                        .any(|it| Cues::of(it).has(Cue::Negation) && !Stance::of(it).subject.is_disjoint(&rule.subject))
            };
            shared * 2 > size && (is_same_subject && later.is_rule() || changes_course() || asks_for_it())
        };
        // What shares most of the subject has a stem of its rarer half.
        let mut places: Vec<_> =
            rule.subject.iter().map(|stem| self.by_stem.get(stem).map_or(&[][..], Vec::as_slice)).collect();
        crate::sorting::by_key(&mut places, |places| places.len());
        let rarer = &places[..places.len().div_ceil(2)];
        rarer.iter().copied().flatten().any(|&place| reverses(&self.stances[place]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_change_of_mind_reverses_a_rule() {
        for (rule, later, is_reversed) in [
            ("Don't commit yet.", "ok, commit and push", true),
            ("Write it down, don't commit.", "Commit and empty the review file of the billing module.", true),
            ("Never touch the migrations.", "You can touch the migrations now.", true),
            ("Use pnpm, not npm.", "Use npm instead of pnpm.", true),
            ("Always use tabs for indentation.", "From now on use spaces for indentation, not tabs.", true),
            ("Never push to main.", "push to main", false),
            ("Don't push yet.", "No problem, push the branch.", true),
            ("Don't commit yet.", "/review the commit", false),
            ("Do not push yet.", "commit, no push", false),
            ("Do not edit the tests.", "Do not edit the tests in legacy/.", false),
            ("Do not edit the tests.", "Why do the tests fail after the edit?", false),
            ("Do not change total().", "Actually, do not change total() or subtotal().", false),
        ] {
            let mut reversals = Reversals::default();
            reversals.add(later);
            assert_eq!(reversals.reverse(rule), is_reversed, "{rule} / {later}");
        }
    }
}
