//! The places where people and other tools keep a handoff.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::agents::project_files;
use crate::settings::Context;
use crate::text::languages::WordList;

/// Folders, each with the names that are a handoff in it. Case does not count, and `*` ends a prefix.
const PLACES: [(&str, &[&str]); 2] =
    [(".handoff", &["handoff", "progress"]), (".planning", &[".continue-here", "handoff", "state"])];
/// The names that are one at the top of a project, in its docs and in a client's folder.
static NAMES: WordList = WordList::named("handoff files");

/// A pause file may also lie in its phase's folder, as in `.planning/phases/03-export`.
const PAUSE: &str = ".continue-here";
const PHASE_DEPTH: usize = 4;
const PAUSING: Duration = Duration::from_secs(3600);

/// The well-known handoff files of the project, newest first. It lists a few folders.
/// A symbolic link is none: a cloned repository could aim it at any file.
pub fn candidates(context: &Context) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let root = &context.project.root;
    let names: Vec<_> = NAMES.phrases().collect();
    let general = ["", "docs"].into_iter().chain(project_files::handoff_folders()).map(|folder| (folder, &names[..]));
    let places = general.chain(PLACES).chain(project_files::MEMORY_BANKS);
    let phases = folders_below(&root.join(".planning"), PHASE_DEPTH).into_iter().map(|folder| (folder, &[PAUSE][..]));
    for (folder, names) in places.map(|(folder, names)| (root.join(folder), names)).chain(phases) {
        let entries = fs::read_dir(&folder).ok().filter(|_| !folder.is_symlink());
        for entry in entries.into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().to_lowercase().replace('_', "-");
            let Some(stem) = name.strip_suffix(".md").filter(|stem| !stem.contains("template")) else { continue };
            let fits = |name: &&str| name.strip_suffix('*').map_or(stem == *name, |prefix| stem.starts_with(prefix));
            if names.iter().any(fits)
                && let Some(metadata) =
                    entry.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)
            {
                found.push((std::cmp::Reverse(metadata.modified().ok()), entry.path()));
            }
        }
    }
    found.sort();
    // Pausing updates the state file as well, which knows less.
    let paused = found.iter().find(|(_, path)| path.file_stem() == Some(PAUSE.as_ref())).and_then(|(time, _)| time.0);
    found.retain(|(time, path)| {
        !path.ends_with(".planning/STATE.md") || paused.is_none_or(|paused| time.0 > Some(paused + PAUSING))
    });
    found.into_iter().map(|(_, path)| path).collect()
}

fn folders_below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).ok().filter(|_| depth > 0 && !folder.is_symlink());
    let folders =
        entries.into_iter().flatten().flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.flat_map(|entry| folders_below(&entry.path(), depth - 1).into_iter().chain([entry.path()])).collect()
}
