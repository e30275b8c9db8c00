//! Recording the state of a project.

use std::path::Path;

use jiff::Timestamp;

use super::past;
use super::record::{Captured, named_paths, record};
use super::report::FOLDER_GONE;
use super::worktree::Worktree;
use crate::document::FileState;
use crate::git::Git;
use crate::redact::Redactor;
use crate::settings::Context;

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

fn present(tree: &Worktree, git: Option<&Git>, named: &[String]) -> Captured {
    let status = git.and_then(Git::status).unwrap_or_default();
    let uncommitted = status.uncommitted.into_keys().filter(|path| !tree.is_left_out(path)).collect();
    let named = named.iter().map(|path| FileState { path: path.clone(), content: tree.content(path) }).collect();
    record(tree, status.branch, status.head.as_ref(), named, uncommitted)
}
