//! The Markdown files below a folder.

use std::path::{Path, PathBuf};

use crate::agents::project_files;
use crate::error::Error;
use crate::settings::{Context, Project};

/// Other people's files, even where no ignore file says so.
const FOREIGN_FOLDERS: [&str; 7] = [".git", ".jj", ".venv", "node_modules", "vendor", "third_party", "site-packages"];

/// What lies below a folder. Ignore files are obeyed; symbolic links and other checkouts are not entered.
#[derive(Default)]
pub struct Walk {
    /// In the order of their paths.
    pub markdown: Vec<PathBuf>,
    /// Whether there are files of other kinds too, such as code or images.
    pub has_other_files: bool,
    /// One for each folder that cannot be listed.
    pub errors: Vec<Error>,
}

impl Walk {
    pub fn of(folder: &Path) -> Self {
        let mut entries = ignore::WalkBuilder::new(folder);
        entries.hidden(false).git_global(false).sort_by_file_path(Path::cmp).filter_entry(|entry| {
            let is_checkout =
                || entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.path().join(".git").exists();
            entry.depth() == 0 || !(FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name) || is_checkout())
        });
        let mut walk = Self::default();
        for entry in entries.build() {
            match entry {
                Ok(entry) if !entry.file_type().is_some_and(|kind| kind.is_file()) => {}
                Ok(entry) if is_markdown(entry.path()) => walk.markdown.push(entry.into_path()),
                Ok(entry) => {
                    let is_plain = entry.path().extension().is_none_or(|extension| extension == "txt");
                    walk.has_other_files |= !is_plain && !entry.file_name().as_encoded_bytes().starts_with(b".");
                }
                Err(error) => walk.errors.push(Error::new(format!("cannot list {error}"))),
            }
        }
        walk
    }
}

/// The top of the tree that `path` belongs to: its project's, if that is marked by git, settings or a README.
pub fn root_around(context: &Context, path: &Path) -> PathBuf {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let project = Project::around(folder);
    let is_marked = |root: &Path, marks: &[&str]| marks.iter().any(|mark| root.join(mark).exists());
    let here = &context.project.root;
    let is_in_here = folder.starts_with(here)
        && (!path.is_dir() || is_marked(here, &["README.md"]) || is_marked(here, project_files::MAIN_INSTRUCTIONS));
    if is_in_here && !project.in_git && !is_marked(&project.root, &[".handoff.toml"]) {
        here.clone()
    } else {
        project.root
    }
}

pub fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx", "mdc"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
