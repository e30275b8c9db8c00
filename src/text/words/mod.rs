//! The words of a text in any language: [`each_stem`] for what it is about, [`normalised`] for what it says.

mod fold;
mod split;
mod stem;

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::sync::LazyLock;

pub use fold::{marked, normalised};
use foldhash::fast::FixedState;
use split::{Run, Script};
pub use split::{is_boundary, is_unspaced, joined_by, names, numbers, of_letters, written};
pub use stem::dictionary_forms;

use super::languages;

/// Chinese particles, which end a word wherever they stand.
const HAN_PARTICLES: [char; 10] = ['的', '了', '吗', '嗎', '呢', '吧', '把', '和', '與', '与'];

static FUNCTION_WORDS: LazyLock<HashSet<String, FixedState>> =
    LazyLock::new(|| languages::phrases("function words").map(normalised).collect());

#[derive(Debug, Clone, Copy)]
pub struct Term<'a> {
    /// In lower case, without accents or joiners.
    pub word: &'a str,
    pub stem: &'a str,
    /// Where it, or the identifier that it is part of, starts in the text.
    pub offset: usize,
    pub kind: TermKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TermKind {
    /// A word, a number, a part of an identifier, or a pair of Han, kana or Hangul characters.
    Word,
    /// A whole identifier. It comes after its parts.
    Identifier,
    /// One character of a longer run, or kana that seem to spell an ending. It says nothing here, but a query may ask for it.
    Fragment,
}

/// Reports the stem of each word that says something, and of each whole identifier.
pub fn each_stem(text: &str, mut report: impl FnMut(&str)) {
    each_term(text, |term| {
        if term.kind != TermKind::Fragment {
            report(term.stem);
        }
    });
}

/// The same stems as numbers, which are cheaper to keep and to compare.
pub fn stem_hashes(text: &str) -> Vec<u64> {
    let mut hashes = Vec::with_capacity(text.len() / 6);
    each_stem(text, |stem| hashes.push(FixedState::default().hash_one(stem)));
    hashes
}

/// Reports the terms of `text` in order, without function words and single letters.
pub fn each_term(text: &str, mut report: impl FnMut(Term)) {
    let function_words = &*FUNCTION_WORDS;
    let (mut word, mut stem) = (String::with_capacity(32), String::with_capacity(32));
    let mut previous_end = None;
    for run in split::runs(text) {
        let is_attached = previous_end.replace(run.start + run.text.len()) == Some(run.start);
        if run.script != Script::Spaced {
            each_unspaced_term(&run, is_attached, &mut report);
            continue;
        }
        let mut add = |written: &str, kind| {
            fold::fold_into(&mut word, written);
            if word.chars().nth(1).is_some() && !function_words.contains(&word) {
                stem.clone_from(&word);
                stem::stem(&mut stem);
                report(Term { word: &word, stem: &stem, offset: run.start, kind });
            }
        };
        if run.text.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
            add(run.text, TermKind::Word);
        } else if split::parts(run.text).map(|part| add(part, TermKind::Word)).count() > 1 {
            add(run.text, TermKind::Identifier);
        }
    }
}

/// `is_attached` says that the run follows another without a space, where kana and Hangul spell endings and particles.
fn each_unspaced_term(run: &Run, is_attached: bool, report: &mut impl FnMut(Term)) {
    let telling = match run.script {
        _ if FUNCTION_WORDS.contains(run.text) => "",
        Script::Hiragana if is_attached => "",
        Script::Hangul if is_attached && run.text.chars().count() <= 2 => "",
        Script::Hangul => stem::without_hangul_ending(run.text),
        _ => run.text,
    };
    let is_telling = |at: usize| {
        telling.get(at..).and_then(|rest| rest.chars().next()).is_some_and(|next| !HAN_PARTICLES.contains(&next))
    };
    let mut follows_telling = false;
    for (at, character) in run.text.char_indices() {
        let mut add = |end: usize, is_word: bool| {
            let (word, kind) = (&run.text[at..end], if is_word { TermKind::Word } else { TermKind::Fragment });
            if !FUNCTION_WORDS.contains(word) {
                report(Term { word, stem: word, offset: run.start + at, kind });
            }
        };
        let end = at + character.len_utf8();
        add(end, is_telling(at) && !follows_telling && !is_telling(end));
        if let Some(next) = run.text[end..].chars().next() {
            add(end + next.len_utf8(), is_telling(at) && is_telling(end));
        }
        follows_telling = is_telling(at);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_leave_out_grammar_and_keep_identifiers_whole_and_split() {
        let mut stems = Vec::new();
        each_stem("The vatTable tests failed in 折扣的计算 and テストを", |stem| stems.push(stem.to_owned()));
        assert_eq!(stems, ["vat", "tabl", "vattabl", "test", "fail", "折扣", "计算", "テス", "スト"]);
    }

    #[test]
    fn two_ways_of_writing_are_normalised_alike() {
        assert_eq!(normalised("**Don’t** touch — Zniżka_2!"), "dont touch znizka 2");
        assert_eq!(normalised("cafe\u{301}"), normalised("CAFÉ"));
        for text in ["", " '", "Don't 'touch' it_2, ever!", "a' 'b'"] {
            assert_eq!(normalised(text), normalised(&format!("{text}—")));
        }
    }
}
