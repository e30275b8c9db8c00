//! Which turns of a session bear on a focus.
//!
//! One turn that matches the focus well is the topic's heart. Every other turn has odds of its own, by how it speaks of the
//! focus and how like the heart it is. Most of a topic's turns do neither ("now the tests", "commit that"), so each also
//! pulls its neighbours its way, the harder the more alike they are. The best match may be the wrong one, so a turn's
//! chance is its mean over the few turns that could be the heart.

use std::borrow::Cow;
use std::ops::Range;

use super::likeness::{Likeness, Terms};
use crate::draft::focus::Focus;
use crate::draft::material::Material;
use crate::search::Ranking;
use crate::session::our_calls::calls_handoff;
use crate::session::{EventKind, EventNumber, ToolRole};
use crate::sorting;
use crate::text::sentences::sentences;
use crate::timeline::{Message, Role, Turn, plain_sentences};

/// Of one text, only this much is read: the rest of a paste or a script says nothing new.
const PIECE_BYTES: usize = 4_000;
/// A request names its subject within this. A long paste holds any word by chance.
const OPENING_BYTES: usize = 400;
/// What the person says tells a turn's subject better than what the agent does.
const REQUEST_WEIGHT: usize = 3;
/// A turn whose request is silent on the focus is about it when this share of its work names it.
const FULL_ATTENTION: f64 = 0.4;
/// A name is rare when at most one turn in this many holds it.
const RARE: usize = 4;
/// Weaker matches would hardly move the mean.
const MOST_HEARTS: usize = 5;
/// From this chance on, a turn's files, checks and rules are the topic's.
const LIKELY: f64 = 0.8;
/// From this one on, it is quoted.
const POSSIBLE: f64 = 0.2;
/// What may be quoted of a turn at even odds. It grows with their square: 800 bytes at 80%, and 4,000 at 90%.
const BYTES_AT_EVEN_ODDS: f64 = 50.0;

/// The turns that may be the topic's, in order.
#[derive(Default)]
pub struct Slice(Vec<SlicedTurn>);

pub struct SlicedTurn {
    pub events: Range<usize>,
    chance: f64,
}

impl SlicedTurn {
    /// How many bytes of it may be quoted, beyond a first sentence.
    pub fn allowance(&self) -> usize {
        (BYTES_AT_EVEN_ODDS * (self.chance / (1.0 - self.chance)).powi(2)) as usize
    }
}

/// How a turn speaks of the focus.
#[derive(Default)]
struct Signs {
    /// How many of its terms the start of the request holds.
    in_request: f64,
    /// How much of the focus, by the rarity of its terms, the mean sentence of the person and the agents holds.
    density: f64,
    /// The BM25 score of the turn as one text.
    score: f64,
    /// How many of its terms the turn holds.
    matched: usize,
    /// The logarithm of its kilobytes of prose. A long turn is seldom all about one thing.
    length: f64,
    /// Whether the turn is about the focus, rather than mentioning it on the way to something else.
    attends: bool,
    shares_a_name: bool,
    /// Whether it holds the session's first request, which is the parent's goal.
    opens: bool,
    /// Whether its request means little without the turn before.
    leans_on_last: bool,
}

impl Signs {
    /// The logarithm of its weight as the topic's heart.
    fn strength(&self) -> f64 {
        weighed([
            (2.0, self.in_request + self.density + self.score),
            (-0.8, self.length),
            (-1.0, f64::from(self.opens)),
        ])
    }
}

