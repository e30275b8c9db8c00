//! The short name of a handoff, and pointers into its source session.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::session::EventNumber;

/// Without `i`, `l`, `o` and `u`, which are misread.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 6;

/// A handoff's name, such as `7k2mq4`. It opens with a digit and a letter past `f`, so that it is
/// never a word, a number, a commit or a pointer.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Ref(String);

impl Ref {
    pub fn from_entropy(bytes: [u8; LENGTH]) -> Self {
        let choices = |place| match place {
            0 => &ALPHABET[2..10],
            1 => &ALPHABET[16..],
            _ => &ALPHABET[..],
        };
        let letters =
            bytes.iter().enumerate().map(|(place, &byte)| choices(place)[byte as usize % choices(place).len()]);
        Self(letters.map(char::from).collect())
    }

    pub fn parse(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let well_formed = bytes.len() == LENGTH
            && bytes[0].is_ascii_digit()
            && ALPHABET[16..].contains(&bytes[1])
            && bytes.iter().all(|byte| ALPHABET.contains(byte));
        well_formed.then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Ref {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not a handoff's ref"))
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// An event of a handoff's source session: `e8`, or `7k2mq4:e8` once inherited.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Pointer {
    pub handoff: Option<Ref>,
    pub event: EventNumber,
}

impl Pointer {
    /// With or without its brackets.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
        match text.split_once(':') {
            Some((handoff, event)) => {
                Some(Self { handoff: Some(Ref::parse(handoff)?), event: EventNumber::parse(event)? })
            }
            None => Some(Self { handoff: None, event: EventNumber::parse(text)? }),
        }
    }

    /// The bracketed pointers in `text`, each with the space before it. `row[e1]` is code.
    pub fn all_in(text: &str) -> impl Iterator<Item = (Range<usize>, Self)> {
        text.match_indices(" [").filter_map(|(start, _)| {
            let end = start + text[start..].bytes().take(24).position(|byte| byte == b']')? + 1;
            Some((start..end, Self::parse(&text[start + 1..end])?))
        })
    }

    /// `text` with each pointer replaced, or dropped where `change` gives none.
    pub fn rewrite(text: &str, change: impl Fn(Self) -> Option<Self>) -> String {
        let mut rewritten = String::new();
        let mut copied = 0;
        for (range, pointer) in Self::all_in(text) {
            rewritten += &text[copied..range.start];
            rewritten.extend(change(pointer).map(|pointer| format!(" [{pointer}]")));
            copied = range.end;
        }
        rewritten + &text[copied..]
    }
}

impl From<EventNumber> for Pointer {
    fn from(event: EventNumber) -> Self {
        Self { handoff: None, event }
    }
}

impl From<Pointer> for String {
    fn from(pointer: Pointer) -> Self {
        pointer.to_string()
    }
}

impl TryFrom<String> for Pointer {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not a pointer"))
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.handoff {
            Some(handoff) => write!(f, "{handoff}:{}", self.event),
            None => self.event.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_made_ref_parses_and_words_do_not() {
        for byte in 0..=255 {
            let made = Ref::from_entropy([byte; LENGTH]);
            assert_eq!(Ref::parse(made.as_str()), Some(made));
        }
        assert!(["readme", "4f2a9c", "123456", "7k2m", "7k/../"].iter().all(|text| Ref::parse(text).is_none()));
    }

    #[test]
    fn rewriting_leaves_code_alone() {
        let text = "Failed [e8], as [7k2mq4:e2] did; row[e1] and [e0] and [ä] stay.";
        assert_eq!(Pointer::rewrite(text, |_| None), "Failed, as did; row[e1] and [e0] and [ä] stay.");
    }
}
