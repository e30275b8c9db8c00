//! The phrases of every kind of cue, filed by their first bytes. That takes a tenth of an automaton's time to build.

use std::sync::LazyLock;

use super::kinds::{Cue, SECTIONS};
use crate::text::languages::{self, FILES, LATIN_FILES};
use crate::text::words::{is_boundary, is_unspaced, normalised};

pub static LATIN: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::of(&FILES[..LATIN_FILES]));
pub static OTHER_SCRIPTS: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::of(&FILES[LATIN_FILES..]));

/// A phrase of this many bytes is filed under all of them, which few words of a text share.
const LONG: usize = 6;
/// Short and long phrases each have this many drawers, most of them empty.
const DRAWERS: usize = 1 << 12;

#[derive(Clone, Copy)]
pub struct Phrase {
    pub cue: Cue,
    pub must_open: bool,
    pub is_exception: bool,
    is_stem: bool,
    /// Its first eight bytes as a number, and a mask of those that it has. They rule out most texts.
    head: u64,
    head_mask: u64,
    /// Where it lies in `Vocabulary::words`.
    start: u32,
    length: u16,
}

impl Phrase {
    /// How much of `text`, which starts with it, it covers: a stem takes the rest of its word.
    #[inline]
    pub fn length_in(&self, text: &str) -> usize {
        let ending = |rest: &str| rest.find(|next| next == ' ' || is_unspaced(next)).unwrap_or(rest.len());
        let length = usize::from(self.length);
        length + if self.is_stem { ending(&text[length..]) } else { 0 }
    }

    fn drawer(&self) -> usize {
        if usize::from(self.length) < LONG { short_drawer(self.head) } else { long_drawer(self.head) }
    }
}

pub struct Vocabulary {
    words: String,
    /// Drawer after drawer.
    phrases: Vec<Phrase>,
    /// Where each drawer starts, and where the last one ends.
    drawers: Vec<u32>,
}

impl Vocabulary {
    fn of(files: &[(&str, &'static str)]) -> Self {
        let (mut words, mut listed) = (String::new(), Vec::new());
        for (name, section) in files.iter().flat_map(|(_, file)| languages::sections(file)) {
            let Some(&(cue, _)) = SECTIONS.iter().find(|(_, section)| *section == name) else { continue };
            for written in section {
                let own = normalised(written);
                listed.push(Phrase {
                    cue,
                    must_open: written.starts_with('^'),
                    is_exception: written.starts_with('!'),
                    is_stem: written.ends_with('*'),
                    head: head(&own),
                    head_mask: !u64::MAX.unbounded_shl(8 * own.len() as u32),
                    start: words.len() as u32,
                    length: own.len() as u16,
                });
                words += &own;
            }
        }
        // A counting sort, which fills each drawer from its end.
        let (mut phrases, mut drawers) = (listed.clone(), vec![0; 2 * DRAWERS + 1]);
        listed.iter().for_each(|phrase| drawers[phrase.drawer()] += 1);
        (1..drawers.len()).for_each(|drawer| drawers[drawer] += drawers[drawer - 1]);
        for phrase in listed {
            drawers[phrase.drawer()] -= 1;
            phrases[drawers[phrase.drawer()] as usize] = phrase;
        }
        Self { words, phrases, drawers }
    }

    /// Reports the phrases that normalised `text` starts with.
    #[inline]
    pub fn each_starting(&self, text: &str, mut report: impl FnMut(&Phrase)) {
        let own_head = head(text);
        for drawer in [short_drawer(own_head), long_drawer(own_head)] {
            for phrase in &self.phrases[self.drawers[drawer] as usize..self.drawers[drawer + 1] as usize] {
                if own_head & phrase.head_mask == phrase.head
                    && let Some((start, rest)) = text.split_at_checked(phrase.length.into())
                    && (phrase.is_stem || is_boundary(start, rest))
                    && (start.len() <= 8 || self.words[phrase.start as usize..].starts_with(start))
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
fn drawer_of(key: u64) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - DRAWERS.ilog2())) as usize
}

#[inline]
fn long_drawer(head: u64) -> usize {
    DRAWERS + drawer_of(head & !(u64::MAX << (8 * LONG)))
}

/// By the first three bytes of the first word. No stem is shorter.
#[inline]
fn short_drawer(head: u64) -> usize {
    let [first, second, third, ..] = head.to_le_bytes();
    // Without a branch, which would be mispredicted at every short word.
    let kept = |byte: u8, is_in_word: bool| byte * u8::from(is_in_word);
    let (second, third) = (kept(second, second != b' '), kept(third, (second != b' ') & (third != b' ')));
    drawer_of(u32::from_le_bytes([first, second, third, 0]).into())
}
