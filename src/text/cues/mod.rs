//! Phrases that hint at what a text is, in every language of `../languages`, all found in one pass.

mod kinds;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::ops::Range;

pub use kinds::Cue;

use super::byte_runs;
use super::words::{is_unspaced, normalised};

/// Few texts have more, and growing the list is slow.
const BYTES_PER_CUE: usize = 3;

/// The cues of a text.
#[derive(Debug, Clone)]
pub struct Cues {
    /// The text, normalised.
    pub words: String,
    /// Each with its place in `words`, in order.
    found: Vec<(Cue, Range<u32>)>,
    /// A bit for each kind among those.
    kinds: u128,
}

impl Cues {
    pub fn of(text: &str) -> Self {
        let words = normalised(text);
        let (mut found, mut exceptions) = (Vec::with_capacity(words.len() / BYTES_PER_CUE), Vec::new());
        let mut opening = 0;
        let mut look_at = |at: usize, character: char| {
            let vocabulary = if character < 'Ѐ' { &vocabulary::LATIN } else { &vocabulary::OTHER_SCRIPTS };
            opening += usize::from(at == opening + 1 && words.as_bytes()[opening] == b' ');
            let opens = at == opening;
            vocabulary.each_starting(&words[at..], |phrase| {
                if phrase.must_open && !opens {
                    return;
                }
                let place = at..at + phrase.length_in(&words[at..]);
                if opens && phrase.cue == Cue::Filler {
                    opening = opening.max(place.end);
                }
                if phrase.is_exception { &mut exceptions } else { &mut found }
                    .push((phrase.cue, place.start as u32..place.end as u32));
            });
            // The number of a list's item is a filler too.
            if opens && character.is_ascii_digit() {
                opening = words[at..].find(' ').map_or(at, |length| at + length);
            }
        };
        let is_all_spaced = words.is_ascii();
        for run in byte_runs(&words, |byte| byte > b' ') {
            let mut after_break = true;
            for (at, character) in words[run.clone()].char_indices() {
                if std::mem::replace(&mut after_break, is_unspaced(character)) || after_break {
                    look_at(run.start + at, character);
                }
                if is_all_spaced {
                    break;
                }
            }
        }
        if !exceptions.is_empty() {
            found.retain(|(cue, place)| {
                !exceptions
                    .iter()
                    .any(|(kind, around)| kind == cue && around.start <= place.start && place.end <= around.end)
            });
        }
        Self { words, kinds: found.iter().fold(0, |kinds, (cue, _)| kinds | 1 << *cue as u8), found }
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.kinds >> cue as u8 & 1 == 1
    }

    pub fn opens_with(&self, cue: Cue) -> bool {
        self.places(cue).any(|place| place.start == 0)
    }

    pub fn ends_with(&self, cue: Cue) -> bool {
        self.places(cue).any(|place| place.end == self.words.len())
    }

    /// Whether the text is one such phrase and nothing else.
    pub fn is(&self, cue: Cue) -> bool {
        self.places(cue).any(|place| place.len() == self.words.len())
    }

    /// Whether the text is one such phrase, and perhaps a date or a number after it.
    pub fn is_only(&self, cue: Cue) -> bool {
        self.places(cue).any(|place| place.start == 0 && !self.words[place.end..].contains(char::is_alphabetic))
    }

    /// The words after the first `cue`.
    pub fn after(&self, cue: Cue) -> Option<&str> {
        let first = self.places(cue).min_by_key(|place| (place.start, std::cmp::Reverse(place.end)))?;
        Some(self.words[first.end..].trim_start())
    }

    /// The words that are no part of any `cue`. Nothing is left of a message that is all [`Cue::Nudge`].
    pub fn without(&self, cue: Cue) -> String {
        self.without_any(&[cue])
    }

    pub fn without_any(&self, cues: &[Cue]) -> String {
        if !cues.iter().any(|cue| self.has(*cue)) {
            return self.words.clone();
        }
        let (mut kept, mut from) = (String::with_capacity(self.words.len()), 0);
        for (_, place) in self.found.iter().filter(|(kind, _)| cues.contains(kind)) {
            kept.extend([&self.words[from..from.max(place.start as usize)], " "]);
            from = from.max(place.end as usize);
        }
        normalised(&(kept + &self.words[from..]))
    }

    pub fn word_count(&self) -> usize {
        self.words.split(' ').count()
    }

    /// Where each `cue` stands in `words`.
    pub fn places(&self, cue: Cue) -> impl Iterator<Item = Range<usize>> {
        let found = if self.has(cue) { &self.found[..] } else { &[] };
        found.iter().filter(move |(kind, _)| *kind == cue).map(|(_, place)| place.start as usize..place.end as usize)
    }
}
