//! What git says of a project's worktrees and branches.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::git::Git;
use crate::settings::{Context, Environment};

/// The folders of this project's checkouts, but for those that lie inside another.
pub fn of_project(context: &Context) -> Vec<PathBuf> {
    let project = &context.project;
    let has_worktrees = project.root != project.main_root || project.root.join(".git/worktrees").exists();
    let git = Git::open(&context.env, &project.root).filter(|_| has_worktrees);
    let listed = git.and_then(|git| git.fields(&["worktree", "list", "--porcelain", "-z"])).unwrap_or_default();
    let mut folders: Vec<_> =
        listed.iter().filter_map(|field| field.strip_prefix("worktree ")).map(PathBuf::from).collect();
    folders.push(project.root.clone());
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}

pub struct Branches<'a> {
    git: Git<'a>,
    local: HashMap<String, Branch>,
    remote_tips: HashSet<String>,
    /// The branch that work is merged into.
    trunk: Option<String>,
    merged: HashSet<String>,
}

pub struct Branch {
    tip: String,
    pub committed: Timestamp,
    /// Where it is checked out.
    pub worktree: Option<PathBuf>,
}

impl<'a> Branches<'a> {
    /// `None` where there is no repository.
    pub fn of(env: &'a Environment, project: &Path) -> Option<Self> {
        let git = Git::open(env, project)?;
        let format = "--format=%(refname)%00%(objectname)%00%(committerdate:unix)%00%(symref)%00%(worktreepath)";
        let (mut local, mut remote_tips, mut trunk, mut trunks) = (HashMap::new(), HashSet::new(), None, Vec::new());
        for line in git.output(&["for-each-ref", format, "refs/heads", "refs/remotes"])?.lines() {
            let [name, tip, time, target, worktree] = line.split('\0').collect::<Vec<_>>()[..] else { continue };
            if let Some(name) = name.strip_prefix("refs/heads/") {
                let committed =
                    time.parse().ok().and_then(|time| Timestamp::from_second(time).ok()).unwrap_or_default();
                let worktree = (!worktree.is_empty()).then(|| worktree.into());
                local.insert(name.to_owned(), Branch { tip: tip.into(), committed, worktree });
            } else {
                remote_tips.insert(tip.to_owned());
                if let Some(name) = target.strip_prefix("refs/remotes/origin/") {
                    trunk = Some(name.to_owned());
                    trunks.push(format!("--merged={tip}"));
                }
            }
        }
        let trunk = trunk.or_else(|| {
            ["main", "master", "trunk"].into_iter().find(|name| local.contains_key(*name)).map(String::from)
        });
        trunks.extend(trunk.as_ref().and_then(|trunk| local.get(trunk)).map(|trunk| format!("--merged={}", trunk.tip)));
        let mut merged = HashSet::new();
        if local.len() > 1 && !trunks.is_empty() {
            let arguments =
                ["for-each-ref", "--format=%(refname:lstrip=2)"].into_iter().chain(trunks.iter().map(|it| &**it));
            merged.extend(git.output(&arguments.chain(["refs/heads"]).collect::<Vec<_>>())?.lines().map(String::from));
        }
        Some(Self { git, local, remote_tips, trunk, merged })
    }

    pub fn named(&self, name: &str) -> Option<&Branch> {
        self.local.get(name)
    }

    /// Before the first commit there is none, and no name says that its branch was deleted.
    pub fn is_empty(&self) -> bool {
        self.local.is_empty()
    }

    pub fn checked_out_in(&self, folder: &Path) -> Option<&str> {
        self.local.iter().find(|(_, branch)| branch.worktree.as_deref() == Some(folder)).map(|(name, _)| &**name)
    }

    pub fn is_trunk(&self, name: &str) -> bool {
        self.trunk.as_deref() == Some(name)
    }

    pub fn is_merged(&self, name: &str) -> bool {
        self.merged.contains(name) && !self.is_trunk(name)
    }

    /// Its commits that no remote has. Without a remote there is nowhere to push.
    pub fn unpushed(&self, branch: &Branch) -> usize {
        if self.remote_tips.is_empty() || self.remote_tips.contains(&branch.tip) {
            return 0;
        }
        let count = self.git.output(&["rev-list", "--count", &branch.tip, "--not", "--remotes"]);
        count.and_then(|count| count.trim().parse().ok()).unwrap_or(0)
    }
}
