//! The project that a folder belongs to. Found without starting git, since hooks have 5 ms.

use std::path::{Path, PathBuf};

use crate::files::paths;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// The top of this checkout; without git, the folder with `.handoff.toml`, or else the folder itself.
    pub root: PathBuf,
    /// The main checkout, which linked worktrees share. It names the project in the private store.
    pub main_root: PathBuf,
    pub in_git: bool,
}

impl Project {
    pub fn around(folder: &Path) -> Self {
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let nearest = |is_root: fn(&Path) -> bool| folder.ancestors().find(|ancestor| is_root(ancestor));
        let checkout = nearest(paths::is_checkout);
        let root =
            checkout.or_else(|| nearest(|folder| folder.join(".handoff.toml").exists())).unwrap_or(&folder).to_owned();
        let main_root = main_checkout(&root).unwrap_or_else(|| root.clone());
        Self { root, main_root, in_git: checkout.is_some() }
    }
}

/// A linked worktree's `.git` is a file that leads, through `commondir`, to the shared repository.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let small_file = |path: PathBuf| crate::files::read_text(&path, crate::files::Limit::NOTES).ok();
    let link = small_file(root.join(".git"))?;
    let git_folder = root.join(link.strip_prefix("gitdir:")?.trim());
    let common = dunce::canonicalize(git_folder.join(small_file(git_folder.join("commondir"))?.trim())).ok()?;
    Some(if common.ends_with(".git") { common.parent()?.to_owned() } else { common })
}
