//! What the two ends of a session say: how it began, and the state that it is in.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::session::{EventKind, Occasion, Session, Stop};

#[derive(Debug, Clone, Default)]
pub struct Head {
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
    pub headless: bool,
    pub first_request: Option<String>,
}

impl Head {
    pub(super) fn of(session: Session) -> Self {
        let first_request = session.events.into_iter().find_map(|event| match event.kind {
            EventKind::Said { text, occasion: Occasion::Prompt } => Some(text),
            _ => None,
        });
        Self { cwd: session.cwd, branch: session.branch, headless: session.headless, first_request }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Tail {
    pub last_time: Option<Timestamp>,
    pub branch: Option<String>,
    /// As [`Session::context_tokens`].
    pub context_tokens: Option<u64>,
    pub context_window: Option<u64>,
    /// The context size at the end of the last few turns since a compaction, oldest first.
    pub turn_sizes: Vec<u64>,
    pub usage: Option<UsageWindow>,
    pub ending: Ending,
    /// The shell lines of the last few calls, oldest first, so that a command can find the session that runs it.
    pub recent_commands: Vec<String>,
    /// Why the session may be misread, as a sentence for a listing.
    pub notice: Option<String>,
}

impl Tail {
    /// By how many tokens the context grew in an average recent turn.
    pub fn growth_per_turn(&self) -> Option<u64> {
        let [first, .., last] = self.turn_sizes[..] else { return None };
        Some(last.checked_sub(first)? / (self.turn_sizes.len() as u64 - 1))
    }
}

/// How much of a vendor's usage limit is spent.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct UsageWindow {
    pub used_percent: f64,
    pub resets_at: Option<Timestamp>,
}

impl UsageWindow {
    /// Of several windows, given as a share and a Unix time, the one that is nearest its limit.
    pub(super) fn fullest(windows: impl IntoIterator<Item = (Option<f64>, Option<i64>)>) -> Option<Self> {
        let window = |(used, resets_at): (Option<f64>, Option<i64>)| {
            Some(Self { used_percent: used?, resets_at: resets_at.and_then(|time| Timestamp::from_second(time).ok()) })
        };
        windows.into_iter().filter_map(window).max_by(|a, b| a.used_percent.total_cmp(&b.used_percent))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Ending {
    /// The agent answered and waits for the person.
    Answered,
    /// In the middle of a turn: at work, or killed.
    #[default]
    MidTurn,
    Compacted,
    Stopped(Stop),
}
