//! The terms of a query, and where they occur in a text.

use regex::bytes::Regex;

use crate::text::words::{self, TermKind};

/// Terms past this many are ignored: a query is a few words, not a document.
const MOST_TERMS: usize = 200;
/// This much of a stem is enough to rule out nearly every other word.
const STEM_LETTERS: usize = 6;

pub struct Query {
    pub(super) terms: Vec<Term>,
    /// Finds the places where a term may stand. `None` when there are no terms.
    stems: Option<Regex>,
}

pub(super) struct Term {
    word: String,
    stem: String,
    /// For a whole identifier, the terms that are its parts.
    pub parts: Vec<usize>,
}

pub(super) struct Occurrence {
    pub term: usize,
    pub offset: usize,
    /// Whether it is the query's own form of the word.
    pub is_exact: bool,
}

impl Query {
    pub fn new(text: &str) -> Self {
        Self::without(text, |_| false)
    }

    /// Leaves out each word or part of an identifier that `is_ignored`, which gets it folded.
    pub fn without(text: &str, is_ignored: fn(&str) -> bool) -> Self {
        let (mut terms, mut patterns) = (Vec::<Term>::new(), Vec::new());
        // Each term so far, with its offset, which the parts of an identifier share.
        let mut places = Vec::new();
        words::each_term(text, |found| {
            let is_identifier = found.kind == TermKind::Identifier;
            if found.kind == TermKind::Fragment || terms.len() == MOST_TERMS || !is_identifier && is_ignored(found.word)
            {
                return;
            }
            let index = terms.iter().position(|term| term.stem == found.stem).unwrap_or_else(|| {
                let parts = places.iter().rev().take_while(|&&(_, offset)| is_identifier && offset == found.offset);
                let parts = parts.map(|&(part, _)| part).collect();
                terms.push(Term { word: found.word.into(), stem: found.stem.into(), parts });
                patterns.push(pattern(found.stem, if is_identifier { "[_-]*" } else { "" }));
                terms.len() - 1
            });
            places.push((index, found.offset));
        });
        let stems = (!terms.is_empty())
            .then(|| Regex::new(&patterns.join("|")).expect("a bounded number of short patterns of letters"));
        Self { terms, stems }
    }

    /// Whether nothing can match, as when the query holds function words alone.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The number of terms that a text can hold. An identifier counts as its parts.
    pub fn len(&self) -> usize {
        self.terms.iter().filter(|term| term.parts.is_empty()).count()
    }

    /// Reports each occurrence of a term, in order.
    pub(super) fn scan(&self, text: &str, mut report: impl FnMut(Occurrence)) {
        let Some(stems) = &self.stems else { return };
        let bytes = text.as_bytes();
        let is_break = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_-+#".contains(byte);
        let mut done = 0;
        while let Some(inside) = stems.shortest_match_at(bytes, done) {
            let start = bytes[done..inside].iter().rposition(is_break).map_or(done, |at| done + at + 1);
            done = bytes[inside..].iter().position(is_break).map_or(bytes.len(), |at| inside + at);
            words::each_term(&text[start..done], |found| {
                if let Some(term) = self.terms.iter().position(|term| term.stem == found.stem) {
                    report(Occurrence {
                        term,
                        offset: start + found.offset,
                        is_exact: self.terms[term].word == found.word,
                    });
                }
            });
        }
    }
}

/// Matches whatever folds to the start of `stem`, with `joiner` between its letters.
fn pattern(stem: &str, joiner: &str) -> String {
    // Turkish `İ` is the one capital that case-insensitive matching does not lead to.
    let letter = |letter| format!("(?i:[{letter}{}{}])", words::marked(letter), if letter == 'i' { "İ" } else { "" });
    // The last letter of a longer stem may have replaced an ending.
    let letters = (stem.chars().count() - 1).clamp(3, STEM_LETTERS);
    stem.chars().take(letters).map(letter).collect::<Vec<_>>().join(joiner)
}
