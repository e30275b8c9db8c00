//! Finding pi's sessions and following their live branch.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::AGENT;
use super::record::{Entry, Parent};
use crate::agents::reading::folders;
use crate::agents::reading::json::Tape;
use crate::agents::reading::lines::{self, JsonLines};
use crate::agents::reading::steps::{self, Step};
use crate::agents::{Caller, Head, Located, Scope, Tail, Transcripts};
use crate::error::Result;
use crate::session::Session;
use crate::settings::Environment;

const HEADER_BYTES: u64 = 8 << 10;

pub struct Reader;

impl Transcripts for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let mut projects = folders::entries(&super::config_folder(env).join("sessions"));
        if let Scope::Under(folder) = scope {
            // The name cannot tell `a/b` from `a-b`, so it only narrows the search.
            let name = project_name(folder);
            projects.retain(|project| folders::name(project).starts_with(name.trim_end_matches('-')));
        }
        projects
            .extend(super::folder_in(env, "PI_CODING_AGENT_SESSION_DIR").filter(|chosen| !projects.contains(chosen)));
        let locate = |path: PathBuf| {
            let (_time, id) = folders::name(&path).strip_suffix(".jsonl")?.split_once('_')?;
            let in_scope = match scope {
                Scope::Under(folder) => match Header::of(&path) {
                    Some(header) => header.cwd.starts_with(folder),
                    None => path.parent()?.ends_with(project_name(folder)),
                },
                Scope::Id(prefix) => id.starts_with(prefix),
            };
            in_scope.then(|| Located::in_file(&AGENT, id, &path))?
        };
        projects.iter().flat_map(|project| folders::entries(project)).filter_map(locate).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        Located::in_file(&AGENT, &Header::parse(head)?.id, path)
    }

    fn caller(&self, env: &Environment) -> Caller {
        env.var("PI_CODING_AGENT").map_or(Caller::NotThisClient, |_| Caller::Unnamed)
    }

    fn read(&self, _env: &Environment, located: &Located) -> Result<Session> {
        let (entries, skipped_records) = steps::all_records(&JsonLines::open(&located.path)?, Entry::parse)?;
        Ok(Session {
            agent: AGENT.name,
            id: located.id.clone(),
            cwd: Header::of(&located.path).map(|header| header.cwd),
            skipped_records,
            ..steps::session_of(live_steps(entries))
        })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        // Going back, an entry that is not the awaited parent lies on a branch that was left.
        let mut awaited: Option<String> = None;
        let entries = steps::last_records(&JsonLines::open(&located.path)?, Entry::parse, |entry| {
            if awaited.is_some() && awaited != entry.id {
                return false;
            }
            awaited = if let Parent::Entry(parent) = &entry.parent { Some(parent.clone()) } else { None };
            entry.steps.iter().any(Step::settles_size)
        })?;
        Ok(steps::tail_of(live_steps(entries)))
    }

    fn head(&self, located: &Located) -> Result<Head> {
        let mut head = Head { cwd: Header::of(&located.path).map(|header| header.cwd), ..Head::default() };
        JsonLines::open(&located.path)?.read_start(|record| {
            let steps = Entry::parse(record).map(|entry| entry.steps).unwrap_or_default();
            head.first_request = steps.iter().find_map(Step::request).map(str::to_owned);
            if head.first_request.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(head)
    }
}

fn project_name(folder: &Path) -> String {
    format!("--{}--", folder.to_string_lossy().trim_start_matches(['/', '\\']).replace(['/', '\\', ':'], "-"))
}

struct Header {
    id: String,
    cwd: PathBuf,
}

impl Header {
    fn of(path: &Path) -> Option<Self> {
        Self::parse(&lines::first_bytes(path, HEADER_BYTES).ok()?)
    }

    fn parse(head: &[u8]) -> Option<Self> {
        let mut tape = Tape::default();
        let json = tape.parse(head.split(|&byte| byte == b'\n').next()?)?;
        let header = Self { id: json.get("id").string()?, cwd: json.get("cwd").string()?.into() };
        (json.get("type").tag() == "session").then_some(header)
    }
}

/// The steps on the way from the root to the last entry. Where a parent is lost, the file's order stands in.
fn live_steps(mut entries: Vec<Entry>) -> Vec<Step> {
    let places: HashMap<_, _> =
        entries.iter_mut().enumerate().filter_map(|(place, entry)| Some((entry.id.take()?, place))).collect();
    let mut branch = Vec::new();
    while let Some(entry) = entries.pop() {
        match &entry.parent {
            Parent::Root => entries.clear(),
            Parent::Entry(parent) => entries.truncate(places.get(parent).map_or(usize::MAX, |place| place + 1)),
            Parent::Unrecorded => {}
        }
        branch.push(entry.steps);
    }
    branch.into_iter().rev().flatten().collect()
}
