//! Whether a file came with a repository, and so may be a stranger's.

use std::path::Path;

use crate::git::Git;
use crate::settings::{Environment, Project};

/// True for a tracked file, for one reached through a tracked link, and inside a checkout that git cannot read.
pub fn came_with_repository(env: &Environment, file: &Path) -> bool {
    let real = dunce::canonicalize(file).ok();
    let links = file.ancestors().filter(|ancestor| ancestor.is_symlink());
    real.as_deref().into_iter().chain(links).any(|path| may_be_tracked(env, path))
}

fn may_be_tracked(env: &Environment, path: &Path) -> bool {
    let Some(folder) = path.parent().filter(|folder| Project::around(folder).in_git) else { return false };
    let listed = || Git::open(env, folder)?.output(&["ls-files", "--", path.file_name()?.to_str()?]);
    path.iter().any(|part| part == ".git") || listed().is_none_or(|listed| !listed.is_empty())
}
