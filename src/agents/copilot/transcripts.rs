//! Finding Copilot CLI's sessions and putting their records together.

use std::path::{Path, PathBuf};

use super::AGENT;
use super::record::{self, Entry, Place};
use super::story::Story;
use crate::agents::reading::{Database, JsonLines, Step, folders, kinds, lines, steps, todo};
use crate::agents::{Head, Located, Scope, Tail, Transcripts};
use crate::error::Result;
use crate::files::{self, Limit};
use crate::platform::System;
use crate::session::{Event, EventKind, Session, Todo};
use crate::settings::Environment;

const FIRST_RECORD_BYTES: u64 = 8 << 10;

/// The kinds of record that this client is known to write, read or not.
const KINDS: &str = "abort user.message assistant.message assistant.turn_* assistant.reasoning tool.execution_* \
    tool.user_requested skill.invoked system.message system.notification hook.* permission.* \
    session.* subagent.*";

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
                    let cwd = start.and_then(|(_, place)| place.cwd).or_else(|| Workspace::beside(&path).cwd)?;
                    System::THIS.is_within(&cwd, folder)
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

    fn read(&self, _env: &Environment, located: &Located) -> Result<Session> {
        let (entries, skipped) = steps::all_records(&JsonLines::open(&located.path)?, Entry::parse)?;
        let story = Story::of(entries);
        let todos = todos(&located.path.with_file_name("session.db"));
        let (workspace, plan) = (Workspace::beside(&located.path), located.path.with_file_name("plan.md"));
        let session = steps::session_of(story.steps);
        let todos_changed = session.numbered().rfind(|(_, event)| changes_todos(event)).map(|(number, _)| number);
        Ok(Session {
            agent: AGENT.name,
            id: located.id.clone(),
            cwd: story.place.cwd.or(workspace.cwd),
            workdir: story.workdir,
            title: story.title.or(workspace.name).or(workspace.summary),
            plan_mode: story.plan_mode,
            plan_file: plan.is_file().then(|| plan.display().to_string()),
            todos_changed,
            branch: story.place.branch,
            commit: story.place.commit,
            skipped_records: skipped + usize::from(todos.is_err()),
            todos: todos.unwrap_or_default(),
            ..session
        })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        let has_usage = |entry: &Entry| match entry {
            Entry::Steps(steps) => steps.iter().any(Step::settles_size),
            entry => matches!(entry, Entry::Usage(..)),
        };
        let story = Story::of(steps::last_records(&JsonLines::open(&located.path)?, Entry::parse, has_usage)?);
        Ok(Tail { branch: story.place.branch, context_window: story.window, ..steps::tail_of(story.steps) })
    }

    fn unknown_kinds(&self, _env: &Environment, located: &Located) -> Result<Vec<String>> {
        kinds::unknown_in(&located.path, |record| record.get("type").text(), KINDS)
    }

    fn head(&self, located: &Located) -> Result<Head> {
        let mut story = Story::default();
        let first_request = JsonLines::open(&located.path)?.find_near_start(|record| {
            Entry::parse(record).into_iter().for_each(|entry| story.add(entry));
            story.steps.drain(..).find_map(|step| step.request().map(str::to_owned))
        })?;
        let cwd = story.place.cwd.or_else(|| Workspace::beside(&located.path).cwd);
        Ok(Head { cwd, branch: story.place.branch, headless: false, first_request })
    }
}

/// The session's id and where it started, from the first bytes of its events.
fn opening(head: &[u8]) -> Option<(String, Place)> {
    lines::first_record(head, |json| {
        let data = (json.get("type").tag() == "session.start").then(|| json.get("data"))?;
        Some((data.get("sessionId").string()?, record::place(data.get("context"))))
    })
}

/// The file beside the events. It has the launch folder even when their first record does not.
#[derive(Default, serde::Deserialize)]
struct Workspace {
    cwd: Option<PathBuf>,
    name: Option<String>,
    summary: Option<String>,
}

impl Workspace {
    fn beside(events: &Path) -> Self {
        let text = files::read_text(&events.with_file_name("workspace.yaml"), Limit::NOTES).ok();
        text.and_then(|text| serde_saphyr::from_str(&text).ok()).unwrap_or_default()
    }
}

fn changes_todos(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Tool(call) if call.name == "sql" && !call.failed && {
        let statement = call.input.load().to_lowercase();
        ["into todos", "update todos", "delete from todos"].iter().any(|words| statement.contains(words))
    })
}

/// The agent keeps its todos with SQL, so only the session's database knows how they stand.
fn todos(database: &Path) -> Result<Vec<Todo>> {
    if !database.is_file() {
        return Ok(Vec::new());
    }
    let sql = "SELECT title, coalesce(status, ''), description FROM todos ORDER BY rowid";
    let rows = Database::open(database)?.query(sql, [], |row| {
        let detail = row.get::<_, Option<String>>(2)?.filter(|detail| !detail.is_empty());
        Ok(todo::unless_cancelled(row.get(0)?, row.get_ref(1)?.as_str()?).map(|todo| Todo { detail, ..todo }))
    })?;
    Ok(rows.into_iter().flatten().collect())
}
