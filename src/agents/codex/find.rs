//! Finding sessions, and their names.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::rollouts::{Header, Rollout, collect_all, latest, since};
use super::{AGENT, ends};
use crate::agents::reading::{Json, JsonLines, lines};
use crate::agents::{Located, Scope};
use crate::platform::System;

/// A header has to be read to tell its project, so a hook looks only at this many of the latest files.
const RECENT_FILES: usize = 200;

pub fn sessions(home: &Path, scope: Scope<'_>) -> Vec<Located> {
    let mut rollouts = Vec::new();
    collect_all(home, &mut rollouts);
    among(rollouts, scope)
}

pub fn recent_sessions(home: &Path, root: &Path) -> Vec<Located> {
    among(latest(home, RECENT_FILES), Scope::Under(root))
}

pub fn again(home: &Path, id: &str, path: &Path) -> Option<Vec<Located>> {
    Some(among(since(home, path)?, Scope::Id(id)))
}

fn among(mut rollouts: Vec<Rollout>, scope: Scope<'_>) -> Vec<Located> {
    rollouts.retain(|rollout| scope.allows_id(&rollout.thread));
    rollouts.sort();
    let current: BTreeMap<_, _> = rollouts.iter().map(|rollout| (&*rollout.thread, &rollout.path)).collect();
    let in_scope = |id: &str, path: &Path| {
        let main = || Header::of_file(path).filter(|header| !header.is_subagent);
        match scope {
            Scope::Id(prefix) => id == prefix || main().is_some(),
            Scope::Under(root) => main()
                .and_then(|header| header.cwd.map(PathBuf::from).or_else(|| ends::head(path).ok()?.cwd))
                .is_some_and(|cwd| System::THIS.is_within(&cwd, root)),
        }
    };
    let wanted = current.into_iter().filter(|(id, path)| in_scope(id, path));
    wanted.filter_map(|(id, path)| Located::in_file(&AGENT, id, path)).collect()
}

pub fn recognise(path: &Path, head: &[u8]) -> Option<Located> {
    let is_ours = |json: Json<'_>| {
        matches!(json.get("type").tag(), "response_item" | "event_msg") && json.get("payload").is_object()
    };
    let id = match Header::in_head(head) {
        Some(header) => header.id,
        None if lines::any_record(head, is_ours) => {
            let name = path.file_name()?.to_string_lossy();
            Rollout::named(&name, path.into()).map_or_else(|| name.into_owned(), |rollout| rollout.thread)
        }
        None => return None,
    };
    Located::in_file(&AGENT, &id, path)
}

/// The name that the client's index in `home` last gave the thread `id`.
pub fn title(home: &Path, id: &str) -> Option<String> {
    let mut title = None;
    let search = JsonLines::open(&home.join("session_index.jsonl")).ok()?.read_back(|record| {
        if record.json.get("id").tag() != id {
            return ControlFlow::Continue(());
        }
        title = record.json.get("thread_name").string();
        ControlFlow::Break(())
    });
    search.ok().and(title)
}
