//! JSON that is indexed in one pass and decoded only where a reader looks.
//!
//! A [`Tape`] records where each value of a document starts and ends; a [`Json`] is one of those
//! values. Strings are passed over at the speed of `memchr`, and nothing is allocated once the tape
//! has grown, which makes this several times faster than serde_json on transcripts. A missing key
//! or a value of another type reads as null, so a field whose shape a client changes costs that
//! field, not its record.

use std::borrow::Cow;
use std::path::Path;

use jiff::Timestamp;

use crate::files::{self, Limit};

const MAX_DEPTH: usize = 256;
/// Bounds the tape's memory at 48 MB, whatever a line holds.
const MAX_VALUES: usize = 3 << 20;

#[derive(Debug, Clone, Copy)]
struct Node {
    start: u32,
    end: u32,
    /// This node and those inside it, which follow it on the tape. An object's keys count.
    size: u32,
    /// For an object, a bit for the length of each of its keys, which rules out most keys that it lacks.
    key_lengths: u32,
}

/// Reusable room for the index of one document.
#[derive(Debug, Default)]
pub struct Tape(Vec<Node>);

impl Tape {
    /// The document in `bytes`, unless its structure is broken.
    pub fn parse<'a>(&'a mut self, bytes: &'a [u8]) -> Option<Json<'a>> {
        u32::try_from(bytes.len()).ok()?;
        self.0.clear();
        let end = self.value(bytes, after_space(bytes, 0), 0)?;
        (after_space(bytes, end) == bytes.len()).then_some(Json { bytes, nodes: &self.0 })
    }

    /// Indexes the value at `start` and gives its end.
    #[inline(always)]
    fn value(&mut self, bytes: &[u8], start: usize, depth: usize) -> Option<usize> {
        let end = match bytes.get(start)? {
            b'"' => string_end(bytes, start + 1)?,
            b'{' => return self.container(bytes, start, b'}', depth),
            b'[' => return self.container(bytes, start, b']', depth),
            _ => scalar_end(bytes, start)?,
        };
        self.0.push(Node { start: start as u32, end: end as u32, size: 1, key_lengths: 0 });
        Some(end)
    }

    fn container(&mut self, bytes: &[u8], start: usize, close: u8, depth: usize) -> Option<usize> {
        let index = self.0.len();
        self.0.push(Node { start: start as u32, end: 0, size: 0, key_lengths: 0 });
        let mut key_lengths = 0;
        let mut at = after_space(bytes, start + 1);
        while *bytes.get(at)? != close || self.0.len() > index + 1 {
            if depth > MAX_DEPTH || self.0.len() > MAX_VALUES {
                return None;
            }
            if close == b'}' {
                let key_end = string_end(bytes, after_byte(bytes, at, b'"')?)?;
                self.0.push(Node { start: at as u32, end: key_end as u32, size: 1, key_lengths: 0 });
                key_lengths |= length_bit(key_end - at - 2);
                at = after_space(bytes, after_byte(bytes, after_space(bytes, key_end), b':')?);
            }
            at = after_space(bytes, self.value(bytes, at, depth + 1)?);
            if *bytes.get(at)? == close {
                break;
            }
            at = after_space(bytes, after_byte(bytes, at, b',')?);
        }
        self.0[index] =
            Node { start: start as u32, end: at as u32 + 1, size: (self.0.len() - index) as u32, key_lengths };
        Some(at + 1)
    }
}

#[inline(always)]
fn length_bit(length: usize) -> u32 {
    1 << (length % 32)
}

#[inline(always)]
fn after_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|&byte| byte <= b' ') {
        at += 1;
    }
    at
}

#[inline(always)]
fn after_byte(bytes: &[u8], at: usize, expected: u8) -> Option<usize> {
    (*bytes.get(at)? == expected).then_some(at + 1)
}

