//! Work that was uncommitted where a handoff was written, and never came to this checkout.

use std::collections::BTreeSet;
use std::path::Path;

use super::differing::differing;
use super::worktree::Worktree;
use crate::document::{Baseline, Content, FileState};
use crate::git::{CommitId, Git};
use crate::settings::Context;

/// The files that are not as `baseline` has them although nothing has touched them here since its commit.
/// They are taken out of it, so that no comparison also calls them edited or gone.
pub fn take_missing(context: &Context, root: &Path, baseline: &mut Baseline) -> Vec<String> {
    let Some(tree) = Worktree::open(context, root) else { return Vec::new() };
    let touched = Git::open(&context.env, root).and_then(|git| {
        let base = CommitId::parse(baseline.commit.as_deref()?)?;
        Some(differing(&tree, &git, git.committed_since(Some(&base))?, &git.status()?))
    });
    let is_missing = |file: &mut FileState| {
        let is_untouched =
            touched.as_ref().map_or(!tree.exists(&file.path), |touched| !touched.contains_key(&file.path));
        let is_known = file.content != Content::Committed && tree.relative(&file.path).is_some();
        is_known && is_untouched && tree.content(&file.path) != file.content
    };
    let missing = baseline.named.extract_if(.., is_missing).chain(baseline.uncommitted.extract_if(.., is_missing));
    missing.map(|file| file.path).collect::<BTreeSet<_>>().into_iter().collect()
}
