//! Reading a JSON Lines transcript: forwards, on several cores, or a little from either end.
//!
//! A line that is torn, too long or no JSON object costs that line alone, and is counted. A whole
//! record that a client wrote straight after a torn one is still read. The
//! file's length is fixed when it is opened, so a client that goes on writing changes nothing.

mod glued;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use super::json::{self, Json, Tape};
use crate::error::{Error, OrError, Result};
use crate::files::{self, Limit};
use crate::session::{Fetch, Text};
use crate::{platform, redact, text};

const MAX_LINE: usize = 64 << 20;
/// Small enough to stay in a core's cache between being read and being parsed.
const BLOCK: usize = 128 << 10;
/// The first read at either end of a file, which is usually the only one.
const FIRST_BLOCK: usize = 32 << 10;
/// How far [`JsonLines::read_start`] and [`JsonLines::read_back`] go at most.
const REACH: u64 = 16 << 20;
/// [`JsonLines::read_start`] goes past that for its first few records, however long they are.
const FEW_RECORDS: usize = 16;
/// The share of a file that one thread takes at a time.
const PART: u64 = 1 << 20;
const MAX_THREADS: usize = 8;
/// Handles stay open with their texts, and a session can have hundreds of shorter files.
const WORTH_A_HANDLE: u64 = 32 << 20;
/// A shorter text takes less room than the means to fetch it again.
const WORTH_FETCHING: u32 = 200;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const ZSTD_MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";

pub struct JsonLines {
    path: PathBuf,
    file: Arc<File>,
    length: u64,
}

/// Dynamic, so that the loops over a file are compiled once for all readers.
type Visit<'a> = &'a mut dyn FnMut(Record<'_>) -> ControlFlow<()>;

/// One line's object, and where it lies in its file.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub json: Json<'a>,
    pub offset: u64,
    origin: Origin<'a>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    File(&'a Arc<File>),
    Fetched(&'a Arc<Fetch>),
}

