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

pub struct Phrase {
    pub cue: Cue,
    pub must_open: bool,
    pub is_exception: bool,
    is_stem: bool,
    key: u32,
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
    /// By key.
    phrases: Vec<Phrase>,
    by_key: HashMap<u32, Range<usize>, FixedState>,
}

impl Vocabulary {
    fn of(files: &[(&str, &'static str)]) -> Self {
        let (mut words, mut phrases) = (String::new(), Vec::new());
        for (name, listed) in files.iter().flat_map(|(_, file)| languages::sections(file)) {
            let Some(&(cue, _)) = SECTIONS.iter().find(|(_, section)| *section == name) else { continue };
            for written in listed {
                let start = words.len();
                push_normalised(&mut words, written);
                phrases.push(Phrase {
                    cue,
                    must_open: written.starts_with('^'),
                    is_exception: written.starts_with('!'),
                    is_stem: written.ends_with('*'),
                    key: key(&words[start..]),
                    head: head(&words[start..]),
                    words: start..words.len(),
                });
            }
        }
        phrases.sort_unstable_by_key(|phrase| phrase.key);
        let mut by_key = HashMap::default();
        for (index, phrase) in phrases.iter().enumerate() {
            by_key.entry(phrase.key).or_insert(index..index).end = index + 1;
        }
        Self { words, phrases, by_key }
    }

    /// The phrases that normalised `text` starts with.
    #[inline]
    pub fn starting<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a Phrase> {
        let candidates = self.by_key.get(&key(text)).map_or(&[][..], |range| &self.phrases[range.clone()]);
        let own_head = head(text);
        let may_match = move |phrase: &&Phrase| {
            ((phrase.head ^ own_head).trailing_zeros() / 8) as usize >= phrase.words.len().min(8)
        };
        candidates.iter().filter(may_match).filter(move |phrase| {
            let words = &self.words[phrase.words.clone()];
            text.strip_prefix(words).is_some_and(|rest| phrase.is_stem || is_boundary(words, rest))
        })
    }
}

#[inline]
fn head(text: &str) -> u64 {
    let padded = || text.bytes().rev().fold(0, |head, byte| head << 8 | u64::from(byte));
    text.as_bytes().first_chunk().map_or_else(padded, |first| u64::from_le_bytes(*first))
}

/// The first three bytes of its first word. No stem is shorter.
#[inline]
fn key(text: &str) -> u32 {
    let [first, second, third, ..] = head(text).to_le_bytes();
    // Without a branch, which would be mispredicted at every short word.
    let kept = |byte: u8, is_in_word: bool| byte * u8::from(is_in_word);
    u32::from_le_bytes([first, kept(second, second != b' '), kept(third, (second != b' ') & (third != b' ')), 0])
}
