//! Finding Copilot CLI's sessions and putting their records together.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::AGENT;
use super::record::{self, Entry, Place};
use crate::agents::reading::json::Tape;
use crate::agents::reading::lines::{self, JsonLines};
use crate::agents::reading::steps::{self, CallResult, Step, StepKind};
use crate::agents::reading::{folders, sqlite, todo};
use crate::agents::{Caller, Head, Located, Scope, Tail, Transcripts};
use crate::error::Result;
use crate::files::{self, Limit};
use crate::session::{Exit, Session, Todo};
use crate::settings::Environment;

const FIRST_RECORD_BYTES: u64 = 8 << 10;

pub struct Reader;

impl Transcripts for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let locate = |entry: PathBuf| {
            // Early releases kept a file for each session, not a folder.
            let (id, path) = match folders::name(&entry).strip_suffix(".jsonl") {
                Some(id) => (id, entry.clone()),
                None => (folders::name(&entry), entry.join("events.jsonl")),
            };
            let in_scope = match scope {
                Scope::Under(folder) => {
                    let start = opening(&lines::first_bytes(&path, FIRST_RECORD_BYTES).ok()?);
                    start.and_then(|(_, place)| place.cwd).or_else(|| workspace_folder(&path))?.starts_with(folder)
                }
                Scope::Id(prefix) => id.starts_with(prefix),
            };
            in_scope.then(|| Located::in_file(&AGENT, id, &path))?
        };
        folders::entries(&super::config_folder(env).join("session-state")).into_iter().filter_map(locate).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        Located::in_file(&AGENT, &opening(head)?.0, path)
    }

    fn caller(&self, env: &Environment) -> Caller {
        match (env.var("COPILOT_AGENT_SESSION_ID"), env.var("COPILOT_CLI")) {
            (Some(id), _) => Caller::Session(id.into()),
            (None, Some(_)) => Caller::Unnamed,
            (None, None) => Caller::NotThisClient,
        }
    }

    fn read(&self, _env: &Environment, located: &Located) -> Result<Session> {
        let (entries, skipped) = steps::all_records(&JsonLines::open(&located.path)?, Entry::parse)?;
        let story = Story::of(entries);
        let todos = todos(&located.path.with_file_name("session.db"));
        Ok(Session {
            agent: AGENT.name,
            id: located.id.clone(),
            cwd: story.place.cwd.or_else(|| workspace_folder(&located.path)),
            branch: story.place.branch,
            commit: story.place.commit,
            skipped_records: skipped + usize::from(todos.is_err()),
            todos: todos.unwrap_or_default(),
            ..steps::session_of(story.steps)
        })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        let has_usage = |entry: &Entry| matches!(entry, Entry::Usage(..));
        let story = Story::of(steps::last_records(&JsonLines::open(&located.path)?, Entry::parse, has_usage)?);
        Ok(Tail { branch: story.place.branch, context_window: story.window, ..steps::tail_of(story.steps) })
    }

    fn head(&self, located: &Located) -> Result<Head> {
        let (mut story, mut first_request) = (Story::default(), None);
        JsonLines::open(&located.path)?.read_start(|record| {
            Entry::parse(record).into_iter().for_each(|entry| story.add(entry));
            first_request = story.steps.drain(..).find_map(|step| step.request().map(str::to_owned));
            if first_request.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let cwd = story.place.cwd.or_else(|| workspace_folder(&located.path));
        Ok(Head { cwd, branch: story.place.branch, headless: false, first_request })
    }
}

/// The session's id and where it started, from the first bytes of its events.
fn opening(head: &[u8]) -> Option<(String, Place)> {
    let mut tape = Tape::default();
    let json = tape.parse(head.split(|&byte| byte == b'\n').next()?)?;
    let data = (json.get("type").tag() == "session.start").then(|| json.get("data"))?;
    Some((data.get("sessionId").string()?, record::place(data.get("context"))))
}

/// The launch folder as the file beside the `events` has it, for when their first record does not.
fn workspace_folder(events: &Path) -> Option<PathBuf> {
    #[derive(serde::Deserialize)]
    struct Workspace {
        cwd: PathBuf,
    }
    let text = files::read_text(&events.with_file_name("workspace.yaml"), Limit::NOTES).ok()?;
    serde_saphyr::from_str::<Workspace>(&text).ok().map(|workspace| workspace.cwd)
}

/// The steps of a run of entries, with what one entry says about another applied.
#[derive(Default)]
struct Story {
    steps: Vec<Step>,
    place: Place,
    window: Option<u64>,
    hook_texts: HashSet<String>,
    /// For each shell with a command still running, that command's call and whether a subagent made it.
    running: HashMap<String, (String, bool)>,
}

impl Story {
    fn of(entries: Vec<Entry>) -> Self {
        let mut story = Self::default();
        entries.into_iter().for_each(|entry| story.add(entry));
        story
    }

    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Steps(steps) => {
                let is_hooks = |step: &Step| step.request().is_some_and(|text| self.hook_texts.contains(text));
                self.steps.extend(steps.into_iter().filter(|step| !is_hooks(step)));
            }
            Entry::Usage(step, window) => {
                self.window = window;
                self.steps.push(step);
            }
            Entry::FromShell(shell, step) => {
                self.follow_shell(shell, &step);
                self.steps.push(step);
            }
            Entry::HookText(texts) => self.hook_texts.extend(texts),
            Entry::Place(place) => {
                if self.place.cwd.is_none() {
                    (self.place.cwd, self.place.commit) = (place.cwd, place.commit);
                }
                self.place.branch = place.branch.or(self.place.branch.take());
            }
        }
    }

    /// A background command's exit code and output arrive with a later call that reads its shell.
    fn follow_shell(&mut self, shell: String, step: &Step) {
        let StepKind::Result(result) = &step.kind else { return };
        if result.exit == Exit::Unrecorded {
            self.running.entry(shell).or_insert_with(|| (step.id.clone(), step.in_subagent));
        } else if let Some((id, in_subagent)) = self.running.remove(&shell).filter(|_| !self.is_command(&step.id)) {
            let kind = StepKind::Result(CallResult::new(result.output.clone(), false, result.exit));
            self.steps.push(Step { id, time: step.time, in_subagent, kind });
        }
    }

    /// Whether the call `id` started a command of its own, in a shell whose name was used before.
    fn is_command(&self, id: &str) -> bool {
        let call = self.steps.iter().rev().find(|step| step.id == id).map(|step| &step.kind);
        matches!(call, Some(StepKind::Call(steps::Call { purpose: steps::Purpose::Shell { .. }, .. })))
    }
}

/// The agent keeps its todos with SQL, so only the session's database knows how they stand.
fn todos(database: &Path) -> rusqlite::Result<Vec<Todo>> {
    if !database.is_file() {
        return Ok(Vec::new());
    }
    let connection = sqlite::open(database)?;
    let mut query = connection.prepare("SELECT title, coalesce(status, '') FROM todos ORDER BY rowid")?;
    let rows = query.query_map([], |row| Ok(todo::unless_cancelled(row.get(0)?, row.get_ref(1)?.as_str()?)))?;
    rows.filter_map(Result::transpose).collect()
}