impl Slice {
    pub fn of(material: &Material, focus: &Focus) -> Self {
        let turns = material.timeline.turns();
        let (signs, likeness) = examine(&turns, material, focus);
        // A name that runs through the session, like the product's own, singles out no turn.
        let is_name_rare = signs.iter().filter(|it| it.shares_a_name).count() <= (turns.len() / RARE).max(2);
        let is_telling = |it: &Signs| it.attends && (focus.is_enough(it.matched) || is_name_rare && it.shares_a_name);
        let mut hearts: Vec<_> = (0..turns.len()).rev().filter(|&turn| is_telling(&signs[turn])).collect();
        sorting::by(&mut hearts, |&one, &other| signs[other].strength().total_cmp(&signs[one].strength()));
        hearts.truncate(MOST_HEARTS);
        let Some(&best) = hearts.first() else { return Self::default() };

        let bond = |turn: usize| {
            weighed([(0.4, 1.0), (3.0, likeness.between(turn - 1, turn)), (0.8, f64::from(signs[turn].leans_on_last))])
        };
        let bonds: Vec<_> = (1..turns.len()).map(bond).collect();
        let weight = |heart: usize| signs[heart].strength().exp();
        let all_weight: f64 = hearts.iter().copied().map(weight).sum();
        let mut sliced: Vec<_> =
            turns.into_iter().map(|turn| SlicedTurn { events: turn.events, chance: 0.0 }).collect();
        for heart in hearts {
            for (turn, chance) in sliced.iter_mut().zip(chances_around(heart, &signs, &likeness, &bonds)) {
                turn.chance += chance * weight(heart) / all_weight;
            }
        }
        // However close its rivals come, a fork needs something to start from.
        sliced[best].chance = sliced[best].chance.max(LIKELY);
        sliced.retain(|turn| turn.chance >= POSSIBLE);
        Self(sliced)
    }

    pub fn turn_of(&self, event: EventNumber) -> Option<&SlicedTurn> {
        let place = self.0.partition_point(|turn| turn.events.end <= event.index());
        self.0.get(place).filter(|turn| turn.events.contains(&event.index()))
    }

    /// Whether `event` is in a turn that is likely the topic's.
    pub fn contains(&self, event: EventNumber) -> bool {
        self.turn_of(event).is_some_and(|turn| turn.chance >= LIKELY)
    }
}

/// Each turn's chance of being the topic's, if the turn `heart` is.
fn chances_around(heart: usize, signs: &[Signs], likeness: &Likeness, bonds: &[f64]) -> Vec<f64> {
    // In a session that is all about one thing, every turn is like the heart.
    let others = (0..signs.len()).filter(|&turn| turn != heart);
    let usual = others.map(|turn| likeness.between(turn, heart)).sum::<f64>() / (signs.len() - 1).max(1) as f64;
    let own_odds = |(turn, signs): (usize, &Signs)| {
        weighed([
            (-1.2, 1.0),
            (0.7, signs.in_request),
            (2.5, signs.density),
            (1.3, signs.score),
            (4.2, if turn == heart { 0.5 } else { likeness.between(turn, heart) - usual }),
            (-0.7, f64::from(turn < heart)),
            (-0.5, signs.length),
            (-3.7, f64::from(signs.opens && turn != heart)),
        ])
    };
    let mut chances = chances(&signs.iter().enumerate().map(own_odds).collect::<Vec<_>>(), bonds);
    chances[heart] = 1.0;
    // A topic begins where it is first named, however alike the turns before it are.
    let first = (0..heart).find(|&turn| chances[turn] >= POSSIBLE && signs[turn].matched > 0).unwrap_or(heart);
    chances[..first].fill(0.0);
    chances
}

/// Log-odds, from weights and their features. docs/selection.md tells how the weights were fitted.
fn weighed<const N: usize>(terms: [(f64, f64); N]) -> f64 {
    terms.iter().map(|(weight, feature)| weight * feature).sum()
}

/// Each turn's chance of being the topic's, from its `own` log-odds and what it costs to part each turn from the next.
/// This is the forward-backward algorithm over two states.
fn chances(own: &[f64], bonds: &[f64]) -> Vec<f64> {
    let pull = |odds: f64, bond: f64| ((odds.exp() + (-bond).exp()) / ((odds - bond).exp() + 1.0)).ln();
    let (mut from_before, mut from_after) = (vec![0.0; own.len()], vec![0.0; own.len()]);
    for (turn, &bond) in bonds.iter().enumerate() {
        from_before[turn + 1] = pull(own[turn] + from_before[turn], bond);
    }
    for (turn, &bond) in bonds.iter().enumerate().rev() {
        from_after[turn] = pull(own[turn + 1] + from_after[turn + 1], bond);
    }
    (0..own.len()).map(|turn| 1.0 / (1.0 + (-own[turn] - from_before[turn] - from_after[turn]).exp())).collect()
}

