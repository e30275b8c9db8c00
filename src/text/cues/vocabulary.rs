//! The phrases of every kind of cue, filed by their first bytes. That takes a tenth of an automaton's time to build.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::fast::FixedState;

use super::kinds::{Cue, SECTIONS};
use crate::text::languages::{self, FILES, LATIN_FILES};
use crate::text::words::{is_boundary, is_unspaced, push_normalised};

pub static LATIN: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::of(&FILES[..LATIN_FILES]));
pub static OTHER_SCRIPTS: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::of(&FILES[LATIN_FILES..]));

/// A phrase of this many bytes is filed under all of them, which few words of a text share.
const LONG: usize = 6;

pub struct Phrase {
    pub cue: Cue,
    pub must_open: bool,
    pub is_exception: bool,
    is_stem: bool,
    /// The phrase that was filed under the same key before it.
    earlier: Option<u32>,
    /// Its first bytes as a number, which rules out most texts without a look at its words.
    head: u64,
    /// Its place in `Vocabulary::words`.
    words: Range<usize>,
}

impl Phrase {
    /// How much of `text`, which starts with it, it covers: a stem takes the rest of its word.
    pub fn length_in(&self, text: &str) -> usize {
        let rest = &text[self.words.len()..];
        let ending =
            if self.is_stem { rest.find(|next| next == ' ' || is_unspaced(next)).unwrap_or(rest.len()) } else { 0 };
        self.words.len() + ending
    }
}

pub struct Vocabulary {
    words: String,
    phrases: Vec<Phrase>,
    last_by_key: HashMap<u64, u32, FixedState>,
}

impl Vocabulary {
    fn of(files: &[(&str, &'static str)]) -> Self {
        let (mut words, mut phrases, mut last_by_key) = (String::new(), Vec::new(), HashMap::default());
        for (name, listed) in files.iter().flat_map(|(_, file)| languages::sections(file)) {
            let Some(&(cue, _)) = SECTIONS.iter().find(|(_, section)| *section == name) else { continue };
            for written in listed {
                let start = words.len();
                push_normalised(&mut words, written);
                let head = head(&words[start..]);
                let key = if words.len() - start < LONG { short_key(head) } else { long_key(head) };
                phrases.push(Phrase {
                    cue,
                    must_open: written.starts_with('^'),
                    is_exception: written.starts_with('!'),
                    is_stem: written.ends_with('*'),
                    earlier: last_by_key.insert(key, phrases.len() as u32),
                    head,
                    words: start..words.len(),
                });
            }
        }
        Self { words, phrases, last_by_key }
    }

    /// Reports the phrases that normalised `text` starts with.
    #[inline]
    pub fn each_starting(&self, text: &str, mut report: impl FnMut(&Phrase)) {
        let own_head = head(text);
        for key in [short_key(own_head), long_key(own_head)] {
            let mut next = self.last_by_key.get(&key).copied();
            while let Some(phrase) = next.map(|number| &self.phrases[number as usize]) {
                next = phrase.earlier;
                if ((phrase.head ^ own_head).trailing_zeros() / 8) as usize >= phrase.words.len().min(8)
                    && let words = &self.words[phrase.words.clone()]
                    && text.strip_prefix(words).is_some_and(|rest| phrase.is_stem || is_boundary(words, rest))
                {
                    report(phrase);
                }
            }
        }
    }
}

#[inline]
fn head(text: &str) -> u64 {
    let padded = || text.bytes().rev().fold(0, |head, byte| head << 8 | u64::from(byte));
    text.as_bytes().first_chunk().map_or_else(padded, |first| u64::from_le_bytes(*first))
}

#[inline]
fn long_key(head: u64) -> u64 {
    head | u64::MAX << (8 * LONG)
}

/// The first three bytes of the first word. No stem is shorter.
#[inline]
fn short_key(head: u64) -> u64 {
    let [first, second, third, ..] = head.to_le_bytes();
    // Without a branch, which would be mispredicted at every short word.
    let kept = |byte: u8, is_in_word: bool| byte * u8::from(is_in_word);
    let (second, third) = (kept(second, second != b' '), kept(third, (second != b' ') & (third != b' ')));
    u32::from_le_bytes([first, second, third, 0]).into()
}
