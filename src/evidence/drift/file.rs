//! Drift for somebody else's handoff, which records no baseline.

use std::path::Path;

use super::compare::compare;
use super::past::reconstruct;
use super::record::{named_paths, record};
use super::report::Drift;
use super::worktree::{self, Worktree};
use crate::document::{Content, FileState};
use crate::git::Git;
use crate::settings::{Context, Project};
use crate::sorting;

/// Drift for a file that records no baseline: from the commit that last changed it, else from its time.
pub fn since_file(context: &Context, file: &Path, named: &[String]) -> Drift {
    let file = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let around = Project::around(file.parent().unwrap_or(&file));
    // A file in no repository, such as one in the temp directory, speaks of the caller's project.
    let root = if around.in_git { &around.root } else { &context.project.root };
    let written = file.metadata().ok().and_then(|metadata| worktree::modified(&metadata));
    let (Some(tree), Some(written)) = (Worktree::open(context, root), written) else {
        return Drift::untold("When this file was written cannot be told.");
    };
    let own = file.to_str().and_then(|file| tree.relative(file));
    let named = named_paths(&tree, &readings(&tree, own.as_deref(), named));
    let git = Git::open(&context.env, root);
    let committed = git.as_ref().zip(own.as_deref()).and_then(|(git, own)| {
        let commit = git.last_change(own)?;
        git.output(&["status", "--porcelain", "--", own])?.is_empty().then_some((git, commit))
    });
    let baseline = match committed {
        Some((git, commit)) => {
            let named = named.into_iter().map(|path| FileState { path, content: Content::Committed }).collect();
            let mut baseline = record(&tree, None, Some(&commit), named, Vec::new()).baseline;
            if !git.has_parent(&commit) && git.is_shallow() {
                baseline.unknown = Some("This clone is shallow: the file may be older than its history shows.".into());
            }
            baseline
        }
        None => {
            // What a foreign file names is a guess: a path that is not there may never have been a file.
            let tracked = git.as_ref().and_then(Git::files).unwrap_or_default();
            let has_been = |path: &String| tree.exists(path) || tracked.contains(path);
            let named: Vec<_> = named.into_iter().filter(has_been).collect();
            reconstruct(&tree, git.as_ref(), &named, written, None, None).baseline
        }
    };
    compare(context, &tree, git.as_ref(), &baseline, written, own.as_deref())
}

/// What the document at `own` may mean by each path that it names: one from its own folder, or from any above it.
fn readings(tree: &Worktree, own: Option<&str>, named: &[String]) -> Vec<String> {
    let folders: Vec<_> = own.map_or(vec![Path::new("")], |own| Path::new(own).ancestors().skip(1).collect());
    let of_path = |path: &String| {
        let all: Vec<_> = folders.iter().filter_map(|folder| tree.relative(folder.join(path).to_str()?)).collect();
        // If none is there, any of them may have been removed since.
        let is_gone = !all.iter().any(|path| tree.exists(path));
        all.into_iter().filter(move |path| is_gone || tree.exists(path)).map(move |path| (is_gone, path))
    };
    // Only so many paths are compared, and guesses must not crowd out files.
    let mut readings: Vec<_> = named.iter().flat_map(of_path).collect();
    sorting::by_key(&mut readings, |(is_gone, _)| *is_gone);
    readings.into_iter().map(|(_, path)| path).collect()
}
