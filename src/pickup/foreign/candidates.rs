//! The places where people and other tools keep a handoff.

use std::fs;
use std::path::PathBuf;

use crate::agents::project_files;
use crate::settings::Context;

/// Folders, each with the names that are a handoff in it. Case does not count, and `*` ends a prefix.
const PLACES: [(&str, &[&str]); 6] = [
    ("", &NAMES),
    ("docs", &NAMES),
    (".handoff", &["handoff", "progress"]),
    (".planning", &[".continue-here", "handoff", "state"]),
    ("memory-bank", &["activecontext"]),
    ("cline_docs", &["activecontext"]),
];

const NAMES: [&str; 14] = [
    "handoff",
    "handoff-*",
    "handover",
    "handover-*",
    "session-handoff",
    "session-handover",
    "next-steps",
    "next-session",
    "continue-here",
    ".continue-here",
    "przekazanie",
    "uebergabe",
    "übergabe",
    "passation",
];

/// The well-known handoff files of the project, newest first. It lists a few folders and walks no tree.
/// A symbolic link is none: a cloned repository could aim it at any file.
pub fn candidates(context: &Context) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for (folder, names) in PLACES.into_iter().chain(project_files::handoff_folders().map(|folder| (folder, &NAMES[..])))
    {
        let folder = context.project.root.join(folder);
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
    found.into_iter().map(|(_, path)| path).collect()
}
