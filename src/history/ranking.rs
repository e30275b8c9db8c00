//! Ranks sessions by how much they speak of the words, and by how closely the words stand together somewhere in them.

use std::collections::HashMap;

use rusqlite::Result;

use super::index::{Index, Posting, SHORTEST_SPELLING, is_plain_word};
use super::passages::Speaker;
use crate::sorting;
use crate::text::words::{self, TermKind};

/// A query is a few words or an error's line, not a document.
const MOST_TERMS: usize = 24;
/// BM25's constants: how soon repeats stop counting, and how much its length counts against a session.
const SATURATION: f64 = 2.0;
const LENGTH_WEIGHT: f64 = 0.6;
/// What the best passage counts beside the whole session.
const PASSAGE_WEIGHT: f64 = 1.0;
/// A word in fewer passages than this may be a typo, which somebody also made before.
const RARE: usize = 3;
const MOST_CORRECTIONS: usize = 3;
/// A session that holds less of the query's weight than this is no match.
const LEAST_SHARE: f64 = 0.3;
const MOST_PASSAGES: usize = 6;

pub struct Term {
    /// The word as asked for, then the known words that it may be a typo of.
    pub spellings: Vec<String>,
    postings: Vec<Posting>,
}

pub struct Ranked {
    pub session: i64,
    pub score: f64,
    /// The places of its best passages, the best first.
    pub places: Vec<usize>,
}

/// How much a mention says of what the session was about, and how well a passage answers for it.
fn weights(speaker: Speaker) -> (f64, f64) {
    match speaker {
        Speaker::Title => (3.0, 1.0),
        Speaker::Person => (2.0, 1.0),
        Speaker::Agent => (1.0, 0.9),
        Speaker::Paste | Speaker::File | Speaker::Command => (0.7, 0.9),
        Speaker::Subagent | Speaker::Output => (0.4, 0.8),
    }
}

/// The stem and the spelling of each word to look for.
pub fn words_of(query: &str) -> Vec<(String, String)> {
    let mut found: Vec<(String, String)> = Vec::new();
    words::each_term(query, |term| {
        if term.kind != TermKind::Fragment
            && found.len() < MOST_TERMS
            && found.iter().all(|(stem, _)| stem != term.stem)
        {
            found.push((term.stem.into(), term.word.into()));
        }
    });
    found
}

pub fn terms(index: &Index, query: &str) -> Result<Vec<Term>> {
    let term = |(stem, word): (String, String)| {
        let (mut postings, mut spellings) = (index.postings(&stem)?, vec![word]);
        let word = spellings[0].clone();
        let length = word.chars().count();
        if postings.len() < RARE && length >= SHORTEST_SPELLING && is_plain_word(&word) {
            let slips = if length >= 8 && postings.is_empty() { 2 } else { 1 };
            let known =
                index.spellings_like(&word)?.into_iter().map(|known| (strsim::osa_distance(&word, &known), known));
            let mut near: Vec<_> = known.filter(|(distance, _)| (1..=slips).contains(distance)).collect();
            near.sort();
            let nearest = near.first().map(|(distance, _)| *distance);
            // A short word that does occur is more likely meant than its neighbour.
            let is_doubted = postings.is_empty() || length >= 7;
            for (_, known) in
                near.into_iter().filter(|(distance, _)| is_doubted && Some(*distance) == nearest).take(MOST_CORRECTIONS)
            {
                for (stem, _) in words_of(&known) {
                    postings.extend(index.postings(&stem)?);
                }
                spellings.push(known);
            }
            postings.sort_unstable();
            postings.dedup();
        }
        Ok(Term { spellings, postings })
    };
    words_of(query).into_iter().map(term).collect()
}

/// `sizes` has the sessions to rank, each with its count of passages. The best come first.
pub fn rank(terms: &[Term], sizes: &HashMap<i64, u32>) -> Vec<Ranked> {
    let (sessions, passages) = (sizes.len() as f64, sizes.values().map(|&size| f64::from(size)).sum::<f64>());
    let rarity = |holders: usize, all: f64| ((all - holders as f64 + 0.5) / (holders as f64 + 0.5)).ln_1p();
    // For each session, each term's postings in it.
    let mut by_session: HashMap<i64, Vec<(usize, &[Posting])>> = HashMap::new();
    let mut rarities = Vec::new();
    for (term, Term { postings, .. }) in terms.iter().enumerate() {
        let runs: Vec<_> = postings
            .chunk_by(|a, b| a.session() == b.session())
            .filter(|run| sizes.contains_key(&run[0].session()))
            .collect();
        rarities.push((rarity(runs.len(), sessions), rarity(runs.iter().map(|run| run.len()).sum(), passages)));
        runs.into_iter().for_each(|run| by_session.entry(run[0].session()).or_default().push((term, run)));
    }
    let whole =
        rarities.iter().fold((0.0, 0.0), |sum, (by_session, by_passage)| (sum.0 + by_session, sum.1 + by_passage));
    let ranked = by_session.into_iter().filter_map(|(session, held)| {
        if held.iter().map(|&(term, _)| rarities[term].1).sum::<f64>() < LEAST_SHARE * whole.1 {
            return None;
        }
        let damping =
            SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f64::from(sizes[&session]) * sessions / passages);
        let (mut overall, mut shares) = (0.0, vec![0.0; sizes[&session] as usize]);
        for (term, run) in held {
            let mentions: f64 = run.iter().map(|posting| weights(posting.speaker()).0).sum();
            overall += rarities[term].0 / whole.0 * mentions / (mentions + damping);
            for posting in run {
                *shares.get_mut(posting.place())? += rarities[term].1 / whole.1 * weights(posting.speaker()).1;
            }
        }
        let mut places: Vec<_> = (0..shares.len()).filter(|&place| shares[place] > 0.0).collect();
        let best_first = |a: &usize, b: &usize| shares[*b].total_cmp(&shares[*a]).then(a.cmp(b));
        if places.len() > MOST_PASSAGES {
            places.select_nth_unstable_by(MOST_PASSAGES, best_first);
            places.truncate(MOST_PASSAGES);
        }
        places.sort_by(best_first);
        Some(Ranked { session, score: overall + PASSAGE_WEIGHT * shares[places[0]], places })
    });
    let mut ranked: Vec<_> = ranked.collect();
    sorting::by(&mut ranked, |a, b| b.score.total_cmp(&a.score).then(a.session.cmp(&b.session)));
    ranked
}
