//! An agent: the reader of its sessions, and whatever else we can do with its client.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::ends::{Head, Tail};
use super::hook_protocol::Hooking;
use super::launching::{Headless, Launcher};
use super::reading::look_back;
use super::setup::{Level, Setup};
use super::startup::Startup;
use super::worktrees;
use crate::error::{Error, Result};
use crate::platform::System;
use crate::session::Session;
use crate::settings::Environment;
use crate::text::prose;

/// One client and what we can do with it. Only the reader is required: see [`Agent::reader`].
pub struct Agent {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its name in prose.
    pub title: &'static str,
    pub transcripts: &'static dyn Transcripts,
    /// The variable that moves the client's folder, by which a person keeps several accounts apart.
    pub folder_variable: Option<&'static str>,
    /// What this client's variables say about who is calling.
    pub caller: fn(&Environment) -> Caller,
    /// For `launch` and `run`.
    pub launcher: Option<&'static Launcher>,
    /// For `docs budget`.
    pub startup: Option<&'static Startup>,
    /// For `hook`.
    pub hooking: Option<&'static Hooking>,
    /// For `install`.
    pub setup: Option<fn(&Environment, Level<'_>) -> Setup>,
}

impl Agent {
    /// An agent whose sessions can be read, and no more. To add a part, write
    /// `Agent { launcher: Some(&LAUNCHER), ..Agent::reader(…) }`.
    pub const fn reader(name: &'static str, title: &'static str, transcripts: &'static dyn Transcripts) -> Self {
        Self {
            name,
            title,
            transcripts,
            folder_variable: None,
            caller: |_| Caller::NotThisClient,
            launcher: None,
            startup: None,
            hooking: None,
            setup: None,
        }
    }

    /// Its sessions in `scope`, of every account.
    pub fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let scopes = || [Some(scope), scope.as_entered(env)].into_iter().flatten();
        let find = |env: &Environment| scopes().flat_map(|scope| self.transcripts.find(env, scope)).collect::<Vec<_>>();
        let mut found = find(env);
        if env.accounts.contains_key(self.name) || scopes().count() > 1 {
            found.extend(self.accounts(env).flat_map(|(_, account)| find(&account)));
            // One of them may be the account in use.
            let mut seen = HashSet::new();
            found.retain(|located| seen.insert((located.path.clone(), located.id.clone())));
        }
        found
    }

    /// The folder of each further account, and the environment in which the client uses it.
    fn accounts<'a>(&'a self, env: &'a Environment) -> impl Iterator<Item = (&'a PathBuf, Environment)> {
        env.accounts.get(self.name).into_iter().flatten().map(|folder| match self.folder_variable {
            Some(variable) => (folder, env.clone().with(variable, folder)),
            None => (folder, Environment::bare(folder, &env.cwd)),
        })
    }

    pub fn require_launcher(&self) -> Result<&'static Launcher> {
        self.launcher.ok_or_else(|| {
            Error::new(format!("handoff reads {}'s sessions, but cannot start it", self.title))
                .hint("open it yourself, and give it what `handoff pickup` prints")
        })
    }

    pub fn require_headless(&self, prompt: &str, extra: &[OsString]) -> Result<Headless> {
        self.require_launcher()?.headless_call(prompt, extra).ok_or_else(|| {
            Error::new(format!("handoff can open {}, but not run it headless", self.title))
                .hint(format!("handoff launch {}", self.name))
        })
    }

    pub fn require_startup(&self) -> Result<&'static Startup> {
        self.startup.ok_or_else(|| {
            Error::new(format!("handoff does not know which files {} loads at the start", self.title))
                .hint("name no agent, to see those that it knows")
        })
    }

    pub fn require_setup(&self, env: &Environment, level: Level<'_>) -> Result<Setup> {
        self.setup.map(|describe| describe(env, level)).ok_or_else(|| {
            Error::new(format!("handoff adds nothing to {}'s settings", self.title))
                .hint("its sessions are read as they are; to continue in it, give it what `handoff pickup` prints")
        })
    }
}

/// A reader needs `find`, `recognise` and `read`. The default `head` and `tail` read the whole session, in an
/// empty environment: give a format its own where sessions grow large, or a hook asks on every prompt.
pub trait Transcripts: Sync {
    /// The main sessions (no subagents) in `scope`, in any order. It lists names and times, and
    /// opens a file only where nothing else tells its project.
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located>;

    /// Those under `root` that may be in use now. A hook waits for this, so a reader may leave out the old ones.
    fn find_recent(&self, env: &Environment, root: &Path) -> Vec<Located> {
        self.find(env, Scope::Under(root))
    }

    /// The session `id`, which was last seen at `path`, where that spares a look through all the others.
    fn find_again(&self, _env: &Environment, _id: &str, _path: &Path) -> Option<Vec<Located>> {
        None
    }

    /// The session in the file at `path`, if `head`, its first bytes, are in this client's format.
    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located>;

    fn read(&self, env: &Environment, located: &Located) -> Result<Session>;