#[inline]
fn scalar_end(bytes: &[u8], start: usize) -> Option<usize> {
    let rest = &bytes[start..];
    let length = match rest[0] {
        b't' if rest.starts_with(b"true") => 4,
        b'f' if rest.starts_with(b"false") => 5,
        b'n' if rest.starts_with(b"null") => 4,
        b'-' | b'0'..=b'9' => {
            rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')).count()
        }
        _ => return None,
    };
    Some(start + length)
}

/// The end of the string whose content starts at `at`.
#[inline(always)]
fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let quote = next_quote(bytes, at)?;
        at = quote + 1;
        if bytes[quote - 1] != b'\\' || bytes[..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
        {
            return Some(at);
        }
    }
}

/// The next quote, though it may pass over escaped ones.
///
/// Most strings are short keys, for which two word-wide comparisons beat a call to `memchr`.
#[inline(always)]
fn next_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    for _ in 0..2 {
        let Some(word) = bytes[at..].first_chunk() else { break };
        let zeroed = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'"'));
        let found = zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7);
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    // Long text is full of escaped quotes, at each of which `memchr` would stop. This loop vectorises.
    const STRIDE: usize = 32;
    while let Some(window) = at.checked_sub(2).and_then(|from| bytes[from..].first_chunk::<{ STRIDE + 2 }>()) {
        let may_close =
            |index: usize| (window[index + 2] == b'"') & ((window[index + 1] != b'\\') | (window[index] == b'\\'));
        if (0..STRIDE).fold(false, |found, index| found | may_close(index)) {
            break;
        }
        at += STRIDE;
    }
    Some(at + memchr::memchr(b'"', &bytes[at..])?)
}

/// One value of a parsed document. The default is null.
#[derive(Debug, Clone, Copy, Default)]
pub struct Json<'a> {
    bytes: &'a [u8],
    /// This value's node, then those inside it. Empty for a missing value.
    nodes: &'a [Node],
}

impl<'a> Json<'a> {
    /// The value as it was recorded; empty if it is missing.
    #[inline]
    pub fn raw(self) -> &'a [u8] {
        self.nodes.first().map_or(&[], |node| &self.bytes[node.start as usize..node.end as usize])
    }

    /// Where [`Self::raw`] starts in its document.
    pub(super) fn position(self) -> u64 {
        self.nodes.first().map_or(0, |node| node.start.into())
    }

    /// Whether it is there and not null.
    pub fn exists(self) -> bool {
        !matches!(self.raw(), b"" | b"null")
    }

    pub fn is_true(self) -> bool {
        self.raw() == b"true"
    }

    pub fn is_string(self) -> bool {
        self.raw().starts_with(b"\"")
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with(b"[")
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with(b"{")
    }

    /// This value if it exists, else `other`.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// An object's value for `key`, which must be recorded without escapes.
    #[inline]
    pub fn get(self, key: &str) -> Self {
        match self.nodes.first() {
            Some(node) if node.key_lengths & length_bit(key.len()) != 0 => self.search(key),
            _ => Self::default(),
        }
    }

    #[inline(never)]
    fn search(self, key: &str) -> Self {
        let (nodes, mut index) = (self.nodes, 1);
        while let Some([name, value, ..]) = nodes.get(index..) {
            let next = index + 1 + value.size as usize;
            let (start, end) = (name.start as usize + 1, name.end as usize - 1);
            // Keys are too short to be worth a call to `memcmp`.
            if end - start == key.len()
                && self.bytes[start..end].iter().zip(key.bytes()).all(|(one, other)| *one == other)
            {
                return Self { bytes: self.bytes, nodes: &nodes[index + 1..next] };
            }
            index = next;
        }
        Self::default()
    }

    /// An array's items.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(self.is_array())
    }

    /// An object's keys and values, in the recorded order.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(self.is_object());
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    fn children(self, wanted: bool) -> impl Iterator<Item = Self> {
        let mut rest = if wanted { &self.nodes[1..] } else { &[] };
        std::iter::from_fn(move || {
            let nodes = rest.split_off(..rest.first()?.size as usize)?;
            Some(Self { bytes: self.bytes, nodes })
        })
    }

    /// A string's content with its escapes as they are; empty for any other value.
    #[inline]
    pub fn undecoded(self) -> &'a [u8] {
        match self.raw() {
            [b'"', content @ .., _] => content,
            _ => &[],
        }
    }

    /// A name or an id to `match` on: [`Self::undecoded`] as text.
    pub fn tag(self) -> &'a str {
        str::from_utf8(self.undecoded()).unwrap_or_default()
    }

    /// A string, decoded. A lone surrogate or a broken byte becomes U+FFFD.
    pub fn str(self) -> Option<Cow<'a, str>> {
        self.is_string().then(|| unescape(self.undecoded()))
    }

    /// A string that is not empty.
    pub fn string(self) -> Option<String> {
        self.str().filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    /// A message's content: a string, an object's `text`, or an array of those, one a line.
    pub fn text(self) -> String {
        let part = |part: Self| part.get("text").or(part).str();
        match part(self) {
            Some(text) => text.into_owned(),
            None => self.items().filter_map(part).collect::<Vec<_>>().join("\n"),
        }
    }

    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        str::from_utf8(self.raw()).ok()?.parse().ok()
    }

    /// An RFC 3339 time.
    pub fn time(self) -> Option<Timestamp> {
        jiff::fmt::temporal::DateTimeParser::new().parse_timestamp(self.undecoded()).ok()
    }

    /// A time in milliseconds since 1970.
    pub fn unix_millis(self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.number()?).ok()
    }
}

