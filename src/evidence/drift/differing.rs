//! The files whose content is not what a commit holds.

use std::collections::BTreeMap;

use super::worktree::Worktree;
use crate::git::{Difference, Git, Status};

/// A file whose content is not what the baseline's commit holds.
pub(super) struct Differing {
    pub was_there: bool,
    pub is_uncommitted: bool,
}

/// Adds what is uncommitted to what was committed, and takes out handoffs and changes that cancel:
/// after `git reset HEAD~`, the files are what they were.
pub(super) fn differing(
    tree: &Worktree,
    git: &Git,
    mut files: BTreeMap<String, Difference>,
    status: &Status,
) -> BTreeMap<String, Differing> {
    for (path, difference) in &status.uncommitted {
        files.entry(path.clone()).and_modify(|first| first.may_be_undone = true).or_insert_with(|| difference.clone());
    }
    files.retain(|path, file| {
        !tree.is_left_out(path) && (!file.may_be_undone || file.blob.is_some() || tree.exists(path))
    });
    let doubtful = files.iter().filter(|(path, file)| file.may_be_undone && file.blob.is_some() && tree.is_file(path));
    let doubtful: Vec<_> = doubtful.map(|(path, _)| path.as_str()).collect();
    let blobs: BTreeMap<_, _> = doubtful.iter().copied().zip(git.blobs(&doubtful).unwrap_or_default()).collect();
    let real =
        files.iter().filter(|(path, file)| file.blob.is_none() || blobs.get(path.as_str()) != file.blob.as_ref());
    real.map(|(path, file)| {
        let is_uncommitted = status.uncommitted.contains_key(path);
        (path.clone(), Differing { was_there: file.blob.is_some(), is_uncommitted })
    })
    .collect()
}