/// What `read` makes of a record that is no line of a file, unless it is broken. Its texts call `fetch` again.
pub fn fetched_record<T>(
    fetch: impl Fn() -> Result<Vec<u8>> + Send + Sync + 'static,
    read: impl FnOnce(Record<'_>) -> T,
) -> Result<Option<T>> {
    let ((bytes, fetch), mut tape) = (fetch_once(Box::new(fetch))?, Tape::default());
    Ok(tape.parse(&bytes).map(|json| read(Record { json, offset: 0, origin: Origin::Fetched(&fetch) })))
}

fn fetch_once(fetch: Box<dyn Fn() -> Result<Vec<u8>> + Send + Sync>) -> Result<(Vec<u8>, Arc<Fetch>)> {
    Ok((fetch()?, Arc::new(Fetch(Box::new(move || fetch().ok())))))
}

impl Record<'_> {
    /// [`Json::text`] of `value`, a part of this record, left in the file until it is needed.
    pub fn text(&self, value: Json<'_>) -> Text {
        self.text_with(value, json::decode_text)
    }

    /// `value`, a part of this record, as the JSON that it is.
    pub fn verbatim(&self, value: Json<'_>) -> Text {
        self.text_with(value, |bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// What `decode` will make of the bytes of `value`, a part of this record.
    pub fn text_with(&self, value: Json<'_>, decode: fn(&[u8]) -> String) -> Text {
        if matches!(value.raw(), b"" | b"null" | b"\"\"") {
            return Text::default();
        }
        let (offset, length) = (self.offset + value.position(), value.raw().len() as u32);
        match self.origin {
            Origin::File(file) => Text::InFile { file: Arc::clone(file), offset, length, decode },
            Origin::Fetched(_) if length < WORTH_FETCHING => decode(value.raw()).into(),
            Origin::Fetched(record) => {
                Text::Fetched { record: Arc::clone(record), offset: offset as u32, length, decode }
            }
        }
    }
}

impl JsonLines {
    /// Opens a transcript. One in zstd or UTF-16 is first unpacked into a nameless temporary file.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = files::open(path, Limit::TRANSCRIPT)?;
        let cannot_read = || format!("cannot read {}", path.display());
        if let Some(unpacked) = unpacked(&file).or_error(cannot_read)? {
            let copy = || {
                let mut plain = tempfile::tempfile()?;
                match io::copy(&mut unpacked.take(Limit::UNPACKED.bytes() + 1), &mut plain) {
                    Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
                    // An archive that was cut short reads as a prefix, like any other transcript.
                    _ => Ok(plain),
                }
            };
            file = copy().or_error(|| format!("cannot unpack {} into the temporary folder", path.display()))?;
            let length = file.metadata().or_error(cannot_read)?.len();
            let too_large =
                |error: Error| error.hint("save it as plain UTF-8 first, as `zstd -d` does: that may have 4 GB");
            Limit::UNPACKED.check(&path.display().to_string(), length).map_err(too_large)?;
        }
        let length = file.metadata().or_error(cannot_read)?.len();
        Ok(Self { path: path.into(), file: Arc::new(file), length })
    }

    /// The file as UTF-8, and its length.
    pub fn into_file(self) -> (Arc<File>, u64) {
        (self.file, self.length)
    }

    /// The same transcript, ending after `length` bytes.
    #[must_use]
    pub fn up_to(self, length: u64) -> Self {
        Self { length: self.length.min(length), ..self }
    }

    /// Folds each part of the file into a `T` of its own, on all cores, and counts the lines that were no records.
    /// The parts come back in order.
    pub fn read_parts<T: Default + Send>(&self, fold: impl Fn(&mut T, Record<'_>) + Sync) -> Result<(Vec<T>, usize)> {
        let threads = match self.length.div_ceil(PART) as usize {
            ..2 => 1,
            parts => std::thread::available_parallelism().map_or(1, usize::from).min(parts).min(MAX_THREADS),
        };
        if threads > 1 {
            platform::reuse_large_blocks();
        }
        let fold = &fold;
        let parts = platform::share(threads, (0..self.length).step_by(PART as usize), || {
            let (lines, mut buffer, mut tape) = (self.for_one_thread(), vec![0; BLOCK], Tape::default());
            move |start| {
                let mut part = T::default();
                let range = start..self.length.min(start + PART);
                let skipped = lines.scan(range, &mut buffer, &mut tape, &mut |record| {
                    fold(&mut part, record);
                    ControlFlow::Continue(())
                });
                (part, skipped)
            }
        });
        if threads > 1 {
            prepare_tables();
        }
        let (mut folded, mut skipped) = (Vec::with_capacity(parts.len()), 0);
        for (part, skipped_there) in parts {
            skipped += skipped_there?;
            folded.push(part);
        }
        Ok((folded, skipped))
    }

    /// Each text counts a reference to its file, and cores that shared one count would wait for each other.
    fn for_one_thread(&self) -> Self {
        let reopened = (self.length >= WORTH_A_HANDLE).then(|| self.file.try_clone().ok()).flatten();
        Self { path: self.path.clone(), file: reopened.map_or_else(|| Arc::clone(&self.file), Arc::new), ..*self }
    }

    /// Visits the first records until `visit` breaks, within 16 MB of the start.
    pub fn read_start(&self, mut visit: impl FnMut(Record<'_>) -> ControlFlow<()>) -> Result<()> {
        let mut visited = 0;
        let mut visit_near = |record: Record<'_>| {
            visited += 1;
            if record.offset >= REACH && visited > FEW_RECORDS { ControlFlow::Break(()) } else { visit(record) }
        };
        let range = 0..self.length.min(REACH + MAX_LINE as u64);
        self.scan(range, &mut vec![0; FIRST_BLOCK], &mut Tape::default(), &mut visit_near).map(drop)
    }

    /// The first thing that `find` makes of a record near the start.
    pub fn find_near_start<T>(&self, mut find: impl FnMut(Record<'_>) -> Option<T>) -> Result<Option<T>> {
        let mut found = None;
        self.read_start(|record| {
            found = find(record);
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    /// Visits the last records, newest first, until `visit` breaks, within 16 MB of the end.
    pub fn read_back(&self, mut visit: impl FnMut(Record<'_>) -> ControlFlow<()>) -> Result<()> {
        self.scan_back(&mut visit)
    }

    fn scan_back(&self, visit: Visit<'_>) -> Result<()> {
        let floor = self.length.saturating_sub(REACH);
        let (mut buffer, mut tape) = (Vec::new(), Tape::default());
        let (mut end, mut size) = (self.length, FIRST_BLOCK as u64);
        while end > floor {
            let start = end.saturating_sub(size).max(floor);
            buffer.resize((end - start) as usize, 0);
            if self.fill(&mut buffer, start)? < buffer.len() {
                break;
            }
            let mut line_end = buffer.len();
            let line_starts = memchr::memrchr_iter(b'\n', &buffer).map(|newline| newline + 1);
            for line_start in line_starts.chain((start == 0).then_some(0)) {
                let (line, offset) = (&buffer[line_start..line_end], start + line_start as u64);
                let flow = match self.record(line, offset, &mut tape) {
                    Some(record) => visit(record),
                    None => self.visit_glued(line, offset, glued::records(line).into_iter().rev(), visit),
                };
                if flow.is_break() {
                    return Ok(());
                }
                line_end = line_start.saturating_sub(1);
            }
            if start == floor {
                break;
            }
            if line_end == buffer.len() || size < BLOCK as u64 {
                size *= 2;
            }
            end = start + line_end as u64;
        }
        Ok(())
    }

    /// Visits the lines that start in `range`.
    fn scan(&self, range: Range<u64>, buffer: &mut Vec<u8>, tape: &mut Tape, visit: Visit<'_>) -> Result<usize> {
        let mut skipped = 0;
        // Starting a byte early tells whether a line starts exactly at the range's start.
        let mut offset = range.start.saturating_sub(1);
        let mut discarding = range.start > 0;
        let mut kept = 0;
        while offset < range.end {
            // Of what lies past the range, only the end of its last line is needed.
            let needed = range.end.saturating_sub(offset + kept as u64).min(BLOCK as u64) as usize + FIRST_BLOCK / 4;
            let room = buffer.len().min(kept + needed.max(kept).min(BLOCK));
            let filled = kept + self.fill(&mut buffer[kept..room], offset + kept as u64)?;
            let at_end = filled < room;
            let mut start = 0;
            let newlines = memchr::memchr_iter(b'\n', &buffer[kept..filled]).map(|newline| kept + newline);
            for end in newlines.chain(at_end.then_some(filled)) {
                let (line, line_offset) = (&buffer[start..end], offset + start as u64);
                if line_offset >= range.end {
                    return Ok(skipped);
                }
                if !std::mem::take(&mut discarding) {
                    match self.record(line, line_offset, tape) {
                        Some(record) if visit(record).is_break() => return Ok(skipped),
                        Some(_) => {}
                        None => {
                            let whole = glued::records(line);
                            let torn = &line[..whole.first().map_or(line.len(), |first| first.start)];
                            skipped += usize::from(!torn.trim_ascii().is_empty());
                            if self.visit_glued(line, line_offset, whole.into_iter(), visit).is_break() {
                                return Ok(skipped);
                            }
                        }
                    }
                }
                start = end + 1;
            }
            if at_end {
                break;
            }
            if !discarding && filled - start > MAX_LINE {
                (discarding, skipped) = (true, skipped + 1);
            }
            if discarding {
                start = filled;
            }
            if start > 0 {
                buffer.copy_within(start..filled, 0);
            }
            (offset, kept) = (offset + start as u64, filled - start);
            if buffer.len() - kept < FIRST_BLOCK / 2 {
                buffer.resize(kept + BLOCK, 0);
            }
        }
        Ok(skipped)
    }

    /// Visits the records at `places` in `line`, which starts at `offset`.
    fn visit_glued(
        &self,
        line: &[u8],
        offset: u64,
        mut places: impl Iterator<Item = Range<usize>>,
        visit: Visit<'_>,
    ) -> ControlFlow<()> {
        let mut tape = Tape::default();
        places.try_for_each(|place| {
            let start = offset + place.start as u64;
            self.record(&line[place], start, &mut tape).map_or(ControlFlow::Continue(()), &mut *visit)
        })
    }

    fn record<'a>(&'a self, line: &'a [u8], offset: u64, tape: &'a mut Tape) -> Option<Record<'a>> {
        let content = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        let json = tape.parse(content).filter(|json| json.is_object())?;
        Some(Record { json, offset: offset + (line.len() - content.len()) as u64, origin: Origin::File(&self.file) })
    }

    /// Fills `buffer` from `offset`, short only at the transcript's end.
    fn fill(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let wanted = self.length.saturating_sub(offset).min(buffer.len() as u64) as usize;
        let mut filled = 0;
        while filled < wanted {
            match platform::read_at(&self.file, &mut buffer[filled..wanted], offset + filled as u64) {
                Ok(0) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => filled += read.or_error(|| format!("cannot read {}", self.path.display()))?,
            }
        }
        Ok(filled)
    }
}

/// A reader joins its parts on one core. Another builds meanwhile what nearly every use of a session goes on to need.
fn prepare_tables() {
    static BEGUN: Once = Once::new();
    BEGUN.call_once(|| {
        platform::in_background(|| {
            text::prepare();
            redact::prepare();
        });
    });
}

/// At most `count` bytes from the start of a transcript, unpacked and without a byte order mark.
pub fn first_bytes(path: &Path, count: u64) -> Result<Vec<u8>> {
    let file = files::open(path, Limit::TRANSCRIPT)?;
    let mut bytes = Vec::with_capacity(count as usize);
    let read = unpacked(&file)
        .and_then(|unpacked| unpacked.unwrap_or_else(|| Box::new(file)).take(count).read_to_end(&mut bytes));
    if bytes.is_empty() {
        read.or_error(|| format!("cannot read {}", path.display()))?;
    }
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    Ok(bytes)
}

/// Whether `test` holds for one of the whole records in `head`, the first bytes of a file.
pub fn any_record(head: &[u8], mut test: impl FnMut(Json<'_>) -> bool) -> bool {
    let mut tape = Tape::default();
    head.split(|&byte| byte == b'\n').any(|line| tape.parse(line).is_some_and(&mut test))
}

/// What `read` makes of the record on the first line of `head`.
pub fn first_record<T>(head: &[u8], read: impl FnOnce(Json<'_>) -> Option<T>) -> Option<T> {
    read(Tape::default().parse(head.split(|&byte| byte == b'\n').next()?)?)
}

/// The content of `file` as UTF-8, if it is stored as something else.
fn unpacked(mut file: &File) -> io::Result<Option<Box<dyn Read>>> {
    let mut magic = [0; 4];
    platform::read_at(file, &mut magic, 0)?;
    // Reading at an offset moves the cursor on Windows.
    file.rewind()?;
    if magic == ZSTD_MAGIC {
        return Ok(Some(Box::new(zstd::Decoder::new(file.try_clone()?)?)));
    }
    if matches!(magic, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        return Ok(Some(Box::new(encoding_rs_io::DecodeReaderBytes::new(file.try_clone()?))));
    }
    Ok(None)
}

#[cfg(test)]
mod tests;
