//! How alike the turns of a session are, by their words and the paths that they touch.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::sorting;
use crate::text::words;

/// A turn is known by this many of its most telling terms.
const MOST_FEATURES: usize = 150;

/// A turn's stems, as counts by hash.
#[derive(Default)]
pub struct Terms(HashMap<u64, f64>);

impl Terms {
    pub fn add(&mut self, text: &str, weight: f64) {
        let hash = |stem: &str| BuildHasherDefault::<DefaultHasher>::default().hash_one(stem);
        words::each_stem(text, |stem| *self.0.entry(hash(stem)).or_default() += weight);
    }
}

pub struct Likeness(Vec<Vec<(u64, f64)>>);

impl Likeness {
    pub fn of(turns: &[Terms]) -> Self {
        Self(vectors(turns))
    }

    /// From 0 to 1.
    pub fn between(&self, one: usize, other: usize) -> f64 {
        cosine(&self.0[one], &self.0[other])
    }
}

/// TF-IDF vectors of length 1, sorted by feature.
fn vectors(counts: &[Terms]) -> Vec<Vec<(u64, f64)>> {
    let turns = counts.len() as f64;
    let mut holders: HashMap<u64, f64> = HashMap::new();
    counts.iter().flat_map(|it| it.0.keys()).for_each(|feature| *holders.entry(*feature).or_default() += 1.0);
    let vector = |Terms(counts): &Terms| {
        let weigh =
            |(feature, count): (&u64, &f64)| (*feature, (1.0 + count.ln()) * (turns / holders[feature]).ln_1p());
        let mut vector: Vec<_> = counts.iter().map(weigh).collect();
        sorting::by(&mut vector, |one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        vector.truncate(MOST_FEATURES);
        sorting::by_key(&mut vector, |(feature, _)| *feature);
        let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        vector.into_iter().map(|(feature, weight)| (feature, weight / length)).collect()
    };
    counts.iter().map(vector).collect()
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
