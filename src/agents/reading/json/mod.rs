//! JSON that is indexed in one pass and decoded only where a reader looks.
//!
//! A [`Tape`] records where each value of a document starts and ends; a [`Json`] is one of those
//! values. Strings are passed over 64 bytes at a time, and nothing is allocated once the tape
//! has grown, which makes this several times faster than serde_json on transcripts. A missing key
//! or a value of another type reads as null, so a field whose shape a client changes costs that
//! field, not its record.

mod quotes;
mod tape;

use std::borrow::Cow;
use std::path::Path;

use jiff::Timestamp;

pub use self::tape::Tape;
use self::tape::{Node, fingerprint, key_bit};
use crate::files::{self, Limit};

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
        let wanted = fingerprint_of(key);
        match self.nodes {
            [object, _, ..] if object.keys & key_bit(wanted) != 0 => self.search(key, wanted),
            _ => Self::default(),
        }
    }

    #[inline(never)]
    fn search(self, key: &str, fingerprint: u32) -> Self {
        let (nodes, mut index) = (self.nodes, 1);
        while let Some([name, value, ..]) = nodes.get(index..) {
            let next = index + 1 + value.size as usize;
            if name.keys == fingerprint && self.is_key(name, key) {
                return Self { bytes: self.bytes, nodes: &nodes[index + 1..next] };
            }
            index = next;
        }
        Self::default()
    }

    /// [`Self::get`] of each of `keys`, in one pass.
    #[inline(always)]
    pub fn get_each<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut found = [Self::default(); N];
        let (nodes, mut index) = (if self.is_object() { self.nodes } else { &[] }, 1);
        let wanted = keys.iter().fold(0, |bits, key| bits | key_bit(fingerprint_of(key)));
        while let Some([name, value, ..]) = nodes.get(index..) {
            let next = index + 1 + value.size as usize;
            if wanted & key_bit(name.keys) != 0 {
                for (key, found) in keys.iter().zip(&mut found) {
                    if name.keys == fingerprint_of(key) && found.nodes.is_empty() && self.is_key(name, key) {
                        *found = Self { bytes: self.bytes, nodes: &nodes[index + 1..next] };
                    }
                }
            }
            index = next;
        }
        found
    }

    #[inline(always)]
    fn is_key(self, name: &Node, key: &str) -> bool {
        self.bytes[name.start as usize + 1..name.end as usize - 1] == *key.as_bytes()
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

    /// Whether it is the string `name`. This is cheaper than comparing its [`Self::tag`].
    #[inline]
    pub fn is(self, name: &str) -> bool {
        self.undecoded() == name.as_bytes()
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

    /// As [`Self::number`], and cheaper.
    #[inline]
    pub fn count(self) -> Option<u32> {
        let digits = self.raw();
        let add = |count: u64, &digit: &u8| digit.is_ascii_digit().then(|| count * 10 + u64::from(digit - b'0'));
        (1..=10).contains(&digits.len()).then(|| digits.iter().try_fold(0, add)?.try_into().ok())?
    }

    /// The sum of an object's numbers under `keys`.
    pub fn total(self, keys: &[&str]) -> u64 {
        keys.iter().filter_map(|key| self.get(key).number()).fold(0, u64::saturating_add)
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

#[inline(always)]
fn fingerprint_of(key: &str) -> u32 {
    fingerprint(key.len(), key.bytes().last().unwrap_or(b'"'))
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
