//! Recording the state of a project.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;

use super::{Worktree, past};
use crate::document::{Baseline, FileState};
use crate::git::{CommitId, Git};
use crate::redact::Redactor;
use crate::settings::Context;

const MOST_NAMED: usize = 100;
const MOST_UNCOMMITTED: usize = 30;

#[derive(Debug, Clone, Copy)]
pub enum Moment<'a> {
    Now,
    /// The time of a session's last event, and what its transcript recorded.
    Past {
        time: Timestamp,
        branch: Option<&'a str>,
        commit: Option<&'a str>,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Captured {
    pub baseline: Baseline,
    /// The files that differed from the commit at that moment, handoffs left out.
    pub uncommitted: Vec<String>,
}

/// `named` holds paths relative to `root`, the most important first. `root` may be gone.
pub fn capture(context: &Context, root: &Path, named: &[String], moment: Moment) -> Captured {
    let Some(tree) = Worktree::open(context, root) else {
        let mut captured = Captured::default();
        captured.baseline.unknown = Some(FOLDER_GONE.into());
        if let Moment::Past { branch, commit, .. } = moment {
            (captured.baseline.branch, captured.baseline.commit) = (branch.map(Into::into), commit.map(Into::into));
        }
        return captured;
    };
    let git = Git::open(&context.env, root);
    let named = named_paths(&tree, named);
    let mut captured = match moment {
        Moment::Now => present(&tree, git.as_ref(), &named),
        Moment::Past { time, branch, commit } => past::reconstruct(&tree, git.as_ref(), &named, time, branch, commit),
    };
    let redactor = Redactor::new(&context.settings).unwrap_or_default();
    for file in captured.baseline.named.iter_mut().chain(&mut captured.baseline.uncommitted) {
        file.path = redactor.redact(&file.path);
    }
    captured
}

pub(super) const FOLDER_GONE: &str = "The project's folder is not here, so what changed since cannot be told.";

fn present(tree: &Worktree, git: Option<&Git>, named: &[String]) -> Captured {
    let status = git.and_then(Git::status).unwrap_or_default();
    let uncommitted = status.uncommitted.into_keys().filter(|path| !tree.is_left_out(path)).collect();
    let named = named.iter().map(|path| FileState { path: path.clone(), content: tree.content(path) }).collect();
    record(tree, status.branch, status.head.as_ref(), named, uncommitted)
}

/// `uncommitted` is sorted, and each of its files still has the content that it had at that moment.
pub(super) fn record(
    tree: &Worktree,
    branch: Option<String>,
    commit: Option<&CommitId>,
    named: Vec<FileState>,
    uncommitted: Vec<String>,
) -> Captured {
    let is_named = |path: &&str| named.iter().any(|file| file.path == *path);
    let others: Vec<_> = uncommitted.iter().map(String::as_str).filter(|path| !is_named(path)).collect();
    let (listed, unlisted) = others.split_at(others.len().min(MOST_UNCOMMITTED));
    let baseline = Baseline {
        branch,
        commit: commit.map(|commit| commit.as_str().chars().take(12).collect()),
        named,
        uncommitted: listed.iter().map(|&path| FileState { path: path.into(), content: tree.content(path) }).collect(),
        unlisted: (!unlisted.is_empty()).then(|| tree.fingerprint_all(unlisted)),
        unknown: None,
    };
    Captured { baseline, uncommitted }
}

/// Each path once, without handoffs and without those that lead out of the project.
pub(super) fn named_paths(tree: &Worktree, named: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let inside = named.iter().filter_map(|path| tree.relative(path));
    inside.filter(|path| seen.insert(path.clone()) && !tree.is_left_out(path)).take(MOST_NAMED).collect()
}
