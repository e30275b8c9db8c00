//! Edits that only a file's time shows: the person's, a formatter's, another agent's.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::differing::differing;
use super::worktree::Worktree;
use crate::evidence::places::is_markdown;
use crate::git::{CommitId, Git, Move, Status};
use crate::settings::Context;

/// Asks git once a checkout, however many facts are held against it.
#[derive(Default)]
pub struct LaterEdits(RefCell<HashMap<PathBuf, Survey>>);

struct Survey {
    /// `None` without git.
    status: Option<Status>,
    moves: Vec<Move>,
    /// The file last written among those that differ from each commit, or from `HEAD`.
    newest: HashMap<Option<CommitId>, Option<(Timestamp, String)>>,
}

impl LaterEdits {
    /// A file other than Markdown that was written after `time`. With git, its content must differ
    /// from that moment's commit too; without, only the `known` files are looked at.
    pub fn after<'a>(
        &self,
        context: &Context,
        root: &Path,
        known: impl Iterator<Item = &'a str>,
        time: Timestamp,
    ) -> Option<String> {
        let git = || Git::open(&context.env, root);
        let mut surveys = self.0.borrow_mut();
        let Survey { status, moves, newest } = surveys.entry(root.into()).or_insert_with(|| Survey {
            status: git().and_then(|git| git.status()),
            moves: git().map(|git| git.moves()).unwrap_or_default(),
            newest: HashMap::new(),
        });
        let base = moves.iter().find(|step| step.time <= time).map(|step| step.to.clone());
        let base = base.filter(|base| status.as_ref().is_some_and(|status| status.head.as_ref() != Some(base)));
        let newest = newest.entry(base).or_insert_with_key(|base| {
            let tree = Worktree::open(context, root)?;
            let candidates: BTreeSet<String> = match git().zip(status.as_ref()) {
                Some((git, status)) => {
                    let committed = base.as_ref().and_then(|base| git.committed_since(Some(base)));
                    differing(&tree, &git, committed.unwrap_or_default(), status).into_keys().collect()
                }
                None => known.filter_map(|path| tree.relative(path)).collect(),
            };
            let code = candidates.into_iter().filter(|path| !is_markdown(path));
            code.filter_map(|path| Some((tree.time_of_file(&path)?, path))).max()
        });
        newest.clone().filter(|(written, _)| *written > time).map(|(_, path)| path)
    }
}
