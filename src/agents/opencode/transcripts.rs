//! Finding OpenCode's sessions and walking their messages.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::record::{Message, Part, SessionInfo, ToolPart};
use super::storage::{self, Storage};
use super::{AGENT, SESSION_VARIABLE};
use crate::agents::reading::folders;
use crate::agents::reading::json::Tape;
use crate::agents::reading::steps::{self, Purpose, Step, StepKind};
use crate::agents::{Caller, Ending, Head, Located, Scope, Tail, Transcripts};
use crate::error::Result;
use crate::session::{EventKind, Session};
use crate::settings::Environment;

/// How many messages a head or a tail looks at.
const FEW_MESSAGES: usize = 24;
const MAX_SUBAGENT_DEPTH: usize = 8;

pub struct Reader;

impl Transcripts for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let data = env.xdg("XDG_DATA_HOME", ".local/share").join("opencode");
        let (mut found, mut sessions) = (Vec::new(), Vec::new());
        for path in databases(env, &data) {
            match Storage::open(&path).and_then(|storage| storage.main_sessions()) {
                Ok(main) => sessions.extend(main),
                // It stands in for its sessions in a full listing, so that reading it can say what is wrong.
                Err(_) if matches!(scope, Scope::Id("")) => {
                    found.extend(Located::in_file(&AGENT, folders::name(&path), &path));
                }
                Err(_) => {}
            }
        }
        // Moving to the database leaves the files behind, so they come last.
        sessions.extend(Storage::Files { root: data.join("storage") }.main_sessions().unwrap_or_default());
        let mut seen = HashSet::new();
        sessions.retain(|(_, info)| {
            let in_scope = match scope {
                Scope::Under(folder) => info.directory.starts_with(folder),
                Scope::Id(prefix) => info.id.starts_with(prefix),
            };
            in_scope && seen.insert(info.id.clone())
        });
        found.extend(sessions.into_iter().map(|(path, info)| located(path, info)));
        found
    }

    /// A database stands for the session in it that was written last.
    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        let info = if head.starts_with(b"SQLite format 3\0") {
            let sessions = Storage::open(path).ok()?.main_sessions().ok()?;
            sessions.into_iter().map(|(_, info)| info).max_by_key(|info| info.updated)?
        } else {
            storage::session_in_file(Tape::default().parse(head)?)?
        };
        Some(located(path.into(), info))
    }

    fn caller(&self, env: &Environment) -> Caller {
        match (env.var("OPENCODE"), env.var(SESSION_VARIABLE)) {
            (_, Some(id)) => Caller::Session(id.into()),
            (Some(_), None) => Caller::Unnamed,
            (None, None) => Caller::NotThisClient,
        }
    }

    fn read(&self, _env: &Environment, located: &Located) -> Result<Session> {
        let (mut walk, ids) = Walk::start(located)?;
        walk.messages(&located.id, &ids, 0, None)?;
        Ok(Session {
            agent: AGENT.name,
            id: located.id.clone(),
            cwd: Some(walk.info.directory),
            headless: walk.info.headless,
            todos: walk.storage.todos(&located.id)?,
            skipped_records: walk.skipped,
            ..steps::session_of(walk.steps)
        })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        let (mut walk, ids) = Walk::start(located)?;
        walk.follows_finished_subagents = false;
        walk.messages(&located.id, &ids[ids.len().saturating_sub(FEW_MESSAGES)..], 0, None)?;
        let tail = steps::tail_of(walk.steps);
        let ending = if walk.in_flight { Ending::MidTurn } else { tail.ending };
        Ok(Tail { ending, last_time: tail.last_time.max(walk.last_time), ..tail })
    }

    fn head(&self, located: &Located) -> Result<Head> {
        let (mut walk, ids) = Walk::start(located)?;
        let mut first_request = None;
        for id in ids.chunks(1).take(FEW_MESSAGES) {
            walk.messages(&located.id, id, 0, None)?;
            first_request = walk.steps.iter().find_map(Step::request).map(str::to_owned);
            if first_request.is_some() {
                break;
            }
        }
        Ok(Head { cwd: Some(walk.info.directory), branch: None, headless: walk.info.headless, first_request })
    }
}

fn located(path: PathBuf, info: SessionInfo) -> Located {
    Located { agent: &AGENT, id: info.id, path, modified: info.updated }
}

/// The database that the person chose, or else one for each release channel that has been used.
fn databases(env: &Environment, data: &Path) -> Vec<PathBuf> {
    if let Some(chosen) = env.var("OPENCODE_DB") {
        return vec![data.join(chosen)];
    }
    let is_database = |name: &str| name.starts_with("opencode") && name.ends_with(".db");
    folders::entries(data).into_iter().rev().filter(|path| is_database(folders::name(path))).collect()
}

