//! What each agent provides so that its sessions can be found and read.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::Agent;
use crate::error::{Error, Result};
use crate::session::{Session, Stop};
use crate::settings::Environment;
use crate::text::prose;

pub trait Transcripts: Sync {
    /// The main sessions (no subagents) in `scope`, in any order. It lists names and times, and
    /// opens a file only where nothing else tells its project.
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located>;

    /// The session in the file at `path`, if `head`, its first bytes, are in this client's format.
    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located>;

    /// What this client's variables say about who is calling.
    fn caller(&self, env: &Environment) -> Caller;

    fn read(&self, env: &Environment, located: &Located) -> Result<Session>;

    /// The session's latest state, from its end alone: the cost does not grow with its size.
    fn tail(&self, located: &Located) -> Result<Tail>;

    /// [`Tail::context_tokens`] alone, which a hook asks for on every prompt and a reader may get with less work.
    fn context_tokens(&self, located: &Located) -> Result<Option<u64>> {
        Ok(self.tail(located)?.context_tokens)
    }

    /// How the session began, from its start alone.
    fn head(&self, located: &Located) -> Result<Head>;
}

#[derive(Debug, Clone, Copy)]
pub enum Scope<'a> {
    /// Sessions started in this folder or below it.
    Under(&'a Path),
    /// Sessions whose id starts with this.
    Id(&'a str),
}

impl Scope<'_> {
    /// Every id starts with nothing.
    pub const EVERYWHERE: Self = Self::Id("");
}

/// A session that was found and not yet read.
#[derive(Clone)]
pub struct Located {
    pub agent: &'static Agent,
    pub id: String,
    pub path: PathBuf,
    pub modified: Timestamp,
}

impl Located {
    /// The session `id` in the file at `path`, unless that is missing or empty.
    pub(super) fn in_file(agent: &'static Agent, id: &str, path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)?;
        let modified = metadata.modified().ok()?.try_into().ok()?;
        Some(Self { agent, id: id.to_owned(), path: path.to_owned(), modified })
    }

    /// The whole session. One without events is an error, never an empty handoff.
    pub fn read(&self, env: &Environment) -> Result<Session> {
        let session = self.agent.transcripts.read(env, self)?;
        if !session.events.is_empty() {
            return Ok(session);
        }
        let cause = match session.skipped_records {
            0 => "nothing has been said or done in it".to_owned(),
            skipped => {
                format!("{} could not be read, and the rest hold no conversation", prose::count(skipped, "record"))
            }
        };
        Err(Error::new(format!("the {} session in {} has no events: {cause}", self.agent.title, self.path.display()))
            .hint("`handoff sessions` lists the others"))
    }

    pub fn tail(&self) -> Result<Tail> {
        self.agent.transcripts.tail(self)
    }

    pub fn head(&self) -> Result<Head> {
        self.agent.transcripts.head(self)
    }
}

/// "Claude Code session 0034757b-…".
impl std::fmt::Display for Located {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} session {}", self.agent.title, self.id)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caller {
    NotThisClient,
    Session(String),
    /// This client is calling, but does not say from which session.
    Unnamed,
}

#[derive(Debug, Clone, Default)]
pub struct Head {
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
    pub headless: bool,
    pub first_request: Option<String>,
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
