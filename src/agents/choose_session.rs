//! Which session a command is about.

use std::cmp::Reverse;
use std::path::Path;

use super::agent::{Agent, Caller, Located, Scope};
use super::ends::Ending;
use super::reading::json::Tape;
use super::reading::lines;
use super::recency::by_last_event;
use super::registry::ALL;
use super::worktrees;
use crate::error::{Error, Result};
use crate::session::our_calls::is_our_program;
use crate::settings::{Context, Environment};
use crate::sorting;

/// How much of a file tells its format. The later ones are for a file that opens with a huge record.
const HEAD_SIZES: [u64; 3] = [64 << 10, 16 << 20, 128 << 20];
/// How many of a client's newest sessions may be the one that calls without naming itself.
const UNNAMED_CANDIDATES: usize = 8;

pub struct Selected {
    pub located: Located,
    /// Why this one, as a phrase: "the newest in this project".
    pub reason: String,
}

/// The session with the id, unique id prefix or path `wanted`; else the caller's own; else the project's newest.
pub fn select(context: &Context, wanted: Option<&str>) -> Result<Selected> {
    let caller = wanted.is_none().then(|| calling_session(context)).flatten();
    let is_newest = wanted.is_none() && caller.is_none();
    let (located, reason) = match wanted {
        Some(wanted) => (named_session(context, wanted)?, "the one that was named"),
        None => match caller {
            Some(located) => (located, "the one that made this call"),
            None if is_called_by_session(context) => {
                (newest_session(context)?, "the newest in this project, since the calling session has no transcript")
            }
            None => (newest_session(context)?, "the newest in this project"),
        },
    };
    let fault = is_newest.then(|| fault_of_newer(context, &located)).flatten();
    let exception = fault.map(|fault| format!(" but for one that cannot be read ({})", fault.cause()));
    Ok(Selected { located, reason: format!("{reason}{}", exception.unwrap_or_default()) })
}

/// Why a session that was written after `chosen` cannot be read, if there is such a one.
fn fault_of_newer(context: &Context, chosen: &Located) -> Option<Error> {
    let newer = project_sessions(context).into_iter().take_while(|other| other.modified > chosen.modified);
    let mut unasked = newer.filter(|other| !other.head().is_ok_and(|head| head.first_request.is_some()));
    unasked.find_map(|other| other.fault(&context.env))
}

/// Whether a client's variables name a session, found or not.
pub fn is_called_by_session(context: &Context) -> bool {
    ALL.iter().any(|agent| matches!((agent.caller)(&context.env), Caller::Session(_)))
}

/// The sessions of all agents that were started in this checkout or below it, the latest file first.
pub fn project_sessions(context: &Context) -> Vec<Located> {
    sessions(&context.env, Scope::Under(&context.project.root))
}

/// The sessions that were started in the repository's other checkouts, the latest file first.
pub fn other_checkouts_sessions(context: &Context) -> Vec<Located> {
    let folders = worktrees::other_checkouts(&context.project);
    newest_first(folders.iter().flat_map(|folder| sessions(&context.env, Scope::Under(folder))).collect())
}

/// The sessions of all agents in `scope`, the latest file first. [`by_last_event`] has the order of the work.
pub fn sessions(env: &Environment, scope: Scope<'_>) -> Vec<Located> {
    newest_first(ALL.iter().flat_map(|agent| agent.find(env, scope)).collect())
}

/// The session whose agent started this process.
///
/// One agent can start another, which inherits its variables. Then the transcript that holds this
/// call decides, and among equals the one written last.
pub fn calling_session(context: &Context) -> Option<Located> {
    let env = &context.env;
    let (mut named, mut unnamed) = (Vec::new(), Vec::new());
    for Agent { caller, transcripts, .. } in ALL {
        match caller(env) {
            Caller::NotThisClient => {}
            Caller::Session(id) => {
                named.extend(transcripts.find(env, Scope::Id(&id)).into_iter().filter(|found| found.id == id));
            }
            Caller::Unnamed => {
                let found = newest_first(transcripts.find(env, Scope::Under(&context.project.root)));
                unnamed.extend(found.into_iter().take(UNNAMED_CANDIDATES));
            }
        }
    }
    if named.len() < 2 && unnamed.is_empty() {
        return named.pop();
    }
    let rate = |located| (call_in(&located), located);
    let unnamed = unnamed.into_iter().map(rate).filter(|(call, _)| *call != Call::Absent);
    let best = named.into_iter().map(rate).chain(unnamed).max_by_key(|(call, located)| (*call, located.modified));
    best.map(|(_, located)| located)
}

