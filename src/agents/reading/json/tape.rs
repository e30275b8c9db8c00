//! The index of a JSON text: where each of its values starts and ends.

use fearless_simd::Level;

use super::Json;
use super::quotes::Quotes;

const MAX_DEPTH: usize = 256;
/// Bounds the tape's memory at 48 MB, whatever a line holds.
const MAX_VALUES: usize = 3 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub start: u32,
    pub end: u32,
    /// This node and those inside it, which follow it on the tape. An object's keys count.
    pub size: u32,
    /// A key's [`fingerprint`]. An object has the [`key_bit`] of each of those, which rules out most keys that it lacks.
    pub keys: u32,
}

/// Reusable room for the index of one document.
#[derive(Debug, Default)]
pub struct Tape {
    nodes: Vec<Node>,
    quotes: Vec<u64>,
    around: Vec<Container>,
}

/// An object or an array whose end is still to come. The default stands for the document around all.
#[derive(Debug, Clone, Copy, Default)]
struct Container {
    node: usize,
    closer: Option<u8>,
    keys: u32,
}

impl Tape {
    /// The document in `bytes`, unless its structure is broken.
    #[inline(never)]
    pub fn parse<'a>(&'a mut self, bytes: &'a [u8]) -> Option<Json<'a>> {
        u32::try_from(bytes.len()).ok()?;
        self.nodes.clear();
        self.around.clear();
        let is_whole = fearless_simd::dispatch!(Level::new(), simd => {
            // As a local, its length stays in a register.
            let mut nodes = std::mem::take(&mut self.nodes);
            let indexed = index(bytes, Quotes::of(simd, bytes, &mut self.quotes), &mut nodes, &mut self.around);
            self.nodes = nodes;
            indexed.is_some()
        });
        is_whole.then_some(Json { bytes, nodes: &self.nodes })
    }
}

/// Each round takes one value with its key, and then ends the containers that end after it.
#[inline(always)]
fn index(bytes: &[u8], mut quotes: Quotes<'_>, nodes: &mut Vec<Node>, around: &mut Vec<Container>) -> Option<()> {
    let node = |start: usize, end: usize, keys| Node { start: start as u32, end: end as u32, size: 1, keys };
    let (mut at, mut open) = (0, Container::default());
    while nodes.len() < MAX_VALUES {
        if open.closer == Some(b'}') {
            reaches(bytes, &mut at, b'"').then_some(())?;
            let end = quotes.after_string()?;
            let key = fingerprint(end - at - 2, bytes[end - 2]);
            nodes.push(node(at, end, key));
            (at, open.keys) = (end, open.keys | key_bit(key));
            reaches(bytes, &mut at, b':').then_some(())?;
            at += 1;
        }
        let is_string = reaches(bytes, &mut at, b'"');
        let start = at;
        match bytes.get(start)? {
            _ if is_string => at = quotes.after_string()?,
            opener @ (b'{' | b'[') if around.len() <= MAX_DEPTH => {
                let closer = if *opener == b'{' { b'}' } else { b']' };
                around.push(open);
                (at, open) = (start + 1, Container { node: nodes.len(), closer: Some(closer), keys: 0 });
                if !reaches(bytes, &mut at, closer) {
                    nodes.push(node(start, 0, 0));
                    continue;
                }
            }
            _ => at = scalar_end(bytes, start)?,
        }
        nodes.push(node(start, at, 0));
        while !reaches(bytes, &mut at, b',') {
            let Some(closer) = open.closer else { return (at == bytes.len()).then_some(()) };
            (*bytes.get(at)? == closer).then_some(())?;
            at += 1;
            let size = (nodes.len() - open.node) as u32;
            nodes[open.node] = Node { end: at as u32, size, keys: open.keys, ..nodes[open.node] };
            open = around.pop()?;
        }
        open.closer?;
        at += 1;
    }
    None
}

/// Of a key with this length and last byte. That of the empty key is its opening quote.
#[inline(always)]
pub fn fingerprint(length: usize, last: u8) -> u32 {
    ((length as u32) << 8 | u32::from(last)).wrapping_mul(0x9E37_79B1)
}

#[inline(always)]
pub fn key_bit(fingerprint: u32) -> u32 {
    1 << (fingerprint >> 27)
}

/// Moves `at` past any space, and tells whether `wanted` stands there.
#[inline(always)]
fn reaches(bytes: &[u8], at: &mut usize, wanted: u8) -> bool {
    loop {
        match bytes.get(*at) {
            Some(&byte) if byte == wanted => return true,
            Some(..=b' ') => *at += 1,
            _ => return false,
        }
    }
}

#[inline(always)]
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
