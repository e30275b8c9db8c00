//! The index of a JSON text: where each of its values starts and ends.

use fearless_simd::Level;

use super::Json;
use super::quotes::{Block, Quotes};

const MAX_DEPTH: usize = 256;
/// Bounds the nodes at 48 MB, whatever a line holds.
const MAX_VALUES: usize = 3 << 20;
/// The room that a first try gets for each block that holds a quote.
const VALUES_PER_BLOCK: usize = 6;

#[derive(Debug, Clone, Copy, Default)]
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
    blocks: Vec<Block>,
}

/// An object or an array whose end is still to come. The default stands for the document around all.
#[derive(Debug, Clone, Copy, Default)]
struct Container {
    node: usize,
    closer: u8,
    keys: u32,
}

impl Container {
    /// The node of a container inside this one keeps it until that one ends, which saves a stack.
    #[inline(always)]
    fn saved_in_child(self, start: usize) -> Node {
        Node { start: start as u32, end: self.closer.into(), size: self.node as u32, keys: self.keys }
    }

    #[inline(always)]
    fn restored_from(child: Node) -> Self {
        Self { node: child.size as usize, closer: child.end as u8, keys: child.keys }
    }
}

impl Tape {
    /// The document in `bytes`, unless its structure is broken.
    #[inline(never)]
    pub fn parse<'a>(&'a mut self, bytes: &'a [u8]) -> Option<Json<'a>> {
        u32::try_from(bytes.len()).ok()?;
        let level = Level::new();
        let quotes = fearless_simd::dispatch!(level, simd => Quotes::of(simd, bytes, &mut self.blocks));
        let mut room = (quotes.blocks() + 1) * VALUES_PER_BLOCK;
        loop {
            // Growing the tape inside `index` would push that loop's state out of the registers.
            self.nodes.resize(room.clamp(self.nodes.len(), MAX_VALUES), Node::default());
            let (nodes, quotes) = (&mut self.nodes[..], quotes.clone());
            let (is_whole, count) = fearless_simd::dispatch!(level, _simd => {
                let mut count = 0;
                (index(bytes, quotes, nodes, &mut count).is_some(), count)
            });
            let may_lack_room = count + 2 > self.nodes.len() && self.nodes.len() < MAX_VALUES;
            if is_whole || !may_lack_room {
                return is_whole.then(|| Json { bytes, nodes: &self.nodes[..count] });
            }
            room = 2 * self.nodes.len();
        }
    }
}

/// Fills `count` of `nodes`. Each round takes one value with its key, and then ends the containers that end after it.
#[inline(always)]
fn index(bytes: &[u8], mut quotes: Quotes<'_>, nodes: &mut [Node], count: &mut usize) -> Option<()> {
    let node = |start: usize, end: usize, keys| Node { start: start as u32, end: end as u32, size: 1, keys };
    let (mut at, mut open, mut depth) = (0, Container::default(), 0);
    'round: loop {
        'value: {
            if open.closer == b'}' {
                reaches(bytes, &mut at, b'"').then_some(())?;
                // Most of a record is `"key":"string",` over and over, which stays in this loop.
                loop {
                    let end = quotes.after_string()?;
                    let [last, _, after @ ..] = *bytes.get(end - 2..)?.first_chunk::<4>()?;
                    let [name, value] = nodes.get_mut(*count..)?.first_chunk_mut()?;
                    *name = node(at, end, fingerprint(end - at - 2, last));
                    open.keys |= key_bit(name.keys);
                    if after != *b":\"" {
                        (at, *count) = (end, *count + 1);
                        break;
                    }
                    (at, *count) = (quotes.after_string()?, *count + 2);
                    *value = node(end + 1, at, 0);
                    if !bytes.get(at..)?.starts_with(b",\"") {
                        break 'value;
                    }
                    at += 1;
                }
                reaches(bytes, &mut at, b':').then_some(())?;
                at += 1;
            }
            let is_string = reaches(bytes, &mut at, b'"');
            let start = at;
            match *bytes.get(start)? {
                _ if is_string => at = quotes.after_string()?,
                opener @ (b'{' | b'[') if depth <= MAX_DEPTH => {
                    *nodes.get_mut(*count)? = open.saved_in_child(start);
                    open = Container { node: *count, closer: if opener == b'{' { b'}' } else { b']' }, keys: 0 };
                    (at, *count, depth) = (start + 1, *count + 1, depth + 1);
                    if reaches(bytes, &mut at, open.closer) {
                        break 'value;
                    }
                    continue 'round;
                }
                _ => at = scalar_end(bytes, start)?,
            }
            *nodes.get_mut(*count)? = node(start, at, 0);
            *count += 1;
        }
        while !reaches(bytes, &mut at, b',') {
            if depth == 0 {
                return (at == bytes.len()).then_some(());
            }
            (*bytes.get(at)? == open.closer).then_some(())?;
            (at, depth) = (at + 1, depth - 1);
            let own = nodes.get_mut(open.node)?;
            let ended = Node { start: own.start, end: at as u32, size: (*count - open.node) as u32, keys: open.keys };
            open = Container::restored_from(std::mem::replace(own, ended));
        }
        (depth > 0).then_some(())?;
        at += 1;
    }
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