/// Whether the end of a transcript holds a call of this program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Call {
    Absent,
    Recent,
    Running,
}

fn call_in(located: &Located) -> Call {
    match located.tail() {
        Ok(tail) if tail.recent_commands.iter().any(|line| names_handoff(line)) => match tail.ending {
            Ending::MidTurn => Call::Running,
            _ => Call::Recent,
        },
        _ => Call::Absent,
    }
}

/// Even without a subcommand, since a script may keep our path in a variable.
fn names_handoff(line: &str) -> bool {
    let mut words = line.split(|character: char| character.is_whitespace() || ";&|()`'\"".contains(character));
    words.any(is_our_program)
}

fn newest_first(mut sessions: Vec<Located>) -> Vec<Located> {
    sorting::by_key(&mut sessions, |located| (Reverse(located.modified), located.id.clone()));
    sessions
}

fn newest_session(context: &Context) -> Result<Located> {
    let sessions = project_sessions(context);
    // A client that was opened or cleared, and then left, leaves a session in which nothing was asked.
    let (any, mut latest_first) = (sessions.first().cloned(), by_last_event(sessions).map(|(located, _)| located));
    let asked = latest_first.find(|located| located.head().is_ok_and(|head| head.first_request.is_some()));
    asked.or(any).ok_or_else(|| {
        Error::new(format!("no agent has a session in {}", context.project.root.display()))
            .hint("`handoff sessions --all` lists every project's; name one with --session")
    })
}

fn named_session(context: &Context, wanted: &str) -> Result<Located> {
    if wanted.is_empty() {
        return Err(Error::new("the session's name is empty").hint("give an id or the path of a transcript"));
    }
    let path = context.absolute(Path::new(wanted));
    if path.is_file() || wanted.contains(['/', '\\']) {
        return session_in_file(&path);
    }
    let mut found = sessions(&context.env, Scope::Id(wanted));
    if let Some(exact) = found.iter().position(|located| located.id == wanted) {
        return Ok(found.swap_remove(exact));
    }
    match &found[..] {
        [] if path.exists() || path.extension().is_some() => session_in_file(&path),
        [] => Err(Error::new(format!("no session has the id `{wanted}`")).hint("`handoff sessions --all` lists them")),
        [newest, others @ ..] if others.iter().all(|other| other.id == newest.id) => Ok(newest.clone()),
        several => {
            let error = Error::new(format!("the ids of {} sessions start with `{wanted}`", several.len()));
            let choice = |located: &Located| format!("--session {} ({})", located.id, located.agent.title);
            Err(several.iter().take(5).map(choice).fold(error, Error::hint))
        }
    }
}

/// The session in the file at `path`, whose content tells its agent.
pub fn session_in_file(path: &Path) -> Result<Located> {
    let mut head = Vec::new();
    for size in HEAD_SIZES {
        head = lines::first_bytes(path, size)?;
        if head.trim_ascii().is_empty() {
            return Err(Error::new(format!("{} is empty", path.display())).hint("`handoff sessions` lists transcripts"));
        }
        if let Some(located) = ALL.iter().find_map(|agent| agent.transcripts.recognise(path, &head)) {
            return Ok(located);
        }
        if (head.len() as u64) < size / 2 || !head.trim_ascii_start().starts_with(b"{") {
            break;
        }
    }
    let titles: Vec<_> = ALL.iter().map(|agent| agent.title).collect();
    Err(Error::new(format!("{} is not a transcript in a known format: {}", path.display(), unknown_content(&head)))
        .hint(format!("the known formats are those of {}", titles.join(", ")))
        .hint("`handoff sessions` lists transcripts"))
}

/// What a file is that starts with `head`, and that no reader knows.
fn unknown_content(head: &[u8]) -> &'static str {
    let is_whole = || Tape::default().parse(head).is_some() || lines::any_record(head, |json| json.is_object());
    match head.trim_ascii_start() {
        [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            "it is an archive; unpack it first"
        }
        text if text.starts_with(b"SQLite format") => "it is a database without any agent's tables",
        text if text.starts_with(b"version https://git-lfs") => "it is a Git LFS pointer; run `git lfs pull`",
        _ if is_whole() => "its JSON has no record of a conversation",
        [b'{', ..] => "its JSON is broken or cut short",
        bytes if bytes.contains(&0) => "it is binary data",
        _ => "it is plain text",
    }
}
