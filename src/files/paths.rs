//! Paths on this machine, whether or not their ends exist.

use std::path::{Component, Path, PathBuf};

use crate::platform::System;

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

/// An absolute `path` with its symbolic links resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let resolved = |known: &Path| Some(normal(&dunce::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?)));
    path.ancestors().find_map(resolved).unwrap_or_else(|| normal(path))
}

/// The way from `folder` to `path`, with `/` between its steps. Both are [`normal`].
pub fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.iter().zip(path).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".into());
    let steps: Vec<_> = up.chain(path.iter().skip(shared).map(|step| step.to_string_lossy())).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}

/// `path` as we name it to someone in `folder`: from there and with `/` between its steps if it lies below, else whole.
pub fn shown(folder: &Path, path: &Path) -> String {
    match path.strip_prefix(folder) {
        Ok(inside) if inside != Path::new("") => System::THIS.with_slashes(inside),
        _ => path.display().to_string(),
    }
}

/// The file that a link's `path` means when it stands in `file`. A leading `/` is the `root`.
pub fn of_link(root: &Path, file: &Path, path: &str) -> PathBuf {
    match path.strip_prefix('/') {
        Some(from_root) => normal(&root.join(from_root)),
        None if path.is_empty() => file.to_owned(),
        None => normal(&file.with_file_name(path)),
    }
}

/// An empty `.git` is no repository. A sandbox may leave one as a mount point.
pub fn is_checkout(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.metadata().is_ok_and(|metadata| if metadata.is_dir() { git.join("HEAD").exists() } else { metadata.len() > 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_between_two_paths_goes_up_and_then_down() {
        let way = |folder: &str, path: &str| relative(Path::new(folder), &normal(Path::new(path)));
        assert_eq!([way("/a/b", "/a/b/./../c/d.md"), way("/a", "/a")], ["../c/d.md", "."]);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_followed_to_a_file_that_is_not_there_yet() {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap();
        std::fs::create_dir(root.join("docs")).unwrap();
        std::os::unix::fs::symlink("docs", root.join("link")).unwrap();
        assert_eq!(real(&root.join("link/new/plan.md")), root.join("docs/new/plan.md"));
    }
}
