//! Questions about work that git holds half done.

use std::fs;

use jiff::Timestamp;

use super::{CommitId, Git};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Rebase,
    Merge,
    CherryPick,
    Revert,
    /// `git am`.
    Patches,
    Bisect,
}

#[derive(Debug, Clone)]
pub struct Stash {
    pub id: CommitId,
    /// Such as `stash@{0}`.
    pub name: String,
    pub time: Timestamp,
    /// The branch that it was made on.
    pub branch: Option<String>,
}

/// The files by which git itself tells, the most specific first.
const MARKS: &[(&str, Operation)] = &[
    ("rebase-apply/applying", Operation::Patches),
    ("rebase-apply", Operation::Rebase),
    ("rebase-merge", Operation::Rebase),
    ("MERGE_HEAD", Operation::Merge),
    ("REVERT_HEAD", Operation::Revert),
    ("CHERRY_PICK_HEAD", Operation::CherryPick),
    ("sequencer", Operation::CherryPick),
    ("BISECT_LOG", Operation::Bisect),
];

impl Git<'_> {
    pub fn operation(&self) -> Option<Operation> {
        // In a worktree or a submodule, `.git` is a file that names the folder.
        let link = fs::read_to_string(self.top.join(".git")).unwrap_or_default();
        let folder = self.top.join(link.strip_prefix("gitdir: ").map_or(".git", str::trim_end));
        MARKS.iter().find(|(mark, _)| folder.join(mark).exists()).map(|(_, operation)| *operation)
    }

    /// The newest first.
    pub fn stashes(&self) -> Vec<Stash> {
        let log = self.fields(&["log", "-z", "--walk-reflogs", "-n100", "--format=%H %ct %gs", "refs/stash", "--"]);
        let parse = |(position, entry): (usize, &String)| {
            let [id, seconds, subject] = entry.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
            // `WIP on fix: …` or `On fix: …`.
            let branch = subject.split_once(": ").and_then(|(place, _)| place.rsplit(' ').next());
            Some(Stash {
                id: CommitId::parse(id)?,
                name: format!("stash@{{{position}}}"),
                time: Timestamp::from_second(seconds.parse().ok()?).ok()?,
                branch: branch.map(Into::into),
            })
        };
        log.unwrap_or_default().iter().enumerate().filter_map(parse).collect()
    }
}
