//! The folders of a session, and which of the paths that it recorded are the project's work.

use std::collections::HashSet;
use std::path::Path;

use super::products;
use crate::files::paths;
use crate::session::Session;
use crate::session::recorded_path::{join, within};

/// No session works in more checkouts than this.
const MOST_TREES: usize = 64;

pub fn is_markdown(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "markdown"].iter().any(|markdown| extension.eq_ignore_ascii_case(markdown))
}

/// The folders of one session.
pub struct Places {
    cwd: String,
    /// The repository around `cwd` if it is still there, else `cwd`.
    project: String,
    /// The project's other name, behind a symbolic link.
    real_project: Option<String>,
    home: Option<String>,
    other_trees: Vec<Tree<String>>,
}

/// A checkout, or what stands for one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Tree<Root> {
    root: Root,
    /// Whether it is the project or one of its worktrees.
    is_own: bool,
}

impl Places {
    pub fn of(session: &Session) -> Self {
        let cwd = session.cwd.as_deref().map(text).unwrap_or_default();
        let project = checkout_around(&cwd).unwrap_or_else(|| cwd.clone());
        let real_project = dunce::canonicalize(Path::new(&project)).ok().map(|real| text(&real));
        let home = match cwd.split('/').collect::<Vec<_>>()[..] {
            [root, parent @ ("home" | "Users"), user, ..] => Some(format!("{root}/{parent}/{user}")),
            ["", "root", ..] => Some("/root".into()),
            _ => None,
        };
        let mut places = Self { cwd, project, real_project, home, other_trees: Vec::new() };
        session.workdir.iter().for_each(|workdir| places.note_start(&text(workdir)));
        let (mut seen, mut last) = (HashSet::new(), None);
        for (_, command) in session.commands() {
            if let Some(start) = command.cwd.as_deref()
                && last.replace(start) != Some(start)
                && seen.len() < MOST_TREES
                && seen.insert(start)
            {
                places.note_start(start);
            }
        }
        places
    }

    /// A folder that commands started in is a tree, unless it lies in one or is temporary.
    fn note_start(&mut self, start: &str) {
        let start = self.resolve(None, start);
        let checkout = checkout_around(&start);
        if let Some(root) = checkout.clone().filter(|root| is_linked_worktree(Path::new(root))) {
            self.add_worktree(root);
        } else if self.tree_of(&start).is_none() && (checkout.is_some() || !self.is_scratch(&start)) {
            let root = checkout.unwrap_or(start);
            if within(&root, &self.project).is_none() {
                self.other_trees.push(Tree { root, is_own: false });
            }
        }
    }

    /// `root` is resolved.
    pub fn add_worktree(&mut self, root: String) {
        if root != self.project && self.other_trees.len() < MOST_TREES {
            self.other_trees.retain(|tree| within(&root, &tree.root).is_none());
            self.other_trees.push(Tree { root, is_own: true });
        }
    }

    /// `path` in full, for a command that started in `start` (by default the session's folder).
    pub fn resolve(&self, start: Option<&str>, path: &str) -> String {
        let behind = |marks: &[&str]| marks.iter().find_map(|mark| within(mark, path));
        let whole = if let (Some(home), Some(rest)) = (&self.home, behind(&["~", "$HOME", "${HOME}"])) {
            join(home, rest)
        } else if let Some(rest) = behind(&["$(git rev-parse --show-toplevel)"]) {
            join(&self.project, rest)
        } else {
            join(start.unwrap_or(&self.cwd), behind(&["$PWD", "$(pwd)"]).unwrap_or(path))
        };
        self.respelt(&whole).unwrap_or(whole)
    }

    /// `folder` is relative to the project's root.
    pub fn resolve_in_project(&self, folder: &str) -> String {
        self.resolve(Some(&self.project), folder)
    }

    /// A path of the project under its other names: in another letter case, behind a link, or as Git Bash writes a drive.
    fn respelt(&self, path: &str) -> Option<String> {
        if self.project.is_empty() || path.starts_with(&self.project) {
            return None;
        }
        let by_drive = self.project.split_once(':').map(|(drive, rest)| format!("/{drive}{rest}"));
        let mut names = [&self.project].into_iter().chain(&self.real_project).chain(&by_drive);
        names.find_map(|name| {
            let (start, rest) = path.split_at_checked(name.len())?;
            let is_same = (rest.is_empty() || rest.starts_with('/')) && start.to_lowercase() == name.to_lowercase();
            is_same.then(|| format!("{}{rest}", self.project))
        })
    }

