//! Which turns of a session bear on a focus.
//!
//! BM25 finds the turns that speak of it. Most of a topic's turns do not ("now the tests", "commit
//! that"), so relevance then spreads along their `kinship`: shared files, shared words, and order.
//! A topic begins where it is first named, so what came before is left out, however alike it is.

use std::borrow::Cow;
use std::ops::Range;

use super::kinship::{self, Traits};
use crate::draft::focus::Focus;
use crate::draft::material::Material;
use crate::search::Ranking;
use crate::session::{EventKind, EventNumber, Exit};
use crate::text::sentences::sentences;
use crate::timeline::{Role, Turn};

/// Of one text, only this much is read: the rest of a paste or a script says nothing new.
const PIECE_BYTES: usize = 4_000;
/// What the person says tells a turn's subject better than what the agent does.
const REQUEST_WEIGHT: usize = 3;
/// A turn whose request is silent on the focus is about it when this share of its work names it.
const FULL_ATTENTION: f64 = 0.4;
/// A turn whose request names the focus opens the topic at this share of the best match.
const OPENING_MATCH: f64 = 0.4;
/// A later turn is kept at this share of the best turn's relevance, once that has spread.
const LEAST_SPREAD: f64 = 0.85;
/// Right after a turn that is kept, this share is enough.
const ADJACENT_SPREAD: f64 = 0.65;
/// "Yes" or "commit" after a turn that is kept needs only this share.
const FOLLOWING_SPREAD: f64 = 0.4;
/// A name is rare when at most one turn in this many holds it.
const RARE: usize = 4;

/// The events of the chosen turns, in order.
pub struct Slice(Vec<Range<usize>>);

impl Slice {
    pub fn of(material: &Material, focus: &Focus) -> Self {
        let turns = material.timeline.turns();
        let mut ranking = Ranking::new(&focus.query);
        let mut traits = Vec::new();
        let (mut attention, mut shares_a_name) = (Vec::new(), Vec::new());
        for turn in &turns {
            let (work, files) = work_of(turn, material);
            let request = request(turn);
            let is_hit = ranking.add(std::iter::repeat_n(request, REQUEST_WEIGHT).chain(work.iter().map(|it| &**it)));
            attention.push(if is_hit { attention_of(turn, focus, &work) } else { 0.0 });
            shares_a_name
                .push(is_hit && work.iter().map(|it| &**it).chain([request]).any(|it| focus.shares_a_name_with(it)));
            traits.push(Traits::of(request, &work, &files, follows_on(turn)));
        }
        let hits: Vec<_> = ranking.hits();
        let mut direct = vec![0.0; turns.len()];
        let best = hits.first().map_or(1.0, |hit| hit.score);
        for hit in &hits {
            let coverage = hit.matched as f64 / focus.query.len().max(1) as f64;
            direct[hit.index] = (hit.score / best).sqrt() * coverage * attention[hit.index];
        }
        // A name that runs through the session, like the product's own, singles out no turn.
        let is_name_rare = shares_a_name.iter().filter(|shares| **shares).count() <= (turns.len() / RARE).max(2);
        let is_telling = |index: usize, matched| focus.is_enough(matched) || is_name_rare && shares_a_name[index];
        if !hits.iter().any(|hit| is_telling(hit.index, hit.matched) && attention[hit.index] >= 1.0) {
            return Self(Vec::new());
        }
        let spread = kinship::spread(&traits, &direct);
        let top = |values: &[f64]| values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let (top_spread, top_direct) = (top(&spread), top(&direct));
        // The opening turn works on the parent's goal: neither its kin nor an aside make it the fork's.
        let opening = material.timeline.requests().next().map(|request| request.event.index());
        let (mut kept, mut has_begun) = (Vec::<Range<usize>>::new(), false);
        for (index, turn) in turns.iter().enumerate() {
            let (direct, spread) = (direct[index] / top_direct, spread[index] / top_spread);
            let opens = direct >= 1.0 || direct >= OPENING_MATCH && focus.is_named_in(request(turn));
            let least = match kept.last().filter(|last| last.end == turn.events.start) {
                Some(_) if follows_on(turn) => FOLLOWING_SPREAD,
                Some(_) => ADJACENT_SPREAD,
                None => LEAST_SPREAD,
            };
            has_begun |= opens;
            if (opens || has_begun && spread >= least)
                && (Some(turn.events.start) != opening || attention[index] >= 1.0)
            {
                kept.push(turn.events.clone());
            }
        }
        Self(kept)
    }

    pub fn contains(&self, event: EventNumber) -> bool {
        let place = self.0.partition_point(|events| events.end <= event.index());
        self.0.get(place).is_some_and(|events| events.contains(&event.index()))
    }
}

fn follows_on(turn: &Turn) -> bool {
    turn.message.is_some_and(|it| matches!(it.role, Role::Response | Role::Refusal | Role::Routine))
}

fn request<'t>(turn: &Turn<'t>) -> &'t str {
    turn.message.map_or("", |message| start(&message.text))
}

/// What the agent said and did, and the files that it touched, with whether it changed them.
fn work_of<'m>(turn: &Turn, material: &Material<'m>) -> (Vec<Cow<'m, str>>, Vec<(String, bool)>) {
    let (mut texts, mut files) = (Vec::<Cow<str>>::new(), Vec::new());
    for event in &material.session.events[turn.events.clone()] {
        match &event.kind {
            EventKind::Reply(text) | EventKind::Plan(text) => texts.push(start(&text.load()).to_owned().into()),
            EventKind::Command(command) if command.line.contains("handoff ") => {}
            EventKind::Command(command) => {
                texts.push(start(&command.line).into());
                let has_failed = matches!(command.exit, Exit::Code(1..) | Exit::Failure);
                texts.extend(has_failed.then(|| start(&command.output.load()).to_owned().into()));
            }
            EventKind::Edit { path, .. } => files.push((material.paths.shown(path), true)),
            EventKind::Read { path, .. } => files.push((material.paths.shown(path), false)),
            _ => {}
        }
    }
    texts.extend(files.iter().map(|(path, _)| path.clone().into()));
    (texts, files)
}

/// From 0 to 1, how far the turn is about the focus, rather than mentioning it on the way to something else.
fn attention_of(turn: &Turn, focus: &Focus, work: &[Cow<str>]) -> f64 {
    let mentions = |text: &&str| focus.is_touched_by(text);
    if mentions(&request(turn)) {
        return 1.0;
    }
    let sentences: Vec<_> = work.iter().flat_map(|text| sentences(text)).collect();
    let share = sentences.iter().copied().filter(mentions).count() as f64 / sentences.len().max(1) as f64;
    (share / FULL_ATTENTION).min(1.0)
}

fn start(text: &str) -> &str {
    &text[..text.floor_char_boundary(PIECE_BYTES)]
}
