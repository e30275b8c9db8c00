//! The text as the rules see it. Every byte keeps its offset.

use std::borrow::Cow;
use std::ops::Range;

use super::{MARK, scan};

/// Where values are hidden already.
pub fn placeholders(text: &str) -> Vec<Range<usize>> {
    let whole = |(start, _)| {
        let end = scan::forward(text, start + MARK.len(), |byte| byte.is_ascii_lowercase() || b":-".contains(&byte));
        text[end..].starts_with(']').then_some(start..end + 1)
    };
    text.match_indices(MARK).filter_map(whole).collect()
}

/// `text` with stars for `placeholders`, blanks for colour codes, and white space for the written-out
/// `\n`, `\r` and `\t` of JSON, whose letter would otherwise cling to the next word.
pub fn of<'t>(text: &'t str, placeholders: &[Range<usize>]) -> Cow<'t, str> {
    let mut escapes = memchr::memchr2_iter(b'\\', 0x1B, text.as_bytes()).peekable();
    if placeholders.is_empty() && escapes.peek().is_none() {
        return Cow::Borrowed(text);
    }
    let mut view = text.as_bytes().to_vec();
    for at in escapes {
        match text.as_bytes()[at..] {
            [0x1B, b'[', ..] => {
                let end = scan::forward(text, at + 2, |byte| byte.is_ascii_digit() || byte == b';');
                if text[end..].starts_with(['m', 'K']) {
                    view[at..=end].fill(b' ');
                }
            }
            [b'\\', letter @ (b'n' | b'r' | b't'), ..] => {
                view[scan::backward(text, at, |byte| byte == b'\\')..at + 2].fill(b' ');
                if letter == b'n' {
                    view[at + 1] = b'\n';
                }
            }
            _ => {}
        }
    }
    for placeholder in placeholders {
        view[placeholder.clone()].fill(b'*');
    }
    Cow::Owned(String::from_utf8(view).expect("only ASCII was replaced, by ASCII"))
}
