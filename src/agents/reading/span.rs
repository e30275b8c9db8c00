//! A JSON document of any size, taken apart one level at a time without being loaded.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use super::lines::{self, JsonLines, Record};
use crate::error::{Error, Result};
use crate::files::Limit;
use crate::platform;

const BLOCK: u64 = 128 << 10;
const LONGEST_KEY: usize = 256;

/// A stretch of a file: a line, or one JSON value with the space around it.
#[derive(Clone)]
pub struct Span {
    file: Arc<File>,
    start: u64,
    end: u64,
}

pub enum Members {
    /// The keys are as recorded, with any escapes.
    Object(Vec<(String, Span)>),
    Array(Vec<Span>),
}

impl Span {
    pub fn of_file(path: &Path) -> Result<Self> {
        let (file, end) = JsonLines::open(path)?.into_file();
        Ok(Self { file, start: 0, end })
    }

    /// The lines that are not empty.
    pub fn lines(&self) -> Vec<Self> {
        let (mut lines, mut start) = (Vec::new(), self.start);
        self.each_block(|offset, block| {
            for end in memchr::memchr_iter(b'\n', block).map(|newline| offset + newline as u64) {
                lines.push(self.part(start, end));
                start = end + 1;
            }
        });
        lines.push(self.part(start, self.end));
        lines.retain(|line| line.end > line.start + 1);
        lines
    }

    /// What this object or array holds. `None` for another value, or one that is cut short.
    pub fn members(&self) -> Option<Members> {
        let mut splitter = Splitter::default();
        self.each_block(|offset, block| splitter.feed(offset, block));
        let members = splitter.members.into_iter().map(|(key, start, end)| (key, self.part(start, end)));
        match splitter.opener.filter(|_| splitter.depth == 0)? {
            b'{' => Some(Members::Object(members.collect())),
            _ => Some(Members::Array(members.map(|(_, item)| item).collect())),
        }
    }

    /// This array's items.
    pub fn items(&self) -> Option<Vec<Self>> {
        if let Members::Array(items) = self.members()? { Some(items) } else { None }
    }

    /// What `read` makes of this value, unless it is broken or too large to load.
    pub fn read<T>(&self, read: impl FnOnce(Record<'_>) -> T) -> Option<T> {
        let span = self.clone();
        lines::fetched_record(move || span.bytes(), read).ok()?
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        Limit::MARKDOWN.check("a record", self.end - self.start)?;
        let mut bytes = Vec::with_capacity((self.end - self.start) as usize);
        self.each_block(|_, block| bytes.extend_from_slice(block));
        if bytes.len() as u64 == self.end - self.start { Ok(bytes) } else { Err(Error::new("the file was cut short")) }
    }

    fn part(&self, start: u64, end: u64) -> Self {
        Self { file: Arc::clone(&self.file), start, end }
    }

    /// Stops early if the file has become shorter, which leaves its value cut short.
    fn each_block(&self, mut visit: impl FnMut(u64, &[u8])) {
        let mut buffer = vec![0; (self.end - self.start).min(BLOCK) as usize];
        let mut offset = self.start;
        while offset < self.end {
            let wanted = (self.end - offset).min(BLOCK) as usize;
            let Ok(count @ 1..) = platform::read_at(&self.file, &mut buffer[..wanted], offset) else { return };
            visit(offset, &buffer[..count]);
            offset += count as u64;
        }
    }
}

/// Finds the commas and colons of the outermost container, in blocks that may end anywhere.
#[derive(Default)]
struct Splitter {
    opener: Option<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
    awaits_key: bool,
    key: Vec<u8>,
    value_start: u64,
    has_value: bool,
    is_done: bool,
    members: Vec<(String, u64, u64)>,
}

impl Splitter {
    fn feed(&mut self, offset: u64, block: &[u8]) {
        let mut at = 0;
        while at < block.len() && !self.is_done {
            if self.in_string {
                at += self.pass_string(&block[at..]);
            } else {
                self.structure(block[at], offset + at as u64);
                at += 1;
            }
        }
    }

    /// Gives how much of `rest` it has passed.
    fn pass_string(&mut self, rest: &[u8]) -> usize {
        if std::mem::take(&mut self.escaped) {
            return 1;
        }
        let stop = memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len());
        if self.awaits_key && self.key.len() < LONGEST_KEY {
            self.key.extend_from_slice(&rest[..stop]);
        }
        match rest.get(stop) {
            Some(b'"') => self.in_string = false,
            Some(_) => self.escaped = true,
            None => {}
        }
        stop + 1
    }

    fn structure(&mut self, byte: u8, offset: u64) {
        match (byte, self.depth) {
            (b'{' | b'[', 0) => {
                (self.opener, self.depth) = (Some(byte), 1);
                self.begin_member(offset + 1);
            }
            // Space, or a byte order mark.
            (..=b' ' | 0x80.., _) => {}
            (_, 0) => self.is_done = true,
            (b':', 1) => (self.awaits_key, self.value_start) = (false, offset + 1),
            (b',' | b'}' | b']', 1) => {
                if self.has_value {
                    self.members.push((String::from_utf8_lossy(&self.key).into_owned(), self.value_start, offset));
                }
                self.begin_member(offset + 1);
                if byte != b',' {
                    (self.depth, self.is_done) = (0, true);
                }
            }
            (b'}' | b']', _) => self.depth -= 1,
            _ => {
                self.depth += usize::from(matches!(byte, b'{' | b'['));
                (self.in_string, self.has_value) = (byte == b'"', true);
            }
        }
    }

    fn begin_member(&mut self, start: u64) {
        self.key.clear();
        (self.awaits_key, self.value_start, self.has_value) = (self.opener == Some(b'{'), start, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(document: &str, block: usize) -> Option<Vec<(String, &str)>> {
        let mut splitter = Splitter::default();
        for (index, bytes) in document.as_bytes().chunks(block).enumerate() {
            splitter.feed((index * block) as u64, bytes);
        }
        let text = |(key, start, end): (String, u64, u64)| (key, document[start as usize..end as usize].trim());
        (splitter.depth == 0).then(|| splitter.members.into_iter().map(text).collect())
    }

    #[test]
    fn a_block_may_end_anywhere() {
        let document = r#" {"a": "x\\", "bé" : [1, {"c": "]\",:"}], "d": {}} "#;
        let expected = [("a", r#""x\\""#), ("bé", r#"[1, {"c": "]\",:"}]"#), ("d", "{}")];
        for block in 1..document.len() {
            assert_eq!(split(document, block).unwrap(), expected.map(|(key, value)| (key.to_owned(), value)));
        }
        assert_eq!(split("[ ]", 2), Some(vec![]));
        assert_eq!(split(&document[..30], 4), None);
    }
}
