//! BM25 over texts that are seen once and not kept.

use super::Query;

/// BM25's usual constants: how soon repeats stop counting, and how much length counts against a text.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
/// Another form of a word is now and then another word.
const INFLECTED_WEIGHT: f64 = 0.7;

pub struct Ranking<'q> {
    query: &'q Query,
    texts: usize,
    /// Lengths are in bytes, which cost nothing to count.
    total_length: usize,
    /// The current text's count of each term.
    counts: Vec<f64>,
    candidates: Vec<Candidate>,
}

/// A text that holds a term.
struct Candidate {
    index: usize,
    length: usize,
    counts: Box<[(usize, f64)]>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// How many texts were added before this one.
    pub index: usize,
    /// Above zero. It compares only with scores of the same ranking.
    pub score: f64,
    /// How many of the query's [`Query::len`] terms the text holds.
    pub matched: usize,
}

impl Query {
    /// How many of its [`Query::len`] terms `text` holds.
    pub fn matched_in(&self, text: &str) -> usize {
        self.terms_in(text).len()
    }

    /// Those terms, as places in [`Ranking::rarities`].
    pub fn terms_in(&self, text: &str) -> Vec<usize> {
        let mut ranking = Ranking::new(self);
        ranking.add([text]);
        (0..self.terms.len()).filter(|&term| ranking.counts[term] > 0.0 && self.terms[term].parts.is_empty()).collect()
    }
}

impl<'q> Ranking<'q> {
    pub fn new(query: &'q Query) -> Self {
        Self { query, texts: 0, total_length: 0, counts: vec![0.0; query.terms.len()], candidates: Vec::new() }
    }

    /// Adds the next text, which may come in pieces, and says whether it will be a hit.
    pub fn add(&mut self, pieces: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
        self.counts.fill(0.0);
        let mut length = 0;
        for piece in pieces {
            length += piece.as_ref().len();
            self.query.scan(piece.as_ref(), |found| {
                self.counts[found.term] += if found.is_exact { 1.0 } else { INFLECTED_WEIGHT };
            });
        }
        // `github` holds both parts of `GitHub`, though it shows no seam.
        for (whole, term) in self.query.terms.iter().enumerate() {
            for &part in &term.parts {
                self.counts[part] = self.counts[part].max(self.counts[whole]);
            }
        }
        let counts: Box<[_]> = self.counts.iter().copied().enumerate().filter(|&(_, count)| count > 0.0).collect();
        let is_hit = !counts.is_empty();
        if is_hit {
            self.candidates.push(Candidate { index: self.texts, length, counts });
        }
        self.texts += 1;
        self.total_length += length;
        is_hit
    }

    /// By term, how few of the texts hold it.
    pub fn rarities(&self) -> Vec<f64> {
        let mut holders = vec![0.0; self.query.terms.len()];
        for &(term, _) in self.candidates.iter().flat_map(|candidate| &candidate.counts) {
            holders[term] += 1.0;
        }
        holders.iter().map(|held| ((self.texts as f64 - held + 0.5) / (held + 0.5)).ln_1p()).collect()
    }

    /// The texts that hold a term, the best first. Of two equals, the later comes first.
    pub fn hits(self) -> Vec<Hit> {
        let rarity = self.rarities();
        let mean_length = self.total_length as f64 / self.texts as f64;
        let hit = |candidate: &Candidate| {
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * candidate.length as f64 / mean_length);
            let weigh = |&(term, count): &(usize, f64)| rarity[term] * count * (SATURATION + 1.0) / (count + damping);
            Hit {
                index: candidate.index,
                score: candidate.counts.iter().map(weigh).sum(),
                matched: candidate.counts.iter().filter(|&&(term, _)| self.query.terms[term].parts.is_empty()).count(),
            }
        };
        let mut hits: Vec<_> = self.candidates.iter().map(hit).collect();
        hits.sort_by(|one, other| other.score.total_cmp(&one.score).then(other.index.cmp(&one.index)));
        hits
    }
}
