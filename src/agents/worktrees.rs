//! The checkouts of one repository, between which a session can move.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::reading::folders;
use crate::files::{self, Limit};
use crate::session::{EventKind, Session};
use crate::settings::Project;

/// Each costs a search of every agent's sessions.
const MOST_WORKTREES: usize = 8;

/// Where else a session of `project` may have started: from the main checkout, the worktrees outside it that were
/// used last; from a worktree, the main checkout.
pub fn other_checkouts(project: &Project) -> Vec<PathBuf> {
    if project.root != project.main_root {
        return vec![project.main_root.clone()];
    }
    let linked = |record: PathBuf| {
        let link = files::read_text(&record.join("gitdir"), Limit::NOTES).ok()?;
        let root = dunce::canonicalize(record.join(link.trim()).parent()?).ok()?;
        Some((Reverse(record.metadata().ok()?.modified().ok()?), root))
            .filter(|(_, root)| !root.starts_with(&project.root))
    };
    let mut found: Vec<_> =
        folders::entries(&project.root.join(".git/worktrees")).into_iter().filter_map(linked).collect();
    found.sort();
    found.into_iter().take(MOST_WORKTREES).map(|(_, root)| root).collect()
}

/// The checkout of the session's last edit in its repository, if it started in another. An agent that makes a
/// worktree with `git` tells its client nothing.
pub fn entered_by(session: &Session) -> Option<PathBuf> {
    /// The last edits may be of plans or notes elsewhere.
    const MOST_EDITS: usize = 8;
    let start = session.cwd.as_deref().filter(|cwd| cwd.is_absolute() && cwd.is_dir()).map(Project::around)?;
    let edits = session.events.iter().rev().filter_map(|event| match &event.kind {
        EventKind::Edit { path, .. } if !event.in_subagent => {
            Path::new(path).parent().filter(|folder| folder.is_absolute())
        }
        _ => None,
    });
    let last = edits.take(MOST_EDITS).map(Project::around).find(|project| project.main_root == start.main_root)?;
    (last.root != start.root).then_some(last.root)
}
