//! How alike the turns of a session are, and relevance spread between those that are.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::text::words;

/// A turn is compared with this many on either side, so that the cost grows with the session and not with its square.
const REACH: usize = 48;
/// A turn is known by this many of its most telling words, and as many files.
const MOST_FEATURES: usize = 150;
const MOST_KIN: usize = 5;
/// What shared files add to likeness, beside shared words.
const FILE_WEIGHT: f64 = 0.5;
/// What being next to each other adds, and what it adds when the later turn only answers the earlier.
const ADJACENT: f64 = 0.05;
const ANSWERING: f64 = 0.1;
/// Likeness fades with each turn in between: one project's words and files recur from topic to topic.
const FADING: f64 = 0.08;
/// The weight of a turn's own match against its kin's. Only strangers are lighter.
const OWN_WEIGHT: f64 = 0.02;
const ROUNDS: usize = 200;

/// What a turn is made of, as counts by hash.
pub struct Traits {
    words: HashMap<u64, f64>,
    files: HashMap<u64, f64>,
    follows_on: bool,
}

impl Traits {
    /// `files` come with whether the turn changed them.
    pub fn of(request: &str, work: &[Cow<str>], files: &[(String, bool)], follows_on: bool) -> Self {
        let hash = |text: &str| BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
        let mut traits = Self { words: HashMap::new(), files: HashMap::new(), follows_on };
        for (text, weight) in work.iter().map(|text| (&**text, 1.0)).chain([(request, 2.0)]) {
            words::each_stem(text, |stem| *traits.words.entry(hash(stem)).or_default() += weight);
        }
        for (path, is_changed) in files {
            *traits.files.entry(hash(path)).or_default() += if *is_changed { 3.0 } else { 1.0 };
        }
        traits
    }
}

/// Each turn's relevance as the mean of its `direct` one and that of its nearest kin, until that settles.
pub fn spread(traits: &[Traits], direct: &[f64]) -> Vec<f64> {
    let kin = nearest_kin(traits);
    let mut relevance = direct.to_vec();
    for _ in 0..ROUNDS {
        for (turn, kin) in kin.iter().enumerate() {
            let pull: f64 = kin.iter().map(|&(other, weight)| weight * relevance[other]).sum();
            let weights: f64 = kin.iter().map(|(_, weight)| weight).sum();
            relevance[turn] = (OWN_WEIGHT * direct[turn] + pull) / (OWN_WEIGHT + weights);
        }
    }
    relevance
}

fn nearest_kin(traits: &[Traits]) -> Vec<Vec<(usize, f64)>> {
    let words = vectors(traits.iter().map(|turn| &turn.words));
    let files = vectors(traits.iter().map(|turn| &turn.files));
    let weight = |one: usize, other: usize| {
        let order = match one.abs_diff(other) {
            1 if traits[one.max(other)].follows_on => ANSWERING,
            1 => ADJACENT,
            _ => 0.0,
        };
        let likeness = cosine(&words[one], &words[other]) + FILE_WEIGHT * cosine(&files[one], &files[other]) + order;
        (likeness / (1.0 + FADING * one.abs_diff(other) as f64)).powi(2)
    };
    let kin_of = |turn: usize| {
        let around = (turn.saturating_sub(REACH)..traits.len().min(turn + REACH + 1)).filter(|&other| other != turn);
        let mut kin: Vec<_> = around.map(|other| (other, weight(turn, other))).collect();
        kin.sort_by(|one, other| other.1.total_cmp(&one.1));
        kin.truncate(MOST_KIN);
        kin
    };
    (0..traits.len()).map(kin_of).collect()
}

/// TF-IDF vectors of length 1, sorted by feature.
fn vectors<'a>(counts: impl ExactSizeIterator<Item = &'a HashMap<u64, f64>> + Clone) -> Vec<Vec<(u64, f64)>> {
    let turns = counts.len() as f64;
    let mut holders: HashMap<u64, f64> = HashMap::new();
    counts.clone().flat_map(HashMap::keys).for_each(|feature| *holders.entry(*feature).or_default() += 1.0);
    let vector = |counts: &HashMap<u64, f64>| {
        let weigh =
            |(feature, count): (&u64, &f64)| (*feature, (1.0 + count.ln()) * (turns / holders[feature]).ln_1p());
        let mut vector: Vec<_> = counts.iter().map(weigh).collect();
        vector.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        vector.truncate(MOST_FEATURES);
        vector.sort_by_key(|(feature, _)| *feature);
        let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        vector.into_iter().map(|(feature, weight)| (feature, weight / length)).collect()
    };
    counts.map(vector).collect()
}

fn cosine(one: &[(u64, f64)], other: &[(u64, f64)]) -> f64 {
    let (mut sum, mut at) = (0.0, 0);
    for (feature, weight) in one {
        while other.get(at).is_some_and(|(next, _)| next < feature) {
            at += 1;
        }
        sum += other.get(at).filter(|(next, _)| next == feature).map_or(0.0, |(_, other)| weight * other);
    }
    sum
}