    /// The session's latest state.
    fn tail(&self, located: &Located) -> Result<Tail> {
        Ok(look_back::over_session(&self.read(&empty_environment(), located)?))
    }

    /// [`Tail::context_tokens`] alone, which a hook asks for on every prompt and a reader may get with less work.
    fn context_tokens(&self, located: &Located) -> Result<Option<u64>> {
        Ok(self.tail(located)?.context_tokens)
    }

    /// [`Tail::last_time`] alone, by which many sessions are put in order.
    fn last_time(&self, located: &Located) -> Result<Option<Timestamp>> {
        Ok(self.tail(located)?.last_time)
    }

    /// How the session began.
    fn head(&self, located: &Located) -> Result<Head> {
        self.read(&empty_environment(), located).map(Head::of)
    }

    /// The kinds of record or table in a session that this reader has never met, for `doctor`.
    fn unknown_kinds(&self, _env: &Environment, _located: &Located) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

fn empty_environment() -> Environment {
    Environment::bare(Path::new("/nonexistent"), Path::new("/nonexistent"))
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

    /// Its folder by the way that the person came in, if that is another. Only Windows keeps a link, a mapped
    /// drive or a short name in the current folder, and its clients record it so.
    fn as_entered(self, env: &Environment) -> Option<Scope<'_>> {
        let Self::Under(folder) = self else { return None };
        if env.system != System::Windows || env.system.is_within(&env.cwd, folder) {
            return None;
        }
        env.cwd.ancestors().find(|way| dunce::canonicalize(way).is_ok_and(|real| real == folder)).map(Scope::Under)
    }

    /// Whether a session with this `id` can be in it.
    pub(super) fn allows_id(self, id: &str) -> bool {
        !matches!(self, Self::Id(prefix) if !id.starts_with(prefix))
    }

    /// Whether it has the session `id`, whose folder is asked for only if that matters.
    pub(super) fn holds(self, id: &str, folder: impl FnOnce() -> Option<PathBuf>) -> bool {
        match self {
            Self::Under(wanted) => folder().is_some_and(|folder| System::THIS.is_within(&folder, wanted)),
            Self::Id(prefix) => id.starts_with(prefix),
        }
    }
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

    /// What stands in for the sessions of a database that cannot be listed, so that reading it can say what is wrong.
    pub(super) fn unreadable(agent: &'static Agent, path: &Path, scope: Scope<'_>) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        Self::in_file(agent, name, path).filter(|_| scope.allows_id(name))
    }

    /// The whole session. One without events is an error, never an empty handoff.
    pub fn read(&self, env: &Environment) -> Result<Session> {
        let session = self.read_even_if_empty(env)?;
        if !session.events.is_empty() {
            return Ok(Session {
                workdir: session.workdir.clone().or_else(|| worktrees::entered_by(&session)),
                ..session
            });
        }
        Err(self
            .lack_of_events(env, &session)
            .unwrap_or_else(|| self.without_events("nothing has been said or done in it")))
    }

    /// Why [`Self::read`] fails, unless that is only because nothing has happened in the session yet.
    pub fn fault(&self, env: &Environment) -> Option<Error> {
        match self.agent.transcripts.read(env, self) {
            Ok(session) if session.events.is_empty() => self.lack_of_events(env, &session),
            read => read.err(),
        }
    }

    /// What kept the records of `session` from becoming events, if anything did.
    fn lack_of_events(&self, env: &Environment, session: &Session) -> Option<Error> {
        let unknown = self.agent.transcripts.unknown_kinds(env, self).unwrap_or_default();
        let cause = match (unknown.first(), session.skipped_records) {
            (Some(kind), _) => format!("its records are of unknown kinds, such as `{}`", prose::shorten(kind, 60)),
            (None, 0) => return None,
            (None, skipped) => {
                format!("{} could not be read, and the rest hold no conversation", prose::count(skipped, "record"))
            }
        };
        Some(self.without_events(&cause))
    }

    fn without_events(&self, cause: &str) -> Error {
        Error::new(format!("the {} session in {} has no events: {cause}", self.agent.title, self.path.display()))
            .hint("`handoff sessions` lists the others")
    }

    pub fn read_even_if_empty(&self, env: &Environment) -> Result<Session> {
        self.agent.transcripts.read(&self.account(env), self)
    }

    /// `env` as the client had it for this session's account.
    pub fn account(&self, env: &Environment) -> Environment {
        let mut accounts = self.agent.accounts(env).filter(|_| self.agent.folder_variable.is_some());
        accounts.find(|(folder, _)| self.path.starts_with(folder)).map_or_else(|| env.clone(), |(_, account)| account)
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

impl Caller {
    /// By the first of the variables that may hold a session's id, else by any that only marks the client.
    pub(super) fn told_by(env: &Environment, ids: &[&str], marks: &[&str]) -> Self {
        match ids.iter().find_map(|name| env.var(name)) {
            Some(id) => Self::Session(id.into()),
            None if marks.iter().any(|name| env.var(name).is_some()) => Self::Unnamed,
            None => Self::NotThisClient,
        }
    }
}
