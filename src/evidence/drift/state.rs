//! Work that git holds unfinished: a successor who does not know of it commits into a conflict, or loses a stash.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::change::{name, some_paths};
use crate::document::Baseline;
use crate::git::{Git, Operation, Stash, Status};
use crate::settings::Context;

/// A stash is a command's if it is dated from a little before that command to the end of a long line.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(1);
const LONGEST_LINE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    UnderWay(Operation),
    Conflicts(Vec<String>),
    /// Each as git names it now, such as `stash@{0}`.
    SessionStashes(Vec<String>),
    LaterStashes(Vec<String>),
}

impl State {
    /// One sentence of Markdown.
    pub fn describe(&self) -> String {
        match self {
            Self::UnderWay(operation) => {
                let (what, command) = match operation {
                    Operation::Rebase => ("A rebase", "git rebase --continue"),
                    Operation::Merge => ("A merge", "git merge --continue"),
                    Operation::CherryPick => ("A cherry-pick", "git cherry-pick --continue"),
                    Operation::Revert => ("A revert", "git revert --continue"),
                    Operation::Patches => ("A series of patches", "git am --continue"),
                    Operation::Bisect => ("A bisection", "git bisect reset"),
                };
                format!("**{what} is under way**, until {}.", name(command))
            }
            Self::Conflicts(paths) => format!("**Conflicts** are unresolved in {}.", some_paths(paths)),
            Self::SessionStashes(names) => format!("The session left work in {}.", some_paths(names)),
            Self::LaterStashes(names) => format!("Work was stashed since, in {}.", some_paths(names)),
        }
    }
}

pub(super) fn of(git: &Git, status: &Status, baseline: &Baseline, written: Timestamp) -> Vec<State> {
    let stashes = if status.has_stashes || !baseline.stashes.is_empty() { git.stashes() } else { Vec::new() };
    let (own, mut others): (Vec<_>, Vec<_>) =
        stashes.into_iter().partition(|stash| baseline.stashes.iter().any(|id| id == stash.id.short()));
    // All worktrees share one list of stashes.
    others.retain(|stash| stash.time > written && stash.branch == baseline.branch);
    let names = |stashes: Vec<Stash>| stashes.into_iter().map(|stash| stash.name).collect::<Vec<_>>();
    let unless_empty = |list: Vec<String>| Some(list).filter(|list| !list.is_empty());
    let states = [
        git.operation().map(State::UnderWay),
        unless_empty(status.conflicts.clone()).map(State::Conflicts),
        unless_empty(names(own)).map(State::SessionStashes),
        unless_empty(names(others)).map(State::LaterStashes),
    ];
    states.into_iter().flatten().collect()
}

/// The stashes that are still there of those which commands made at these `times`, as a baseline lists them.
pub fn stashes_made_at(context: &Context, root: &Path, times: &[Timestamp]) -> Vec<String> {
    let Some(git) = Git::open(&context.env, root).filter(|_| !times.is_empty()) else { return Vec::new() };
    let is_made = |stash: &Stash| {
        times.iter().any(|&time| (-CLOCK_SLACK..=LONGEST_LINE).contains(&stash.time.duration_since(time)))
    };
    git.stashes().into_iter().filter(is_made).map(|stash| stash.id.short().to_owned()).collect()
}
