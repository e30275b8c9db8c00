//! Splits text into words, the parts of identifiers, and runs of scripts that need no spaces.

use crate::text::slices::place_in;

/// A longer identifier is encoded data.
const LONGEST_IDENTIFIER: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Script {
    /// Any script that puts spaces between words and inflects them by their endings.
    Spaced,
    Han,
    Hiragana,
    Katakana,
    Hangul,
}

impl Script {
    #[inline]
    fn of(character: char) -> Option<Self> {
        match character {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' => Some(Self::Spaced),
            // `ℹ` is the one emoji that Unicode counts as a letter.
            '\0'..='\x7F' | 'ℹ' => None,
            // Accents that are written apart from their letters.
            '\u{300}'..='\u{36F}' => Some(Self::Spaced),
            '\u{3041}'..='\u{309F}' => Some(Self::Hiragana),
            '\u{30A1}'..='\u{30FA}' | 'ー' => Some(Self::Katakana),
            '々' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}' => Some(Self::Han),
            '\u{AC00}'..='\u{D7A3}' => Some(Self::Hangul),
            _ => character.is_alphanumeric().then_some(Self::Spaced),
        }
    }
}

/// Whether `character` is of a script that writes no spaces between words or, as Korean, before particles.
#[inline]
pub fn is_unspaced(character: char) -> bool {
    character >= '々' && Script::of(character).is_some_and(|script| script != Script::Spaced)
}

/// Whether a word may end with normalised `before`, and another start with `after`.
#[inline]
pub fn is_boundary(before: &str, after: &str) -> bool {
    let parts = |side: Option<char>| side.is_none_or(|character| character == ' ' || is_unspaced(character));
    parts(after.chars().next()) || parts(before.chars().next_back())
}

/// A stretch of one script: a word or an identifier if that is [`Script::Spaced`].
pub struct Run<'a> {
    pub start: usize,
    pub text: &'a str,
    pub script: Script,
}

pub fn runs(text: &str) -> impl Iterator<Item = Run<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (skipped, script) = rest.char_indices().find_map(|(at, character)| Some((at, Script::of(character)?)))?;
        rest = &rest[skipped..];
        let start = text.len() - rest.len();
        let plain = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let end = rest[plain..].find(|next| Script::of(next) != Some(script)).map_or(rest.len(), |at| plain + at);
        // `C++` and `F#` are words, though their letter alone is none.
        let sign = ["++", "#"]
            .into_iter()
            .find(|sign| end == 1 && rest.starts_with(char::is_alphabetic) && rest[end..].starts_with(sign));
        let (run, after) = rest.split_at(end + sign.map_or(0, str::len));
        rest = after;
        Some(Run { start, text: run, script })
    })
    .filter(|run| run.script != Script::Spaced || run.text.len() <= LONGEST_IDENTIFIER)
}

/// `parseHTTPHeader` and `parse_http_header` have the same three parts.
pub fn parts(identifier: &str) -> impl Iterator<Item = &str> {
    let mut rest = identifier;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(['_', '-']);
        let mut previous = rest.chars().next()?;
        let end = rest.char_indices().skip(1).find(|&(at, character)| {
            let opens_word = || {
                let mut after = rest[at..].chars().skip(1).take(2).filter(|next| next.is_lowercase());
                // Two small letters, so that `URLs` stays whole.
                after.nth(1).is_some()
            };
            let is_hump = character.is_uppercase() && (previous.is_lowercase() || opens_word());
            previous = character;
            is_hump || matches!(character, '_' | '-')
        });
        let (part, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        rest = after;
        Some(part)
    })
}

/// Each word as it is written, with its offset. Where a script leaves no spaces, each character is one.
pub fn written(text: &str) -> impl Iterator<Item = (usize, &str)> {
    runs(text).flat_map(move |run| {
        let words = run.text.split(['_', '-']).flat_map(|piece| piece.split_inclusive(is_unspaced));
        words.map(move |word| (place_in(text, word).start, word))
    })
}

/// The words, with what dots, hyphens and underscores join kept whole: `cart.py`, `BL-221`, `2.1`.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    joined_by(text, "-._").map(|word| word.trim_matches(['-', '.', '_'])).filter(|word| !word.is_empty())
}

/// The runs of letters, digits and `joiners`.
pub fn joined_by<'a>(text: &'a str, joiners: &'static str) -> impl DoubleEndedIterator<Item = &'a str> {
    text.split(move |next: char| !next.is_alphanumeric() && !joiners.contains(next)).filter(|word| !word.is_empty())
}

/// The runs of letters alone.
pub fn of_letters(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|next: char| !next.is_alphabetic()).filter(|word| !word.is_empty())
}

/// The runs of digits that fit a `Number`.
pub fn numbers<Number: std::str::FromStr>(text: &str) -> impl Iterator<Item = Number> {
    text.split(|next: char| !next.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}
