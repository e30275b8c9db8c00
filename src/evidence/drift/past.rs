//! Working out the state of a project at a moment when nobody recorded it.
//!
//! The reflog, or else commit dates, give the commit. A file that has not been written since still
//! has the content that it had. Of a file that has, only the commit is left to go by.

use jiff::Timestamp;

use super::change::some_paths;
use super::differing::differing;
use super::record::{Captured, record};
use super::report::add_sentence;
use super::worktree::Worktree;
use crate::document::{Content, FileState};
use crate::git::{CommitId, Git, Status};
use crate::platform;

pub(super) fn reconstruct(
    tree: &Worktree,
    git: Option<&Git>,
    named: &[String],
    time: Timestamp,
    branch: Option<&str>,
    commit: Option<&str>,
) -> Captured {
    // Clients record a detached head as a branch called `HEAD`.
    let branch = branch.filter(|branch| !matches!(*branch, "" | "HEAD"));
    let checkout = git.and_then(|git| {
        let (status, moves) = platform::side_by_side(|| git.status(), || git.moves());
        let status = status?;
        let (later, earlier) = moves.split_at(moves.iter().take_while(|step| step.time > time).count());
        let left = later.iter().rev().find_map(|step| step.left.clone());
        let branch = match (left, earlier.is_empty()) {
            (Some(left), false) => Some(left).filter(|left| left.len() < 40 || CommitId::parse(left).is_none()),
            // With no checkout since, only a rename can have changed the branch's name.
            (None, false) => {
                let is_renamed =
                    |old: &&str| status.branch.as_deref() != Some(old) && git.renamed_branch(old).is_some();
                branch.filter(is_renamed).map(Into::into).or_else(|| status.branch.clone())
            }
            // A branch without commits has no reflog.
            (_, true) => branch.map(Into::into).or_else(|| status.branch.clone().filter(|_| status.head.is_none())),
        };
        let base = earlier.first().map(|step| step.to.clone());
        let base = base.or_else(|| git.tip_at(Some(branch.as_deref()?), time)).or_else(|| git.tip_at(None, time));
        let base = base.or_else(|| git.resolve(&CommitId::parse(commit?)?));
        let is_dated = earlier.is_empty() && status.head.is_some();
        Some(Checkout { git, status, branch, base, is_dated })
    });
    match checkout {
        Some(checkout) if checkout.base.is_some() || checkout.status.head.is_none() => checkout.at(tree, named, time),
        Some(_) => {
            let mut captured = by_file_times(tree, named, time);
            let why =
                "Git's history here starts after that time, so only the named files were compared, by their times.";
            add_sentence(&mut captured.baseline.unknown, why);
            captured
        }
        None => by_file_times(tree, named, time),
    }
}

struct Checkout<'a> {
    git: &'a Git<'a>,
    status: Status,
    /// The branch and the commit at that moment.
    branch: Option<String>,
    base: Option<CommitId>,
    /// Whether the reflog does not reach back, as in a later clone.
    is_dated: bool,
}

impl Checkout<'_> {
    fn at(self, tree: &Worktree, named: &[String], time: Timestamp) -> Captured {
        let committed = (self.base != self.status.head).then(|| self.git.committed_since(self.base.as_ref())).flatten();
        let differing = differing(tree, self.git, committed.unwrap_or_default(), &self.status);
        let rewritten: Vec<_> =
            named.iter().filter(|path| tree.written_after(path, time)).map(String::as_str).collect();
        let tracked = match rewritten[..] {
            [] => None,
            _ => self.git.fields(&[&["ls-files", "-z", "--"], &rewritten[..]].concat()),
        };
        let (mut restored, mut gone) = (Vec::new(), Vec::new());
        let mut content_then = |path: &String| match (differing.contains_key(path), tree.exists(path)) {
            _ if !rewritten.contains(&path.as_str()) => tree.content(path),
            (true, true) => Content::Overwritten,
            (true, false) => Content::Committed,
            (false, true) if tracked.as_ref().is_some_and(|tracked| tracked.contains(path)) => {
                restored.push(path.clone());
                Content::Committed
            }
            (false, true) => Content::Overwritten,
            (false, false) => {
                gone.push(path.clone());
                Content::Absent
            }
        };
        let named = named.iter().map(|path| FileState { path: path.clone(), content: content_then(path) }).collect();
        let uncommitted = differing.into_keys().filter(|path| !tree.written_after(path, time)).collect();
        let mut captured = record(tree, self.branch, self.base.as_ref(), named, uncommitted);
        let unknown = &mut captured.baseline.unknown;
        if self.is_dated {
            let why = "This checkout has no record of that time: the commit was told from commit dates, \
                       and what was uncommitted then cannot be told.";
            add_sentence(unknown, why);
        } else if !restored.is_empty() {
            let paths = some_paths(&restored);
            add_sentence(
                unknown,
                &format!("Written later, with the commit's content: {paths}. Uncommitted edits may be lost."),
            );
        }
        note_gone(unknown, &gone);
        captured
    }
}

fn by_file_times(tree: &Worktree, named: &[String], time: Timestamp) -> Captured {
    let mut gone = Vec::new();
    let mut content_then = |path: &String| match (tree.written_after(path, time), tree.exists(path)) {
        (false, _) => tree.content(path),
        (true, true) => Content::Overwritten,
        (true, false) => {
            gone.push(path.clone());
            Content::Absent
        }
    };
    let named = named.iter().map(|path| FileState { path: path.clone(), content: content_then(path) }).collect();
    let mut captured = record(tree, None, None, named, Vec::new());
    note_gone(&mut captured.baseline.unknown, &gone);
    captured
}

fn note_gone(unknown: &mut Option<String>, gone: &[String]) {
    if !gone.is_empty() {
        add_sentence(unknown, &format!("Not there now, and since when cannot be told: {}.", some_paths(gone)));
    }
}
