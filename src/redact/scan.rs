//! Moving about in text. Whatever looks around a keyword has a limit, which keeps redaction linear.

use std::ops::Range;

/// The longest value that is known by its context alone.
pub const LONGEST_VALUE: usize = 8192;

/// The end of the bytes from `at` on that pass `test`.
pub fn forward(text: &str, at: usize, test: impl Fn(u8) -> bool) -> usize {
    at + text.as_bytes()[at..].iter().take_while(|&&byte| test(byte)).count()
}

/// The start of the bytes before `at` that pass `test`.
pub fn backward(text: &str, at: usize, test: impl Fn(u8) -> bool) -> usize {
    at - text.as_bytes()[..at].iter().rev().take_while(|&&byte| test(byte)).count()
}

/// At most `bytes` of the line up to `at`.
pub fn line_before(text: &str, at: usize, bytes: usize) -> &str {
    let window = &text[text.ceil_char_boundary(at.saturating_sub(bytes))..at];
    window.rfind('\n').map_or(window, |newline| &window[newline + 1..])
}

/// At most `bytes` of the line from `at` on.
pub fn line_after(text: &str, at: usize, bytes: usize) -> &str {
    let window = &text[at..text.floor_char_boundary(at + bytes)];
    window.find('\n').map_or(window, |newline| &window[..newline])
}

pub fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Whether `word` is in a `list` that has spaces between its words, in any ASCII case.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

pub struct Value {
    /// Without its quotes.
    pub range: Range<usize>,
    pub is_quoted: bool,
}

/// The quoted string or the bare word that starts at `at`.
pub fn value(text: &str, at: usize) -> Option<Value> {
    const QUOTES: [(&str, &str); 9] = [
        ("\"", "\""),
        ("'", "'"),
        ("`", "`"),
        ("\\\"", "\\\""),
        ("“", "”"),
        ("„", "”"),
        ("‘", "’"),
        ("«", "»"),
        ("「", "」"),
    ];
    let quotes = QUOTES.iter().find(|(open, _)| text[at..].starts_with(open));
    let start = at + quotes.map_or(0, |(open, _)| open.len());
    let rest = &text[start..text.floor_char_boundary(start + LONGEST_VALUE)];
    if let Some((open, close)) = quotes {
        let mut stops = rest.match_indices([close.chars().next()?, '\n']).map(|(at, _)| at);
        let stop = stops
            .find(|&at| !rest[..at].ends_with('\\') && (rest[at..].starts_with(close) || rest[at..].starts_with('\n')));
        // A quote that is never closed was cut off, or closes an earlier string.
        if let Some(end) = stop.filter(|&at| rest[at..].starts_with(close)) {
            let end = start + rest[..end].trim_end().len();
            return (start < end && !rest.starts_with(' ')).then_some(Value { range: start..end, is_quoted: true });
        } else if *open == "`" {
            return None;
        }
    }
    // Chinese and Japanese put no space between a value and the next word.
    let ends = |character: char| character.is_whitespace() || "\"'`".contains(character) || character >= '\u{2010}';
    let word = &rest[..rest.find(ends).unwrap_or(rest.len())];
    let word = without_closers(word);
    (!word.is_empty()).then_some(Value { range: start..start + word.len(), is_quoted: false })
}

/// `word` without the punctuation of the sentence or the code around it.
fn without_closers(word: &str) -> &str {
    let closers =
        [(')', '('), (']', '['), ('}', '{'), ('>', '<')].map(|(close, open)| (!word.contains(open)).then_some(close));
    let trimmed = word.trim_end_matches(|last| ",;:\\".contains(last) || closers.contains(&Some(last)));
    match trimmed.strip_suffix('.') {
        Some(sentence) if !sentence.ends_with('.') => sentence.trim_end_matches(|last| closers.contains(&Some(last))),
        _ => trimmed,
    }
}
