//! Putting a baseline together.

use std::collections::BTreeSet;

use super::worktree::Worktree;
use crate::document::{Baseline, FileState};
use crate::git::CommitId;

const MOST_NAMED: usize = 100;
const MOST_UNCOMMITTED: usize = 30;

#[derive(Debug, Clone, Default)]
pub struct Captured {
    pub baseline: Baseline,
    /// The files that differed from the commit at that moment, handoffs left out.
    pub uncommitted: Vec<String>,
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
        ..Baseline::default()
    };
    Captured { baseline, uncommitted }
}

/// Each path once, without handoffs and without those that lead out of the project.
pub(super) fn named_paths(tree: &Worktree, named: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let inside = named.iter().filter_map(|path| tree.relative(path));
    inside.filter(|path| seen.insert(path.clone()) && !tree.is_left_out(path)).take(MOST_NAMED).collect()
}