/// What `read` makes of the document in a small file, unless that is missing or broken.
pub fn of_file<T>(path: &Path, read: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    Tape::default().parse(files::read_text(path, Limit::SETTINGS).ok()?.as_bytes()).map(read)
}

/// What `read` makes of the document inside the string `value`, or of `value` itself if it is no string.
pub fn embedded<T>(value: Json<'_>, read: impl FnOnce(Json<'_>) -> T) -> T {
    match value.str() {
        Some(document) => read(Tape::default().parse(document.as_bytes()).unwrap_or_default()),
        None => read(value),
    }
}

/// [`Json::text`] of the document in `bytes`.
pub fn decode_text(bytes: &[u8]) -> String {
    Tape::default().parse(bytes).map(Json::text).unwrap_or_default()
}

/// The text of a string's content.
pub fn unescape(mut rest: &[u8]) -> Cow<'_, str> {
    let mut decoded = Vec::new();
    while let Some(escape) = memchr::memchr(b'\\', rest) {
        decoded.reserve(rest.len());
        decoded.extend_from_slice(&rest[..escape]);
        let (character, length) = escaped_character(&rest[escape..]);
        match u8::try_from(character) {
            Ok(ascii @ ..0x80) => decoded.push(ascii),
            _ => decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        rest = &rest[escape + length..];
    }
    if decoded.is_empty() {
        return str::from_utf8(rest).map_or_else(|_| String::from_utf8_lossy(rest), Cow::Borrowed);
    }
    decoded.extend_from_slice(rest);
    String::from_utf8(decoded).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()).into()
}

/// The character that the escape at the start of `bytes` stands for, and the escape's length.
fn escaped_character(bytes: &[u8]) -> (char, usize) {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    match bytes.get(1) {
        Some(b'n') => ('\n', 2),
        Some(b't') => ('\t', 2),
        Some(b'r') => ('\r', 2),
        Some(b'b') => ('\u{8}', 2),
        Some(b'f') => ('\u{c}', 2),
        Some(&plain @ (b'"' | b'\\' | b'/')) => (plain.into(), 2),
        _ => match unit(0).and_then(|first| char::decode_utf16([first].into_iter().chain(unit(6))).next()) {
            Some(Ok(character)) => (character, 6 * character.len_utf16()),
            Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
            None => ('\\', 1),
        },
    }
}

#[cfg(test)]
mod tests;
