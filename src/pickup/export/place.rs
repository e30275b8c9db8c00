//! What an export says of the checkout: where its commit can be had, and what is not in that commit.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::patch::{Change, Obstacle, Patch};
use crate::document::Baseline;
use crate::error::{Error, Result};
use crate::git::{Git, Status};
use crate::redact::Redactor;
use crate::settings::Environment;
use crate::sorting;
use crate::text::prose;

#[derive(Default)]
pub struct Place {
    /// Without their bullets, and not yet redacted.
    pub lines: Vec<String>,
    pub patch: Patch,
    pub left_behind: Vec<LeftBehind>,
}

#[derive(Serialize)]
pub struct LeftBehind {
    pub path: String,
    /// None if no patch was asked for.
    pub why: Option<Obstacle>,
}

impl Place {
    /// With `patch_room`, the `uncommitted` files go into a patch of at most that many bytes.
    pub fn of(
        env: &Environment,
        root: &Path,
        baseline: &Baseline,
        uncommitted: &[String],
        redactor: &Redactor,
        patch_room: Option<usize>,
    ) -> Result<Self> {
        let git = Git::open(env, root);
        let Some((git, status)) = git.as_ref().and_then(|git| Some((git, git.status()?))) else {
            if patch_room.is_some() {
                return Err(Error::new(format!(
                    "cannot make a patch: git cannot read a repository in {}",
                    root.display()
                ))
                .hint("leave out --patch, and send the files yourself"));
            }
            return Ok(Self { lines: vec![without_checkout(root, baseline)], ..Self::default() });
        };
        let mut lines = position(git, &status);
        let behind = |path: &String, why| LeftBehind { path: redactor.clean(path), why };
        let Some(room) = patch_room.filter(|_| !uncommitted.is_empty()) else {
            lines.push(staying_behind(uncommitted));
            let left_behind = uncommitted.iter().map(|path| behind(path, None)).collect();
            return Ok(Self { lines, patch: Patch::default(), left_behind });
        };
        let is_new = |path: &String| status.uncommitted.get(path).is_none_or(|file| file.blob.is_none());
        let changes: Vec<_> =
            uncommitted.iter().map(|path| Change { path: path.clone(), is_new: is_new(path) }).collect();
        let patch = Patch::of(git, root, &changes, redactor, room);
        lines.extend(carried(&patch));
        let left_behind = patch.left_out.iter().map(|(path, why)| behind(path, Some(*why))).collect();
        Ok(Self { lines, patch, left_behind })
    }
}

fn without_checkout(root: &Path, recorded: &Baseline) -> String {
    if root.is_dir() {
        return "It is in no repository that git can read: all of its files stay behind.".into();
    }
    let branch = recorded.branch.as_ref().map(|branch| format!(" Its branch was {}.", prose::code(branch)));
    let commit = recorded.commit.as_ref().map(|commit| format!(" Its commit was {}.", prose::code(commit)));
    let gone = "The project's folder is gone, so what was pushed or left uncommitted cannot be told.".to_owned();
    [gone].into_iter().chain(branch).chain(commit).collect()
}

fn position(git: &Git, status: &Status) -> Vec<String> {
    let repository = match git.remote_address() {
        Some(address) => public_address(&address)
            .map_or("Its remote is a local folder.".into(), |it| format!("Repository: {}", prose::code(&it))),
        None => "The repository has no remote.".into(),
    };
    let branch = status.branch.as_ref().map_or("No branch".into(), |branch| format!("Branch {}", prose::code(branch)));
    let commit = match &status.head {
        None => ", before its first commit.".into(),
        Some(head) => {
            let mut holders = git.remote_branches_with(head);
            sorting::by_key(&mut holders, |name| {
                name.split_once('/').map(|(_, branch)| branch) != status.branch.as_deref()
            });
            let pushed =
                holders.first().map_or("**not pushed**".into(), |name| format!("pushed to {}", prose::code(name)));
            format!(" at commit {}, which is {pushed}.", prose::code(&head.as_str()[..12]))
        }
    };
    vec![repository, branch + &commit]
}

/// Without a user's name and password. None for a folder of this machine.
fn public_address(address: &str) -> Option<String> {
    match address.split_once("://") {
        Some(("file", _)) => None,
        Some((scheme, rest)) => Some(format!("{scheme}://{}", rest.rsplit_once('@').map_or(rest, |(_, host)| host))),
        // `git@host:path`, but not `C:\path`.
        None => {
            address.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/')).map(|_| address.into())
        }
    }
}

fn staying_behind(paths: &[String]) -> String {
    match paths.len() {
        0 => "Nothing is uncommitted.".into(),
        count => {
            format!("Uncommitted work **stays behind**, in {}: {}.", prose::count(count, "file"), prose::some_of(paths))
        }
    }
}

/// What `patch` carries, and each reason for which it lacks a file.
fn carried(patch: &Patch) -> Vec<String> {
    let mut by_obstacle = BTreeMap::<Obstacle, Vec<String>>::new();
    patch.left_out.iter().for_each(|(path, obstacle)| by_obstacle.entry(*obstacle).or_default().push(path.clone()));
    let left_out = by_obstacle
        .iter()
        .map(|(why, paths)| format!("**Left out** of the patch, as {}: {}.", why.phrase(), prose::some_of(paths)));
    let files = prose::count(patch.files.len(), "file");
    let carried = (!patch.files.is_empty())
        .then(|| format!("The patch below has the uncommitted work in {files}: {}.", prose::some_of(&patch.files)));
    carried.into_iter().chain(left_out).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_keeps_no_login_and_no_folder() {
        let addresses =
            ["https://ola:pw@git.test/a.git", "git@git.test:a.git", "/srv/a.git", "../a", r"C:\a", "file:///a"];
        let public = addresses.map(|address| public_address(address).unwrap_or_default());
        assert_eq!(public, ["https://git.test/a.git", "git@git.test:a.git", "", "", "", ""]);
    }
}
