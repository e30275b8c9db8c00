//! The things that can have changed, and the line that tells of each.

use crate::redact;
use crate::text::prose;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// The checkout is on another branch, or detached.
    Branch {
        then: String,
        now: Option<String>,
        is_gone: bool,
    },
    BranchRenamed {
        old: String,
        new: String,
    },
    CommitMissing {
        commit: String,
        is_shallow: bool,
    },
    /// The baseline's commit is no ancestor of `HEAD`.
    CommitsLost {
        commit: String,
        count: usize,
        is_rewritten: bool,
    },
    /// `newest` holds short hashes with their subjects, redacted.
    Commits {
        count: usize,
        newest: Vec<(String, String)>,
    },
    /// A file that the handoff names.
    File {
        path: String,
        fate: Fate,
        is_uncommitted: bool,
    },
    Others {
        paths: Vec<String>,
        besides_named: bool,
    },
    /// Some of the files that the baseline holds under one fingerprint.
    Unlisted,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    Edited,
    /// It had uncommitted changes, and is now as the baseline's commit holds it.
    Undone,
    Created,
    Gone,
    Moved {
        to: String,
        is_edited: bool,
    },
}

impl Change {
    /// One short line of Markdown, without a bullet.
    pub fn describe(&self) -> String {
        match self {
            Self::Branch { then, now, is_gone } => {
                let now = now.as_deref().map_or("a detached commit".into(), name);
                match is_gone {
                    true => {
                        format!("The branch {} was deleted, or never came here; this checkout is on {now}.", name(then))
                    }
                    false => format!("This checkout is on {now}; the handoff was written on {}.", name(then)),
                }
            }
            Self::BranchRenamed { old, new } => format!("The branch {} was renamed to {}.", name(old), name(new)),
            Self::CommitMissing { commit, is_shallow: true } => {
                format!("The handoff's commit {} is not in this shallow clone.", name(commit))
            }
            Self::CommitMissing { commit, .. } => {
                format!("The handoff's commit {} is not in this repository: not fetched, or rewritten.", name(commit))
            }
            Self::CommitsLost { commit, count, is_rewritten } => {
                let lacks = format!("lacks {} that the handoff had, up to {commit}", prose::count(*count, "commit"));
                match is_rewritten {
                    true => format!("History was rewritten or has diverged: the branch {lacks}."),
                    false => format!("This checkout {lacks}."),
                }
            }
            Self::Commits { count, newest } => {
                let shown: Vec<_> =
                    newest.iter().map(|(id, subject)| format!("{id} {}", prose::code(subject))).collect();
                let lead = match shown.len() {
                    0 => "",
                    all if all == *count => ": ",
                    _ => ", most recently ",
                };
                format!("{} since{lead}{}.", prose::count(*count, "commit"), shown.join(", "))
            }
            Self::File { path, fate, is_uncommitted } => {
                let what = match fate {
                    Fate::Edited => "was edited".into(),
                    Fate::Undone => "lacks the uncommitted changes that it had: stashed, reverted or elsewhere".into(),
                    Fate::Created => "was created".into(),
                    Fate::Gone => "is gone".into(),
                    Fate::Moved { to, is_edited: false } => format!("moved to {}", name(to)),
                    Fate::Moved { to, is_edited: true } => format!("moved to {} and was edited", name(to)),
                };
                format!("{} {what}{}.", name(path), if *is_uncommitted { " (uncommitted)" } else { "" })
            }
            Self::Others { paths, besides_named } => {
                let files = prose::count(paths.len(), if *besides_named { "other file" } else { "file" });
                format!("{files} changed: {}.", some_paths(paths))
            }
            Self::Unlisted => "Some of the many files that were uncommitted have changed.".into(),
        }
    }

    /// The files whose content changed.
    pub(super) fn paths(&self) -> Vec<&str> {
        match self {
            Self::File { path, fate: Fate::Moved { to, .. }, .. } => vec![path, to],
            Self::File { path, .. } => vec![path],
            Self::Others { paths, .. } => paths.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }
}

/// "`a`, `b`, `c` and 1,200 more".
pub(super) fn some_paths(paths: &[String]) -> String {
    let shown = paths.iter().take(3).map(|path| name(path)).collect::<Vec<_>>().join(", ");
    match paths.len().saturating_sub(3) {
        0 => shown,
        more => format!("{shown} and {} more", prose::grouped(more as u64)),
    }
}

/// A path or a branch. A long one loses whole folders, since half a secret would match no rule.
pub(super) fn name(text: &str) -> String {
    const LONGEST: usize = 120;
    let text = redact::printable(text);
    if text.len() <= LONGEST {
        return prose::code(&text);
    }
    let tail = text.match_indices('/').map(|(slash, _)| &text[slash..]).find(|tail| tail.len() <= LONGEST);
    prose::code(&format!("…{}", tail.unwrap_or_default()))
}
