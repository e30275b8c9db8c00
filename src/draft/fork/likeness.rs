//! How alike the turns of a session are, by their words and their files.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::text::words;

/// A turn is known by this many of its most telling words, and as many files.
const MOST_FEATURES: usize = 150;

/// What a turn is made of, as counts by hash.
#[derive(Default)]
pub struct Traits {
    words: HashMap<u64, f64>,
    files: HashMap<u64, f64>,
}

impl Traits {
    pub fn add_words(&mut self, text: &str, weight: f64) {
        words::each_stem(text, |stem| *self.words.entry(hash(stem)).or_default() += weight);
    }

    pub fn add_file(&mut self, path: &str, weight: f64) {
        *self.files.entry(hash(path)).or_default() += weight;
    }
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

pub struct Likeness {
    words: Vec<Vec<(u64, f64)>>,
    files: Vec<Vec<(u64, f64)>>,
}

impl Likeness {
    pub fn of(turns: &[Traits]) -> Self {
        Self {
            words: vectors(turns.iter().map(|turn| &turn.words)),
            files: vectors(turns.iter().map(|turn| &turn.files)),
        }
    }

    /// From 0 to 1.
    pub fn in_words(&self, one: usize, other: usize) -> f64 {
        cosine(&self.words[one], &self.words[other])
    }

    /// From 0 to 1.
    pub fn in_files(&self, one: usize, other: usize) -> f64 {
        cosine(&self.files[one], &self.files[other])
    }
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
