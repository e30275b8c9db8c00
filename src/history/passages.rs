//! The searchable text of a session, redacted and in pieces small enough to show.

use std::collections::HashSet;
use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};

use crate::document::marks;
use crate::redact::{self, Redactor};
use crate::session::our_calls::calls_reader;
use crate::session::{Command, EventKind, Relay, Session, ToolRole, recorded_path};

/// Words count as standing together within this many bytes.
const PASSAGE_BYTES: usize = 700;
/// The most that is taken of a message, of a report or a paste, and of a command line or a failure's output.
const MESSAGE_BYTES: usize = 24_000;
const REPORT_BYTES: usize = 4_000;
const COMMAND_BYTES: usize = 600;
const MOST_ERROR_LINES: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    Title,
    Person,
    Agent,
    Paste,
    Subagent,
    Command,
    File,
    Output,
}

impl Speaker {
    pub const ALL: [Self; 8] =
        [Self::Title, Self::Person, Self::Agent, Self::Paste, Self::Subagent, Self::Command, Self::File, Self::Output];

    pub fn label(self) -> &'static str {
        ["title", "person", "agent", "pasted", "subagent", "command", "file", "output"][self as usize]
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Passage {
    /// The index of its event.
    pub event: usize,
    pub speaker: Speaker,
    pub text: String,
}

struct Gathering<'a> {
    redactor: &'a Redactor,
    passages: Vec<Passage>,
    event: usize,
    /// The hashes of the texts so far. A command that ran fifty times stands once.
    seen: HashSet<u64>,
}

/// With `is_whole`, no message is cut.
pub fn of(session: &Session, title: &str, redactor: &Redactor, is_whole: bool) -> Vec<Passage> {
    let message_bytes = if is_whole { usize::MAX } else { MESSAGE_BYTES };
    let folder = session.cwd.as_deref().unwrap_or("".as_ref()).to_string_lossy();
    let mut all = Gathering { redactor, passages: Vec::new(), event: 0, seen: HashSet::new() };
    all.passages.push(Passage { event: 0, speaker: Speaker::Title, text: title.into() });
    for (index, event) in session.events.iter().enumerate() {
        all.event = index;
        match &event.kind {
            EventKind::Said { text, .. } if !marks::is_pickup(text) => all.add(Speaker::Person, text, message_bytes),
            EventKind::Relayed { text, origin: Relay::Paste } => all.add(Speaker::Paste, &text.load(), REPORT_BYTES),
            EventKind::Reply(text) | EventKind::Plan(text) => all.add(Speaker::Agent, &text.load(), message_bytes),
            // Our own output only repeats other sessions.
            EventKind::Command(command) if !calls_reader(&command.line) => {
                all.add(Speaker::Command, &command.line, COMMAND_BYTES);
                all.add_errors(command);
            }
            EventKind::Edit { path, .. } | EventKind::Read { path, .. } => {
                all.add(Speaker::File, recorded_path::within(&folder, path).unwrap_or(path), COMMAND_BYTES);
            }
            EventKind::Tool(call) if call.failed => all.add(Speaker::Output, &call.output.load(), COMMAND_BYTES),
            EventKind::Tool(call) if matches!(call.role, ToolRole::Subagent { .. }) => {
                all.add(Speaker::Subagent, &call.output.load(), REPORT_BYTES);
            }
            _ => {}
        }
    }
    all.passages
}

impl Gathering<'_> {
    /// The first `most` bytes of `text`.
    fn add(&mut self, speaker: Speaker, text: &str, most: usize) {
        if let Some(clean) = self.clean_if_new(redact::with_margin(text, most)) {
            self.push(speaker, &clean[..clean.floor_char_boundary(most)]);
        }
    }

    /// The lines that name an error, since a pipe often hides the exit code; and the end of what a failure printed.
    fn add_errors(&mut self, command: &Command) {
        let output = command.output.load();
        error_lines(&output).take(MOST_ERROR_LINES).for_each(|line| self.add(Speaker::Output, line, COMMAND_BYTES / 2));
        let end = &output[output.ceil_char_boundary(output.len().saturating_sub(COMMAND_BYTES + redact::MARGIN))..];
        if command.exit.is_failure()
            && let Some(clean) = self.clean_if_new(end)
        {
            self.push(Speaker::Output, &clean[clean.ceil_char_boundary(clean.len().saturating_sub(COMMAND_BYTES))..]);
        }
    }

    fn clean_if_new(&mut self, text: &str) -> Option<String> {
        self.seen.insert(foldhash::fast::FixedState::default().hash_one(text)).then(|| self.redactor.clean(text))
    }

    /// In pieces that end with a line, or else with a word. Joined, they give the text back.
    fn push(&mut self, speaker: Speaker, text: &str) {
        let mut rest = text.trim();
        while !rest.is_empty() {
            let most = &rest[..rest.floor_char_boundary(PASSAGE_BYTES)];
            let after = |mark| most.rfind(mark).filter(|&at| at > PASSAGE_BYTES / 3 && most.len() < rest.len());
            let (piece, later) = rest.split_at(after('\n').or_else(|| after(' ')).map_or(most.len(), |at| at + 1));
            self.passages.push(Passage { event: self.event, speaker, text: piece.into() });
            rest = later;
        }
    }
}

/// Programs report in English, whatever the person speaks.
fn error_lines(output: &str) -> impl Iterator<Item = &str> {
    static SIGNS: std::sync::LazyLock<aho_corasick::AhoCorasick> = std::sync::LazyLock::new(|| {
        let signs =
            ["error:", "Error:", "error[", "error TS", "ERROR", "FAIL", "panic", "fatal:", "Exception", "failed"];
        aho_corasick::AhoCorasick::new(signs).expect("a few short words")
    });
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = done + SIGNS.find(&output[done..])?.start();
        let start = output[..at].rfind('\n').map_or(0, |newline| newline + 1);
        done = output[at..].find('\n').map_or(output.len(), |newline| at + newline);
        Some(&output[start..done])
    })
}
