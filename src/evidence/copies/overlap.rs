//! The passages that two texts share, word for word.

use std::collections::HashMap;
use std::ops::Range;

use crate::text::words::written;

/// How many words in a row must agree before they count.
const SEED: usize = 6;
/// The most words that an edit or an omission may put between two parts of one passage.
const WIDEST_GAP: (usize, usize) = (16, 60);
/// A repetitive text holds the same words in too many places to try them all.
const MOST_PLACES: usize = 8;

pub(super) struct Words<'a> {
    words: Vec<&'a str>,
    starts: Vec<usize>,
}

pub(super) struct Overlap {
    pub ours: Range<usize>,
    pub theirs: Range<usize>,
    /// The bytes of the words that agree.
    pub size: usize,
}

impl<'a> Words<'a> {
    /// The words of `text` at the offsets that `keep` takes. Numbers are left out, as a listing adds its own.
    pub fn of(text: &'a str, keep: impl Fn(usize) -> bool) -> Self {
        let kept = written(text).filter(|&(start, word)| word.starts_with(char::is_alphabetic) && keep(start));
        let (starts, words) = kept.unzip();
        Self { words, starts }
    }

    pub fn size(&self) -> usize {
        self.words.iter().map(|word| word.len()).sum()
    }

    /// In the order of this text.
    pub fn overlaps(&self, other: &Words) -> Vec<Overlap> {
        let mut places: HashMap<&[&str], Vec<usize>> = HashMap::new();
        for (place, seed) in other.words.windows(SEED).enumerate() {
            places.entry(seed).or_default().push(place);
        }
        let mut overlaps: Vec<Overlap> = Vec::new();
        let (mut ours, mut last_end) = (0, None);
        while let Some(seed) = self.words.get(ours..ours + SEED) {
            let agreeing = |theirs: usize| {
                self.words[ours..].iter().zip(&other.words[theirs..]).take_while(|(a, b)| a == b).count()
            };
            let continues = |theirs: usize| {
                last_end.is_some_and(|(our_end, their_end): (usize, usize)| {
                    ours - our_end <= WIDEST_GAP.0 && (their_end..=their_end + WIDEST_GAP.1).contains(&theirs)
                })
            };
            let tried = places.get(seed).map_or(&[][..], Vec::as_slice).iter().take(MOST_PLACES).rev();
            let Some(&theirs) = tried.max_by_key(|&&theirs| (continues(theirs), agreeing(theirs))) else {
                ours += 1;
                continue;
            };
            let length = agreeing(theirs);
            let size = self.words[ours..ours + length].iter().map(|word| word.len()).sum();
            let run = Overlap { ours: self.bytes(ours, length), theirs: other.bytes(theirs, length), size };
            match overlaps.last_mut().filter(|_| continues(theirs)) {
                Some(last) => {
                    (last.ours.end, last.theirs.end, last.size) = (run.ours.end, run.theirs.end, last.size + size)
                }
                None => overlaps.push(run),
            }
            ours += length;
            last_end = Some((ours, theirs + length));
        }
        overlaps
    }

    fn bytes(&self, first: usize, count: usize) -> Range<usize> {
        let last = first + count - 1;
        self.starts[first]..self.starts[last] + self.words[last].len()
    }
}
