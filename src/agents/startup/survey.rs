//! Reading the files that a client would read, and keeping count of them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::loadout::{Allowance, Cut, Loaded, Loadout, Role, Unloaded};
use crate::agents::project_files;
use crate::agents::reading::folders;
use crate::files::paths;
use crate::files::{self, Limit};
use crate::settings::{Context, Environment};

/// How deep to look below a folder. It also ends a loop of links.
const MAX_DEPTH: usize = 6;

pub struct Survey<'a> {
    pub env: &'a Environment,
    pub context: &'a Context,
    /// The launch folder, with links resolved.
    pub cwd: PathBuf,
    found: Loadout,
    /// The real paths of what is loaded, or explained.
    loaded: HashSet<PathBuf>,
    explained: HashSet<PathBuf>,
    /// The files and folders that the client asks the system for, whether or not they exist.
    sought: BTreeSet<PathBuf>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        let (loaded, explained, sought) = Default::default();
        Self {
            env: &context.env,
            context,
            cwd: paths::real(&context.env.cwd),
            found: Loadout::default(),
            loaded,
            explained,
            sought,
        }
    }

    /// The top of the git checkout, or else the launch folder.
    pub fn root(&self) -> PathBuf {
        if self.context.project.in_git { self.context.project.root.clone() } else { self.cwd.clone() }
    }

    /// The folders from the top of the file system down to the launch folder.
    pub fn ancestors(&self) -> Vec<PathBuf> {
        let mut folders: Vec<_> = self.cwd.ancestors().map(Path::to_owned).collect();
        folders.reverse();
        folders
    }

    /// The folders from [`Self::root`] down to the launch folder.
    pub fn chain(&self) -> Vec<PathBuf> {
        let root = self.root();
        self.ancestors().into_iter().filter(|folder| folder.starts_with(&root)).collect()
    }

    /// A file's text, unless it is missing, unreadable or loaded already.
    pub fn read(&mut self, path: &Path) -> Option<String> {
        self.seek(path);
        if path.symlink_metadata().is_err() || self.loaded.contains(&paths::real(path)) {
            return None;
        }
        files::read_text(path, Limit::MARKDOWN).map_err(|error| self.leave(path, error.cause())).ok()
    }

    pub fn load(&mut self, path: &Path, role: Role, text: &str) {
        self.loaded.insert(paths::real(path));
        if !text.trim().is_empty() {
            self.found.loaded.push(Loaded { path: path.into(), role, text: text.trim().into() });
        }
    }

    /// Loads a file as it stands, and gives its text.
    pub fn load_whole(&mut self, path: &Path, role: Role) -> Option<String> {
        self.read(path).inspect(|text| self.load(path, role, text))
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.found.loaded.iter().any(|loaded| loaded.text == text.trim())
    }

    /// Notes why the client does not load `path`, if that exists. The first reason stands.
    pub fn leave(&mut self, path: &Path, reason: &str) {
        if path.symlink_metadata().is_ok() {
            self.note(path, reason);
        }
    }

    /// As [`Self::leave`], also for a path that does not exist.
    pub fn note(&mut self, path: &Path, reason: &str) {
        if self.explained.insert(paths::real(path)) {
            self.found.unloaded.push(Unloaded { path: path.into(), reason: reason.into() });
        }
    }

    /// Notes that the client reads `folder`, even if it finds nothing there.
    pub fn look_in(&mut self, folder: &Path) {
        self.explained.insert(paths::real(folder));
    }

    /// Notes that the client looks for `path`, and would take another case of it where the file system does.
    pub fn seek(&mut self, path: &Path) {
        self.sought.insert(path.into());
    }

    /// The first of `candidates` that exists. It hides the others.
    pub fn first_of(&mut self, candidates: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        let candidates = Vec::from_iter(candidates);
        candidates.iter().for_each(|path| self.seek(path));
        let mut existing = candidates.into_iter().filter(|path| path.is_file());
        let first = existing.next()?;
        existing.for_each(|other| self.leave(&other, &format!("{} takes its place", folders::name(&first))));
        Some(first)
    }

    pub fn leave_above_root(&mut self, names: &[&str]) {
        let reason =
            if self.context.project.in_git { "it is above the git root" } else { "it is above the launch folder" };
        for folder in self.root().ancestors().skip(1) {
            names.iter().for_each(|name| self.leave(&folder.join(name), reason));
        }
    }

    /// Notes the files called one of `names` in the checkout's folders below the launch folder.
    pub fn leave_below(&mut self, names: &[&str], reason: &str) {
        if !self.context.project.in_git {
            return;
        }
        let mut walk = ignore::WalkBuilder::new(&self.cwd);
        walk.git_global(false).max_depth(Some(MAX_DEPTH)).sort_by_file_path(Path::cmp);
        for entry in walk.build().flatten() {
            if entry.depth() > 1 && names.contains(&folders::name(entry.path())) {
                self.leave(entry.path(), reason);
            }
        }
    }

    pub fn cut(&mut self, path: &Path, allowance: Allowance, text: &str, line: usize) {
        let line_text = text.lines().nth(line.saturating_sub(1)).unwrap_or_default().to_owned();
        self.loaded.insert(paths::real(path));
        self.found.cuts.push(Cut { path: path.into(), allowance, line, line_text });
    }

    pub fn warn_if_nearly_spent(&mut self, allowance: Allowance) {
        if allowance.used <= allowance.limit
            && allowance.used > 0
            && allowance.used >= allowance.limit - allowance.limit / 4
        {
            self.found.nearly_spent.push(allowance);
        }
    }

    /// Adds what other clients would read here, and drops what was loaded after all.
    pub(super) fn finish(mut self, client: &str) -> Loadout {
        self.note_other_cases();
        for folder in self.chain() {
            let skills = project_files::CLIENT_FOLDERS
                .iter()
                .chain(project_files::SHARED_FOLDERS)
                .map(|vendor| folder.join(vendor).join("skills"));
            for path in project_files::INSTRUCTIONS.iter().map(|name| folder.join(name)).chain(skills) {
                let path = as_on_disk(&path).unwrap_or(path);
                let inside = if path.is_dir() { files_below(&path) } else { vec![path.clone()] };
                let is_known = |file: &PathBuf| {
                    self.loaded.contains(&paths::real(file)) || self.explained.contains(&paths::real(file))
                };
                if !inside.is_empty() && !inside.iter().any(is_known) {
                    self.leave(&path, &format!("{client} does not look there"));
                }
            }
        }
        self.found.unloaded.retain(|unloaded| !self.loaded.contains(&paths::real(&unloaded.path)));
        self.found
    }

    fn note_other_cases(&mut self) {
        let sought = std::mem::take(&mut self.sought);
        for path in &sought {
            let Some(found) = as_on_disk(path).filter(|found| !sought.contains(found)) else { continue };
            let right = project_files::name_in_right_case(&found).unwrap_or(folders::name(path));
            let reason = project_files::case_warning(right);
            if path.exists() {
                self.found.loaded_by_case.push(Unloaded { path: found, reason });
            } else {
                self.note(&found, &reason);
            }
        }
    }
}

/// `path` with the case that its name, and a hidden folder that holds it, have on the disk.
fn as_on_disk(path: &Path) -> Option<PathBuf> {
    let parent = path.parent()?;
    let parent = if folders::name(parent).starts_with('.') { as_on_disk(parent)? } else { parent.into() };
    let name = folders::name(path);
    let alike = folders::entries(&parent).into_iter().filter(|entry| folders::name(entry).eq_ignore_ascii_case(name));
    alike.min_by_key(|entry| folders::name(entry) != name)
}

/// Every file in `folder` and below, in the order of their paths.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).follow_links(true).max_depth(Some(MAX_DEPTH)).sort_by_file_path(Path::cmp);
    walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}
