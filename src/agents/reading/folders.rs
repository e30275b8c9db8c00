//! Looking through a client's folders, any of which may be missing.

use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// What `folder` holds, sorted by name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    paths
}

/// The last component of `path`; empty if that is not Unicode.
pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// [`entries`] with their names.
pub fn named_entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    entries(folder).into_iter().map(|path| (name(&path).to_owned(), path))
}

/// [`name`] without its extension.
pub fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// The runs of letters and digits in `path`, joined by `-`. A path and a folder that a client named after it have the same.
pub fn slug(path: &str) -> String {
    let words = path.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// Tells the folders that a client may have named after `project` or one in it, with accents joined or apart.
/// A name cannot tell `a/b` from `a-b`, so this only narrows a search.
pub fn may_stand_for(project: &Path) -> impl Fn(&PathBuf) -> bool {
    let project = project.to_string_lossy();
    let starts = [slug(&project.nfc().collect::<String>()), slug(&project.nfd().collect::<String>())];
    move |folder| starts.iter().any(|start| slug(name(folder)).starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stands_for_its_project_in_any_case_and_with_accents_joined_or_apart() {
        let stands = |name: &str, project: &str| may_stand_for(project.as_ref())(&name.into());
        assert!(stands("c--users-ada-shop-web", r"C:\Users\Ada\Shop"));
        assert!(stands("--work-café-web--", "/work/cafe\u{301}/web") && stands("-work-cafe--web", "/work/café/web"));
        assert!(!stands("d--shop", r"C:\shop"));
    }
}