    /// A resolved folder as [`CheckRun::folder`](super::CheckRun::folder) gives it.
    pub fn shown(&self, folder: &str) -> Option<String> {
        let relative = within(&self.cwd, folder).map(str::to_owned).or_else(|| {
            let levels = within(&self.project, &self.cwd)?.split('/').count();
            Some(join(&"../".repeat(levels), within(&self.project, folder)?))
        });
        Some(relative.unwrap_or_else(|| folder.into())).filter(|folder| !folder.is_empty())
    }

    /// Whether `path` is in the project or a worktree of it. Without a recorded folder, any path may be.
    pub fn is_in_project(&self, path: &str) -> bool {
        self.project.is_empty() || self.tree_of(path).is_some_and(|tree| tree.is_own)
    }

    /// Whether a change to `path` bears on a check in `folder`. What runs in no tree may use the project.
    pub fn bears_on(&self, path: &str, folder: &str) -> bool {
        match (self.tree_of(path), self.tree_of(folder)) {
            (Some(changed), Some(checked)) => changed.root == checked.root,
            (changed, _) => changed.is_some_and(|tree| tree.is_own) || within(folder, path).is_some(),
        }
    }

    /// The innermost tree that holds `path`. Agents keep worktrees in a hidden folder, as `.worktrees/fix`.
    fn tree_of<'a>(&'a self, path: &'a str) -> Option<Tree<&'a str>> {
        // The search for all places is slow to set up, and most paths have none.
        let marks = path.contains("worktrees/").then(|| path.rmatch_indices("worktrees/"));
        let by_name = marks.into_iter().flatten().find_map(|(at, mark)| {
            let holder = path[..at].trim_end_matches('/').rsplit('/').next()?;
            let end = path[at + mark.len()..].find('/').map_or(path.len(), |slash| at + mark.len() + slash);
            (holder.starts_with('.') && holder != ".git").then_some(Tree { root: &path[..end], is_own: true })
        });
        let others = self.other_trees.iter().map(|tree| Tree { root: tree.root.as_str(), is_own: tree.is_own });
        let known = others.chain([Tree { root: self.project.as_str(), is_own: true }]);
        let holding = known.filter(|tree| within(tree.root, path).is_some());
        let holds_project = |tree: &Tree<&str>| within(tree.root, &self.project).is_some();
        holding.chain(by_name.filter(|tree| !holds_project(tree))).max_by_key(|tree| tree.root.len())
    }

    /// Whether a resolved path is a build's product, a cache or one of an agent's own files.
    pub fn is_generated(&self, path: &str) -> bool {
        match self.tree_of(path).and_then(|tree| within(tree.root, path)) {
            Some(inside) => products::is_product_in_checkout(inside),
            None => products::is_product(path) || path.starts_with('$') || within("/dev", path).is_some(),
        }
    }

    /// The same, or a temporary file.
    pub fn is_scratch(&self, path: &str) -> bool {
        const TEMPORARY: &[&str] = &["/proc", "/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var"];
        let in_home = || self.home.iter().map(String::as_str).chain(["~"]).find_map(|home| within(home, path));
        self.is_generated(path)
            || self.tree_of(path).is_none()
                && (TEMPORARY.iter().any(|folder| within(folder, path).is_some())
                    || path.contains("/AppData/Local/Temp/")
                    || in_home().is_some_and(|rest| rest.starts_with('.')))
    }
}

/// As against a repository of its own, or a submodule.
pub fn is_linked_worktree(root: &Path) -> bool {
    std::fs::read_to_string(root.join(".git")).is_ok_and(|link| link.contains("/worktrees/"))
}

fn text(path: &Path) -> String {
    join("", &path.to_string_lossy())
}

fn checkout_around(folder: &str) -> Option<String> {
    let folder = Some(Path::new(folder)).filter(|folder| folder.is_absolute())?;
    folder.ancestors().find(|folder| paths::is_checkout(folder)).map(text)
}