/// The signs that are measures come as shares of the best turn's.
fn examine(turns: &[Turn], material: &Material, focus: &Focus) -> (Vec<Signs>, Likeness) {
    let first_request = material.timeline.requests().next().map(|request| request.event.index());
    let mut by_turn = Ranking::new(&focus.query);
    let (mut signs, mut terms, mut mentions) = (Vec::new(), Vec::new(), Vec::new());
    for turn in turns {
        let work = Work::of(turn, material);
        let request = turn.message.map_or("", |message| start(&message.text));
        let prose = || work.prose.iter().map(String::as_str).chain([request]);
        let texts = || work.prose.iter().map(String::as_str).chain(work.actions.iter().map(|it| &**it));
        let is_hit = by_turn.add(std::iter::repeat_n(request, REQUEST_WEIGHT).chain(texts()));
        let by_sentence: Vec<_> = prose().flat_map(plain_sentences).map(|(it, _)| focus.query.terms_in(&it)).collect();
        mentions.push((by_sentence.concat(), by_sentence.len().max(1)));
        // A routine step, or a command's preset text, is the same for any topic.
        let asks = turn.message.is_some_and(|it| it.role != Role::Routine);
        let opening = &request[..request.floor_char_boundary(OPENING_BYTES)];
        signs.push(Signs {
            in_request: if asks && focus.is_touched_by(opening) { focus.query.matched_in(opening) as f64 } else { 0.0 },
            length: (prose().map(str::len).sum::<usize>() as f64 / 1e3).ln_1p(),
            attends: is_hit && (focus.is_touched_by(request) || dwells_on(focus, texts())),
            shares_a_name: is_hit && texts().chain([request]).any(|it| focus.shares_a_name_with(it)),
            opens: Some(turn.events.start) == first_request,
            leans_on_last: !turn.message.is_some_and(Message::stands_alone),
            ..Signs::default()
        });
        let mut own = Terms::default();
        own.add(request, 2.0);
        texts().for_each(|text| own.add(text, 1.0));
        terms.push(own);
    }
    let rarities = by_turn.rarities();
    for (signs, (terms, sentences)) in signs.iter_mut().zip(mentions) {
        signs.density = terms.iter().map(|&term| rarities[term]).sum::<f64>() / sentences as f64;
    }
    for hit in by_turn.hits() {
        (signs[hit.index].score, signs[hit.index].matched) = (hit.score, hit.matched);
    }
    let mut scale = |measure: fn(&mut Signs) -> &mut f64| {
        let best = signs.iter_mut().map(|it| *measure(it)).fold(f64::MIN_POSITIVE, f64::max);
        signs.iter_mut().for_each(|it| *measure(it) /= best);
    };
    scale(|it| &mut it.in_request);
    scale(|it| &mut it.density);
    scale(|it| &mut it.score);
    (signs, Likeness::of(&terms))
}

/// What the agent said and did in a turn.
#[derive(Default)]
struct Work<'m> {
    prose: Vec<String>,
    /// Commands, what the failed ones printed, and paths.
    actions: Vec<Cow<'m, str>>,
}

impl<'m> Work<'m> {
    fn of(turn: &Turn, material: &Material<'m>) -> Self {
        let mut work = Self::default();
        for event in &material.session.events[turn.events.clone()] {
            match &event.kind {
                EventKind::Reply(text) | EventKind::Plan(text) => work.prose.push(start(&text.load()).into()),
                EventKind::Tool(call) if matches!(call.role, ToolRole::Subagent { .. }) => {
                    work.prose.push(start(&call.output.load()).into());
                }
                EventKind::Command(command) if !calls_handoff(&command.line) => {
                    work.actions.push(start(&command.line).into());
                    let has_failed = command.exit.is_failure();
                    work.actions.extend(has_failed.then(|| start(&command.output.load()).to_owned().into()));
                }
                EventKind::Edit { path, .. } | EventKind::Read { path, .. } => {
                    work.actions.push(material.paths.shown(path).into());
                }
                _ => {}
            }
        }
        work
    }
}

fn dwells_on<'t>(focus: &Focus, texts: impl Iterator<Item = &'t str>) -> bool {
    let sentences: Vec<_> = texts.flat_map(sentences).collect();
    sentences.iter().filter(|it| focus.is_touched_by(it)).count() as f64
        >= FULL_ATTENTION * sentences.len().max(1) as f64
}

fn start(text: &str) -> &str {
    &text[..text.floor_char_boundary(PIECE_BYTES)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_follows_the_neighbour_that_it_is_bound_to() {
        let chances = chances(&[6.0, 0.0, 0.0, -6.0], &[4.0, 0.0, 4.0]);
        assert!(chances[1] > 0.95 && chances[2] < 0.05, "{chances:?}");
    }
}
