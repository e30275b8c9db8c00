//! One model of a session, whichever client recorded it.
//!
//! A [`Session`] is the live branch of a transcript as a list of [`Event`]s. Bulky text stays in
//! the file until someone asks for it (see [`Text`]), so a session costs little more than its count
//! of events. Nothing here is redacted.

mod event;
pub mod event_text;
pub mod our_calls;
pub mod recorded_path;
mod text;
mod zone;

use std::path::PathBuf;

use jiff::Timestamp;

pub use event::*;
pub use text::{Fetch, Text};
pub use zone::Zone;

#[derive(Debug, Clone, Default)]
pub struct Session {
    /// The agent's name on the command line, such as `claude`.
    pub agent: &'static str,
    pub id: String,
    /// The folder that the client was started in. It may be gone, or on another machine.
    pub cwd: Option<PathBuf>,
    /// The worktree or folder that the session moved into and ended in, when that is not `cwd`.
    pub workdir: Option<PathBuf>,
    /// The client's name for it: one that the person gave, else one that a model made up.
    pub title: Option<String>,
    /// The address of the last pull request that the client linked to it.
    pub pull_request: Option<String>,
    /// Whether it was still in plan mode at the end.
    pub plan_mode: bool,
    /// Whether the client marked the last reply as words on the way to another step.
    pub ends_mid_turn: bool,
    /// The file in which the client keeps the plan, as recorded.
    pub plan_file: Option<String>,
    /// The last branch that the client recorded.
    pub branch: Option<String>,
    /// The commit that the session started on.
    pub commit: Option<String>,
    /// Whether a script started it, rather than a person at a terminal.
    pub headless: bool,
    /// In order, with each subagent's events where it was called.
    pub events: Vec<Event>,
    /// The agent's todo list as it last stood.
    pub todos: Vec<Todo>,
    /// About where that list last changed.
    pub todos_changed: Option<EventNumber>,
    /// The main thread's context size after each reply.
    pub context_history: Vec<ContextSample>,
    /// The main thread's last prompt plus reply. After a compaction: an estimate, or unknown.
    pub context_tokens: Option<u64>,
    /// Records that were torn, too long or not understood.
    pub skipped_records: usize,
    /// Why this reading may lack something that matters, as sentences for whoever picks it up.
    pub caveats: Vec<String>,
}

impl Session {
    pub fn last_time(&self) -> Option<Timestamp> {
        self.events.iter().filter_map(|event| event.time).max()
    }

    /// Each event with the number that pointers such as `[e8]` use.
    pub fn numbered(&self) -> impl DoubleEndedIterator<Item = (EventNumber, &Event)> {
        self.events.iter().enumerate().map(|(index, event)| (EventNumber::at(index), event))
    }

    pub fn commands(&self) -> impl DoubleEndedIterator<Item = (EventNumber, &Command)> {
        self.numbered().filter_map(|(number, event)| match &event.kind {
            EventKind::Command(command) => Some((number, &**command)),
            _ => None,
        })
    }

    pub fn event(&self, number: EventNumber) -> Option<&Event> {
        self.events.get(number.index())
    }
}

/// An event's place in its session, counted from 1 and written `e8`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventNumber(usize);

impl EventNumber {
    pub fn at(index: usize) -> Self {
        Self(index + 1)
    }

    pub fn index(self) -> usize {
        self.0 - 1
    }

    pub fn parse(pointer: &str) -> Option<Self> {
        let digits = pointer.strip_prefix('e').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        digits.parse().ok().filter(|&number| number > 0).map(Self)
    }
}

impl std::fmt::Display for EventNumber {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "e{}", self.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Todo {
    pub text: String,
    pub done: bool,
    pub in_progress: bool,
    /// The longer description, where the client keeps one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ContextSample {
    /// How many of the session's events came before it.
    pub events_before: usize,
    pub tokens: u64,
}
