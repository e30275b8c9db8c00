//! The words of `cues.txt` in a piece of text.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::document::meaning::words::{is_boundary, phrases, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    Next,
    NextAdjective,
    NotNext,
    RuledOut,
    Successor,
    Doing,
    Background,
    StartingPoint,
    Resuming,
    Remaining,
    UnderWay,
    Plan,
    SomeDay,
    Past,
    Pattern,
    Conditions,
    Done,
    None,
    NothingLeft,
    ToBeFilled,
    Retired,
    ThisDocument,
    Entry,
    Verifying,
    TestMaterial,
    Forbidding,
    Output,
    Open,
    OrderOfWork,
    Prompt,
    Stage,
    OtherTexts,
}

const NAMES: [(Cue, &str); 32] = [
    (Cue::Next, "next"),
    (Cue::NextAdjective, "next adjective"),
    (Cue::NotNext, "not next"),
    (Cue::RuledOut, "ruled out"),
    (Cue::Successor, "successor"),
    (Cue::Doing, "doing"),
    (Cue::Background, "background"),
    (Cue::StartingPoint, "starting point"),
    (Cue::Resuming, "resuming"),
    (Cue::Remaining, "remaining"),
    (Cue::UnderWay, "under way"),
    (Cue::Plan, "plan"),
    (Cue::SomeDay, "some day"),
    (Cue::Past, "past"),
    (Cue::Pattern, "pattern"),
    (Cue::Conditions, "conditions"),
    (Cue::Done, "done"),
    (Cue::None, "none"),
    (Cue::NothingLeft, "nothing left"),
    (Cue::ToBeFilled, "to be filled"),
    (Cue::Retired, "retired"),
    (Cue::ThisDocument, "this document"),
    (Cue::Entry, "entry"),
    (Cue::Verifying, "verifying"),
    (Cue::TestMaterial, "test material"),
    (Cue::Forbidding, "forbidding"),
    (Cue::Output, "output"),
    (Cue::Open, "open"),
    (Cue::OrderOfWork, "order of work"),
    (Cue::Prompt, "prompt"),
    (Cue::Stage, "stage"),
    (Cue::OtherTexts, "other texts"),
];

struct Vocabulary {
    finder: AhoCorasick,
    /// For each of the finder's patterns: its cue, and whether it is a stem.
    meanings: Vec<(Cue, bool)>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let of_cue = |(cue, name)| phrases(include_str!("cues.txt"), name).map(move |phrase| (cue, phrase));
    let entries = NAMES.into_iter().flat_map(of_cue);
    let (patterns, meanings): (Vec<_>, _) =
        entries.map(|(cue, phrase)| (words(phrase), (cue, phrase.ends_with('*')))).unzip();
    // The quickest kind to build, and the texts are short.
    let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(patterns);
    Vocabulary { finder: finder.expect("the vocabulary is small"), meanings }
});

/// The cues in the opening of a text.
pub struct Cues {
    pub words: String,
    /// Each with where it starts and ends in `words`.
    found: Vec<(Cue, usize, usize)>,
}

impl Cues {
    pub fn of(text: &str) -> Self {
        let words = words(&text[..text.floor_char_boundary(400)]);
        let parts_words = |at: usize| is_boundary(&words[..at], &words[at..]);
        let found = VOCABULARY.finder.find_overlapping_iter(&words).filter_map(|found| {
            let (cue, is_stem) = VOCABULARY.meanings[found.pattern()];
            (parts_words(found.start()) && (is_stem || parts_words(found.end()))).then_some((
                cue,
                found.start(),
                found.end(),
            ))
        });
        Self { found: found.collect(), words }
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.places(cue).next().is_some()
    }

    pub fn opens_with(&self, cue: Cue) -> bool {
        self.places(cue).any(|(start, _)| start == 0)
    }

    pub fn ends_with(&self, cue: Cue) -> bool {
        self.places(cue).any(|(_, end)| end == self.words.len())
    }

    /// Whether the text says nothing else, dates and numbers aside.
    pub fn is_only(&self, cue: Cue) -> bool {
        let has_letters = |text: &str| text.contains(char::is_alphabetic);
        self.places(cue).any(|(start, end)| start == 0 && !has_letters(&self.words[end..]))
    }

    /// The words after the first `cue`.
    pub fn after(&self, cue: Cue) -> Option<&str> {
        self.places(cue)
            .min_by_key(|&(start, end)| (start, std::cmp::Reverse(end)))
            .map(|(_, end)| self.words[end..].trim_start())
    }

    fn places(&self, cue: Cue) -> impl Iterator<Item = (usize, usize)> {
        self.found.iter().filter(move |found| found.0 == cue).map(|&(_, start, end)| (start, end))
    }
}

/// The pieces of a line between brackets, dashes, colons, emphasis and the ends of sentences.
pub fn clauses(line: &str) -> impl Iterator<Item = &str> {
    let pieces =
        line[..line.floor_char_boundary(400)].split(|character| "()[]（）【】:：—–→←|*;。".contains(character));
    let pieces = pieces.flat_map(|piece| piece.split(" - ")).flat_map(|piece| piece.split(". "));
    pieces.filter(|piece| piece.contains(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_list_of_the_file_is_a_cue() {
        let lists = include_str!("cues.txt").lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']'));
        assert_eq!(lists.collect::<Vec<_>>(), NAMES.map(|(_, name)| name));
    }

    #[test]
    fn a_cue_is_whole_words_unless_it_is_a_stem() {
        assert!(Cues::of("Tareas PENDIENTES").has(Cue::Remaining));
        assert!(Cues::of("本轮的待办清单").has(Cue::Remaining));
        assert!(!Cues::of("Depending on the host").has(Cue::Remaining));
        assert!(Cues::of("Done 2026-03-01").is_only(Cue::Done) && !Cues::of("Done when").is_only(Cue::Done));
    }
}
