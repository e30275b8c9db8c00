//! Drift of the branch and of its history.

use std::collections::BTreeMap;

use super::{Change, Drift};
use crate::document::Baseline;
use crate::git::{Commit, CommitId, Difference, Git, Status};
use crate::redact::Redactor;
use crate::settings::Context;
use crate::text::prose;

/// How many of the newest commits are looked into, to leave out those that hold only handoffs.
const MOST_OPENED: usize = 20;
const MOST_SHOWN: usize = 3;

/// What lies between the baseline's commit and `HEAD`.
#[derive(Default)]
pub(super) struct History {
    lost: usize,
    gained: usize,
    newest: Vec<Commit>,
    pub files: BTreeMap<String, Difference>,
}

impl History {
    pub fn since(git: &Git, base: Option<&CommitId>) -> Option<Self> {
        Some(match git.divergence(base)? {
            (0, 0) => Self::default(),
            (lost, gained) => {
                Self { lost, gained, newest: git.commits_since(base, MOST_OPENED), files: git.committed_since(base)? }
            }
        })
    }
}

pub(super) fn compare(
    context: &Context,
    git: &Git,
    baseline: &Baseline,
    status: &Status,
    history: Option<&History>,
    is_left_out: &dyn Fn(&str) -> bool,
    drift: &mut Drift,
) {
    let mut on_same_branch = baseline.branch.is_some();
    if let Some(then) = baseline.branch.clone().filter(|then| status.branch.as_ref() != Some(then)) {
        let exists = git.has_branch(&then);
        let renamed = git.renamed_branch(&then).filter(|new| !exists || status.branch.as_ref() == Some(new));
        on_same_branch = renamed.is_some() && renamed == status.branch;
        if let Some(new) = &renamed {
            drift.changes.push(Change::BranchRenamed { old: then.clone(), new: new.clone() });
        }
        if !on_same_branch {
            let is_gone = !exists && renamed.is_none();
            drift.changes.push(Change::Branch { then: renamed.unwrap_or(then), now: status.branch.clone(), is_gone });
        }
    }
    let commit: String = baseline.commit.iter().flat_map(|commit| commit.chars()).take(7).collect();
    let Some(history) = history else {
        drift.changes.push(Change::CommitMissing { commit, is_shallow: git.is_shallow() });
        return drift.cannot_tell("Without that commit, only the named files could be compared.");
    };
    if history.lost > 0 {
        let (count, is_rewritten) = (history.lost, on_same_branch && history.gained > 0);
        drift.changes.push(Change::CommitsLost { commit, count, is_rewritten });
    }
    let holds_work = |commit: &&Commit| commit.paths.is_empty() || !commit.paths.iter().all(|path| is_left_out(path));
    let work: Vec<_> = history.newest.iter().filter(holds_work).collect();
    let count = history.gained.saturating_sub(history.newest.len() - work.len());
    if count > 0 {
        let redactor = Redactor::new(&context.settings).ok();
        let show = |commit: &&Commit| {
            let subject = redactor.as_ref()?.clean(&commit.subject);
            Some((commit.id.short().to_owned(), prose::shorten(&prose::one_line(&subject), 60)))
        };
        drift.changes.push(Change::Commits { count, newest: work.iter().take(MOST_SHOWN).filter_map(show).collect() });
    }
}
