//! Which turns of a session bear on a focus.
//!
//! BM25 finds the turns that speak of it. Most of a topic's turns do not ("now the tests", "commit
//! that"), so relevance then spreads along their `kinship`: shared files, shared words, and order.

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
/// A turn is kept at this share of the best turn's relevance, once that has spread.
const LEAST_SPREAD: f64 = 0.4;
/// At this share of the best match, a turn is kept whatever its kin are about.
const SURE_MATCH: f64 = 0.7;
/// A name is rare when at most one turn in this many holds it.
const RARE: usize = 4;

/// The events of the chosen turns, in order, each turn with its relevance from 0 to 1.
pub struct Slice(pub Vec<(Range<usize>, f64)>);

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
            let follows_on =
                turn.message.is_some_and(|it| matches!(it.role, Role::Response | Role::Refusal | Role::Routine));
            traits.push(Traits::of(request, &work, &files, follows_on));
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
        let rated = turns.into_iter().zip(spread.iter().zip(&direct)).zip(attention);
        let rated = rated.filter(|((turn, _), attention)| Some(turn.events.start) != opening || *attention >= 1.0);
        let kept = rated.map(|(turn, _)| turn).filter(|(_, (spread, direct))| {
            **spread >= LEAST_SPREAD * top_spread || **direct >= SURE_MATCH * top_direct
        });
        Self(
            kept.map(|(turn, (spread, direct))| (turn.events, (spread / top_spread + direct / top_direct) / 2.0))
                .collect(),
        )
    }

    pub fn contains(&self, event: EventNumber) -> bool {
        let place = self.0.partition_point(|(events, _)| events.end <= event.index());
        self.0.get(place).is_some_and(|(events, _)| events.contains(&event.index()))
    }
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
