//! What we know of each language, in one file each.
//!
//! A file is made of `[sections]` of phrases, with ` | ` or a line break between them. Case, accents, apostrophes and
//! punctuation do not count. The language of a text is never guessed, so a phrase is left out where it means something
//! else in English or in code: German `die`, French `car`.
//!
//! | Section | Holds |
//! |---|---|
//! | `[function words]` | Words that say nothing about a topic |
//! | `[abbreviations]` | Words whose full stop ends no sentence |
//! | `[section words]` | What stands before a section's number, as written |
//! | `[Prohibition]` and the like | The phrases of one kind of cue |
//! | `[title: Goal]` and the like | Titles that can mean nothing but that heading of ours |
//! | `[title qualifiers]` | What may stand before or after such a title |
//! | Any other in lower case | A [`WordList`] for one rule. A language may lack it. Quotation marks keep the spaces around a phrase |
//!
//! A cue is whole words. `stem*` takes any ending. `^phrase` counts only where it opens the text, after any fillers.
//! `!phrase` is an exception: no cue of its kind counts inside it.

use std::sync::OnceLock;

/// Those in the Latin alphabet come first.
pub const FILES: [(&str, &str); 12] = [
    ("en", include_str!("en.txt")),
    ("de", include_str!("de.txt")),
    ("es", include_str!("es.txt")),
    ("fr", include_str!("fr.txt")),
    ("it", include_str!("it.txt")),
    ("pl", include_str!("pl.txt")),
    ("pt", include_str!("pt.txt")),
    ("ru", include_str!("ru.txt")),
    ("uk", include_str!("uk.txt")),
    ("ja", include_str!("ja.txt")),
    ("ko", include_str!("ko.txt")),
    ("zh", include_str!("zh.txt")),
];
pub(super) const LATIN_FILES: usize = 7;

/// The name and the phrases of each section of a file.
pub fn sections(file: &'static str) -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
    // Each word list looks through all files, and `str::split` would take several times as long.
    let starts = memchr::memchr_iter(b'[', file.as_bytes());
    let ends = starts.clone().skip(1).chain([file.len()]);
    starts.zip(ends).filter_map(|(start, end)| {
        let (name, body) = file[start + 1..end].split_once(']')?;
        let lines = body.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        Some((name, lines.flat_map(|line| line.split('|')).map(str::trim_ascii)))
    })
}

/// The phrases of the section `name` in every language.
pub fn phrases(name: &str) -> impl Iterator<Item = &'static str> {
    let all = FILES.iter().flat_map(|(_, file)| sections(file));
    all.filter(move |(own, _)| *own == name).flat_map(|(_, phrases)| phrases)
}

/// The phrases of one section, read when they are first needed.
pub struct WordList {
    section: &'static str,
    phrases: OnceLock<Vec<&'static str>>,
}

impl WordList {
    pub const fn named(section: &'static str) -> Self {
        Self { section, phrases: OnceLock::new() }
    }

    /// As they are written.
    pub fn phrases(&self) -> impl Iterator<Item = &'static str> {
        let listed = self.phrases.get_or_init(|| phrases(self.section).map(|it| it.trim_matches('"')).collect());
        debug_assert!(!listed.is_empty(), "no language has [{}]", self.section);
        listed.iter().copied()
    }

    /// Whether any of them stands in `text`, even inside a word.
    pub fn is_in(&self, text: &str) -> bool {
        self.phrases().any(|known| text.contains(known))
    }

    pub fn has(&self, word: &str) -> bool {
        self.phrases().any(|known| known.eq_ignore_ascii_case(word))
    }
}
