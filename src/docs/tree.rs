//! The Markdown files below a folder, and the paths between them.

use std::path::{Component, Path, PathBuf};

use crate::error::Error;
use crate::redact;
use crate::settings::Context;

/// Other people's files, even where no ignore file says so.
const FOREIGN_FOLDERS: [&str; 7] = [".git", ".jj", ".venv", "node_modules", "vendor", "third_party", "site-packages"];

/// In the order of their paths, with an error for each folder that cannot be listed. Ignore files
/// are obeyed, and symbolic links are not followed.
pub fn markdown_files(folder: &Path) -> (Vec<PathBuf>, Vec<Error>) {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false).git_global(false).sort_by_file_path(Path::cmp).filter_entry(|entry| {
        let is_checkout = || entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.path().join(".git").exists();
        entry.depth() == 0 || !(FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name) || is_checkout())
    });
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for entry in walk.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) && is_markdown(entry.path()) => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => errors.push(Error::new(format!("cannot list {error}"))),
        }
    }
    (files, errors)
}

pub fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx", "mdc"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// An absolute `path` without `.` and `..`, as a browser would resolve it.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}

/// `path` as it is printed: from the current folder, if it is in the project.
pub fn name(context: &Context, path: &Path) -> String {
    let in_reach = path.starts_with(&context.env.cwd) || path.starts_with(&context.project.root);
    let name = if in_reach { relative(&context.env.cwd, path) } else { path.display().to_string() };
    redact::printable(&name).replace('\n', " ")
}

/// The way from `folder` to `path`, with `/` between its steps. Both are [`normal`].
pub fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.iter().zip(path).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".into());
    let steps: Vec<_> = up.chain(path.iter().skip(shared).map(|step| step.to_string_lossy())).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}
