//! The terms of a query, and where they occur in a text.

use std::collections::HashMap;

use regex::bytes::Regex;

use super::words::{self, Script};
use super::{forms, function_words};

/// Terms past this many are ignored: a query is a few words, not a document.
const MOST_TERMS: usize = 200;
/// This much of a stem is enough to rule out nearly every other word.
const STEM_LETTERS: usize = 6;

pub struct Query {
    pub(super) terms: Vec<Term>,
    /// Every form of every term, with the term's index.
    forms: HashMap<String, usize>,
    /// Finds the places where a term may stand. `None` when there are no terms.
    stems: Option<Regex>,
}

pub(super) struct Term {
    word: String,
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
        let mut builder = Builder::default();
        let mut previous_end = None;
        for run in words::runs(text) {
            match run.script {
                Script::Spaced => builder.add_identifier(run.text, is_ignored),
                Script::Han => run.text.split(function_words::HAN_PARTICLES).for_each(|run| builder.add_bigrams(run)),
                // Straight after another word, these spell its ending and particles.
                Script::Hiragana if previous_end == Some(run.start) => {}
                Script::Hangul if previous_end == Some(run.start) && run.text.chars().count() <= 2 => {}
                Script::Hangul => builder.add_bigrams(function_words::without_hangul_ending(run.text)),
                Script::Hiragana | Script::Katakana => builder.add_bigrams(run.text),
            }
            previous_end = Some(run.start + run.text.len());
        }
        let Builder { terms, forms, patterns } = builder;
        let stems = (!terms.is_empty())
            .then(|| Regex::new(&patterns.join("|")).expect("a bounded number of short patterns of letters"));
        Self { terms, forms, stems }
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
        let mut folded = String::new();
        let mut done = 0;
        while let Some(inside) = stems.shortest_match_at(bytes, done) {
            let start = bytes[done..inside].iter().rposition(is_break).map_or(done, |at| done + at + 1);
            done = bytes[inside..].iter().position(is_break).map_or(bytes.len(), |at| inside + at);
            for run in words::runs(&text[start..done]) {
                let mut look_up = |at: usize, word: &str| {
                    if let Some(&term) = self.forms.get(word) {
                        let is_exact = self.terms[term].word == word;
                        report(Occurrence { term, offset: start + run.start + at, is_exact });
                    }
                };
                if run.script == Script::Spaced {
                    let parts = words::parts(run.text).take_while(|part| part.len() < run.text.len());
                    let mut part_count = 0;
                    for part in parts {
                        words::fold_into(&mut folded, part);
                        look_up(0, &folded);
                        part_count += 1;
                    }
                    // `--force` has one part, which is all of it.
                    if part_count != 1 {
                        words::fold_into(&mut folded, run.text);
                        look_up(0, &folded);
                    }
                } else {
                    let mut bigrams = words::bigrams(run.text);
                    for (at, character) in run.text.char_indices() {
                        look_up(at, &run.text[at..at + character.len_utf8()]);
                        bigrams.next().into_iter().for_each(|(at, bigram)| look_up(at, bigram));
                    }
                }
            }
        }
    }
}

#[derive(Default)]
struct Builder {
    terms: Vec<Term>,
    forms: HashMap<String, usize>,
    patterns: Vec<String>,
}

impl Builder {
    fn add_identifier(&mut self, identifier: &str, is_ignored: fn(&str) -> bool) {
        let parts: Vec<_> = words::parts(identifier).map(words::fold).collect();
        let says_something =
            |part: &&String| part.chars().nth(1).is_some() && !function_words::contains(part) && !is_ignored(part);
        let terms: Vec<_> = parts.iter().filter(says_something).filter_map(|part| self.add_word(part)).collect();
        if parts.len() > 1 {
            self.add(&parts.concat(), terms, Vec::new(), pattern(&parts.concat(), "[_-]*"));
        }
    }

    fn add_word(&mut self, word: &str) -> Option<usize> {
        let forms = forms::of(word);
        self.add(word, Vec::new(), forms.words, pattern(&forms.stem, ""))
    }

    fn add_bigrams(&mut self, run: &str) {
        if function_words::contains(run) {
            return;
        }
        let single = (run.chars().count() == 1).then_some(run);
        for term in words::bigrams(run).map(|(_, bigram)| bigram).chain(single) {
            if !function_words::contains(term) {
                self.add(term, Vec::new(), Vec::new(), term.to_owned());
            }
        }
    }

    /// Two forms of one word are one term.
    fn add(&mut self, word: &str, parts: Vec<usize>, forms: Vec<String>, pattern: String) -> Option<usize> {
        if self.forms.contains_key(word) || self.terms.len() == MOST_TERMS {
            return self.forms.get(word).copied();
        }
        let index = self.terms.len();
        // `thing` must not meet `the`.
        for form in forms.into_iter().filter(|form| !function_words::contains(form)).chain([word.to_owned()]) {
            self.forms.entry(form).or_insert(index);
        }
        self.terms.push(Term { word: word.to_owned(), parts });
        self.patterns.push(pattern);
        Some(index)
    }
}

/// Matches whatever folds to the start of `stem`, with `joiner` between its letters.
fn pattern(stem: &str, joiner: &str) -> String {
    // Turkish `İ` is the one capital that case-insensitive matching does not lead to.
    let letter = |letter| format!("(?i:[{letter}{}{}])", words::marked(letter), if letter == 'i' { "İ" } else { "" });
    stem.chars().take(STEM_LETTERS).map(letter).collect::<Vec<_>>().join(joiner)
}