/// Turns messages into steps, with each subagent's after the call that started it.
struct Walk {
    storage: Storage,
    info: SessionInfo,
    follows_finished_subagents: bool,
    steps: Vec<Step>,
    /// A subagent can be resumed by a later call, which must not repeat what it did before.
    seen_messages: HashSet<String>,
    shell_is_persons: bool,
    /// Whether the main thread's last message is a reply that has not ended.
    in_flight: bool,
    last_time: Option<Timestamp>,
    skipped: usize,
}

impl Walk {
    /// A walk of the session, and the ids of its messages that were not undone.
    fn start(located: &Located) -> Result<(Self, Vec<String>)> {
        let storage = Storage::open(&located.path)?;
        let info = storage.session(&located.id, &located.path)?;
        let ids = storage.message_ids(&located.id)?;
        let live = ids.into_iter().take_while(|id| Some(id) != info.undone_from.as_ref()).collect();
        let walk = Self {
            storage,
            info,
            follows_finished_subagents: true,
            steps: Vec::new(),
            seen_messages: HashSet::new(),
            shell_is_persons: false,
            in_flight: false,
            last_time: None,
            skipped: 0,
        };
        Ok((walk, live))
    }

    fn messages(&mut self, session: &str, ids: &[String], depth: usize, until: Option<Timestamp>) -> Result<()> {
        for id in ids {
            if self.seen_messages.contains(id) {
                continue;
            }
            let message = self.storage.message(session, id)?;
            if until.is_some() && message.as_ref().is_some_and(|message| message.created > until) {
                break;
            }
            self.seen_messages.insert(id.clone());
            match message {
                Some(message) => self.message(id, message, depth)?,
                None => self.skipped += 1,
            }
        }
        Ok(())
    }

    fn message(&mut self, id: &str, message: Message, depth: usize) -> Result<()> {
        let step = |id: &str, time, kind| Step { in_subagent: depth > 0, ..Step::new(id, time, kind) };
        let by_person = std::mem::take(&mut self.shell_is_persons);
        // A prompt or a summary is whole only with all its parts.
        let mut texts = Vec::new();
        for (part_id, part) in self.storage.parts(id)? {
            match part {
                Some(Part::Text(text)) if text.trim().is_empty() => {}
                Some(Part::Text(text)) if message.from_person || message.is_summary => texts.push(text),
                Some(Part::Text(text)) => {
                    self.steps.push(step(&part_id, message.created, StepKind::Event(EventKind::Reply(text.into()))));
                }
                Some(Part::ShellByPerson) => self.shell_is_persons = true,
                Some(Part::Tool(tool)) => self.call(&part_id, *tool, &message, by_person, depth)?,
                Some(Part::Other) => {}
                None => self.skipped += 1,
            }
        }
        let text = texts.join("\n");
        let closing = match (message.from_person, message.is_summary) {
            (true, _) => StepKind::prompt(&if self.info.headless { unquoted(text) } else { text }),
            (_, true) if message.stop.is_some() || message.completed.is_none() => None,
            (_, true) => Some(StepKind::Event(EventKind::Compaction { summary: Some(text.into()) })),
            _ => message.tokens.map(StepKind::Size),
        };
        let time = message.completed.or(message.created);
        if depth == 0 {
            self.in_flight = !message.from_person && message.completed.is_none() && message.stop.is_none();
            self.last_time = self.last_time.max(time);
        }
        let stop = message.stop.map(|stop| StepKind::Event(EventKind::Stop(stop)));
        self.steps.extend(closing.into_iter().chain(stop).map(|kind| step(id, time, kind)));
        Ok(())
    }

    fn call(
        &mut self,
        part: &str,
        mut tool: ToolPart,
        message: &Message,
        is_persons: bool,
        depth: usize,
    ) -> Result<()> {
        if let Purpose::Shell { cwd, by_person, .. } = &mut tool.call.purpose {
            *by_person = is_persons;
            *cwd = match (message.cwd.as_deref(), cwd.take()) {
                (Some(base), Some(chosen)) => Some(Path::new(base).join(&*chosen).to_string_lossy().into()),
                (_, chosen) => chosen.or_else(|| message.cwd.clone()),
            };
        }
        let follows = depth < MAX_SUBAGENT_DEPTH && (self.follows_finished_subagents || tool.result.is_none());
        let (id, time) = (tool.id.as_deref().unwrap_or(part), tool.started.or(message.created));
        let kinds = std::iter::once(StepKind::Call(tool.call)).chain(tool.result.map(StepKind::Result));
        self.steps.extend(kinds.map(|kind| Step { in_subagent: depth > 0, ..Step::new(id, time, kind) }));
        match tool.subagent.filter(|_| follows) {
            Some(child) => self.messages(&child, &self.storage.message_ids(&child)?, depth + 1, tool.ended),
            None => Ok(()),
        }
    }
}

/// `opencode run` puts quotation marks around an argument that has spaces, and escapes those inside.
fn unquoted(prompt: String) -> String {
    match prompt.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if inside.contains(' ') && !inside.replace("\\\"", "").contains('"') => {
            inside.replace("\\\"", "\"")
        }
        _ => prompt,
    }
}
