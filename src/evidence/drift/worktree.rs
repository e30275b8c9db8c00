//! The files of a project as they are now, reached by paths that may come from anyone's document.

use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};

use super::is_markdown;
use crate::agents::project_files;
use crate::document::Content;
use crate::evidence::run_folder;
use crate::settings::Context;
use crate::text::prose;

/// Past these, a file's size and time stand in for its content.
const LARGEST_HASHED: u64 = 16 << 20;
const MOST_HASHED: usize = 2_000;

/// A file's time and the transcript's record of the edit differ a little, and some disks round times up.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

/// Running a check writes these, and not every project ignores them.
const CACHES: [&str; 6] = ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules", ".ds_store"];

pub struct Worktree {
    pub root: PathBuf,
    /// Our own state, should the project be the home folder.
    state: PathBuf,
    store: Option<PathBuf>,
}

impl Worktree {
    /// `None` when the folder is gone.
    pub fn open(context: &Context, root: &Path) -> Option<Self> {
        let root = dunce::canonicalize(root).ok().filter(|root| root.is_dir())?;
        let store = project_files::store_setting(context).map(|store| root.join(store.value));
        Some(Self { root, state: context.env.state_folder(), store })
    }

    /// `path` in the form that git prints, unless it leaves the project or enters `.git`.
    pub fn relative(&self, path: &str) -> Option<String> {
        let path = Path::new(path);
        let mut parts = Vec::new();
        for component in path.strip_prefix(&self.root).unwrap_or(path).components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(parts.pop()?),
                Component::Normal(part) if !part.eq_ignore_ascii_case(".git") => parts.push(part.to_str()?),
                _ => return None,
            }
        }
        (!parts.is_empty()).then(|| parts.join("/"))
    }

    /// Where `path` really is, if it exists and no symbolic link takes it out of the project.
    pub fn resolve(&self, path: &str) -> Option<PathBuf> {
        let real = dunce::canonicalize(self.root.join(self.relative(path)?)).ok()?;
        self.relative(real.to_str()?).map(|_| real)
    }

    /// Like [`Self::resolve`], but a last symbolic link stays one, as it does for git.
    fn entry(&self, path: &str) -> Option<(PathBuf, Metadata)> {
        let path = self.relative(path)?;
        let entry = match path.rsplit_once('/') {
            Some((folder, name)) => self.resolve(folder)?.join(name),
            None => self.root.join(path),
        };
        entry.symlink_metadata().ok().map(|metadata| (entry, metadata))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.entry(path).is_some_and(|(_, metadata)| metadata.is_file())
    }

    pub fn time_of_file(&self, path: &str) -> Option<Timestamp> {
        self.entry(path).filter(|(_, metadata)| !metadata.is_dir()).and_then(|(_, metadata)| modified(&metadata))
    }

    /// Whether the file was written after `time`. Of a file that is gone, its folder tells whether it may have been.
    pub fn written_after(&self, path: &str, time: Timestamp) -> bool {
        let nearest = match self.entry(path) {
            Some((_, metadata)) if metadata.is_dir() => None,
            Some((_, metadata)) => Some(metadata),
            None => {
                let folder = Path::new(path).ancestors().find_map(|folder| self.resolve(folder.to_str()?));
                folder.as_ref().unwrap_or(&self.root).metadata().ok()
            }
        };
        nearest.and_then(|metadata| modified(&metadata)).is_some_and(|at| at.duration_since(time) > CLOCK_SLACK)
    }

    pub fn content(&self, path: &str) -> Content {
        let Some((entry, metadata)) = self.entry(path) else { return Content::Absent };
        let mut hasher = Sha256::new();
        if metadata.is_symlink() {
            hasher.update(fs::read_link(&entry).unwrap_or_default().as_os_str().as_encoded_bytes());
        } else if !metadata.is_file() {
            hasher.update("no file");
        } else if let Some(Ok(bytes)) = (metadata.len() <= LARGEST_HASHED).then(|| fs::read(&entry)) {
            // Another clone may have checked the same text out with other line endings.
            let mut start = 0;
            for carriage_return in memchr::memmem::find_iter(&bytes, b"\r\n") {
                hasher.update(&bytes[start..carriage_return]);
                start = carriage_return + 1;
            }
            hasher.update(&bytes[start..]);
        } else {
            hasher.update(size_and_time(&metadata));
        }
        Content::Fingerprint(fingerprint(hasher))
    }

    /// One fingerprint for the names and the content of many files.
    pub fn fingerprint_all(&self, paths: &[&str]) -> String {
        let mut hasher = Sha256::new();
        for path in paths {
            hasher.update(path);
            hasher.update("\0");
            if paths.len() > MOST_HASHED {
                hasher.update(self.entry(path).map(|(_, metadata)| size_and_time(&metadata)).unwrap_or_default());
            } else if let Content::Fingerprint(fingerprint) = self.content(path) {
                hasher.update(fingerprint);
            }
        }
        fingerprint(hasher)
    }

    /// Whether `path` is no part of the work: a handoff, ours or anyone's, our state, or a cache.
    pub fn is_left_out(&self, path: &str) -> bool {
        let lower = path.to_ascii_lowercase();
        let (folders, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
        let whole = self.root.join(path);
        let is_cache = lower.split('/').any(|part| CACHES.contains(&part));
        if is_cache || whole.starts_with(&self.state) || name.starts_with(".handoff-") || run_folder::is_record(&whole)
        {
            return true;
        }
        if !is_markdown(path) {
            return false;
        }
        // `HANDOFF-payments.md` and `handoff-2026-01-05.md` are handoffs; `handoff-format.md` is about them.
        let rest = name.strip_prefix("handoff").map(|rest| rest.trim_start_matches(['-', '_']));
        rest.is_some_and(|rest| path.contains("HANDOFF") || !rest.starts_with(char::is_alphabetic))
            || name == ".continue-here.md"
            || folders.split('/').any(|folder| matches!(folder, "handoffs" | ".handoffs"))
            || match self.entry(path) {
                Some((entry, metadata)) => metadata.is_file() && has_our_front_matter(&entry),
                None => self.store.as_ref().is_some_and(|store| whole.parent() == Some(store)),
            }
    }

    /// Up to `most` files, as far as `.gitignore` files allow. For a project without git.
    pub fn walk(&self, most: usize) -> Vec<String> {
        let walk = ignore::WalkBuilder::new(&self.root).require_git(false).parents(false).git_global(false).build();
        let files = walk.flatten().take(most).filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut paths: Vec<_> = files.filter_map(|entry| self.relative(entry.path().to_str()?)).collect();
        paths.sort();
        paths
    }
}

fn has_our_front_matter(file: &Path) -> bool {
    let mut start = Vec::new();
    File::open(file).and_then(|file| file.take(16).read_to_end(&mut start)).is_ok()
        && [&b"---\nhandoff:"[..], b"---\r\nhandoff:"].iter().any(|opening| start.starts_with(opening))
}

pub(super) fn modified(metadata: &Metadata) -> Option<Timestamp> {
    metadata.modified().ok()?.try_into().ok()
}

fn size_and_time(metadata: &Metadata) -> String {
    format!("{} {}", metadata.len(), modified(metadata).unwrap_or_default())
}

fn fingerprint(hasher: Sha256) -> String {
    prose::hex(&hasher.finalize()[..5])
}
