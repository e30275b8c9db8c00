//! What has changed in a project since a handoff was written.
//!
//! [`capture`] records a `Baseline`: the commit, and fingerprints of the files that are named or
//! that the commit does not account for. [`since`] holds the project against it. Both compare
//! content, and both leave handoffs out, so writing or committing one is no change.

mod capture;
mod change;
mod compare;
mod moves;
mod past;
mod position;
#[cfg(test)]
mod tests;
mod worktree;

use std::path::Path;

pub use capture::{Moment, capture};
pub use change::Change;
pub use compare::since;
pub use past::{code_edited_after, since_file};
pub use worktree::Worktree;

pub use super::places::is_markdown;

#[derive(Debug, Clone, Default)]
pub struct Drift {
    /// Empty when nothing changed. A few lines at most, however much did.
    pub changes: Vec<Change>,
    /// What cannot be told, and why.
    pub unknown: Option<String>,
}

impl Drift {
    /// Whether this file, or a file in this folder, changed. `path` is relative to the project; an
    /// absolute one is told by its ending, since the project may have moved.
    pub fn touches(&self, path: &str) -> bool {
        let path = Path::new(path.trim_start_matches("./"));
        self.paths()
            .any(|changed| Path::new(changed).starts_with(path) || path.is_absolute() && path.ends_with(changed))
    }

    /// Whether anything but Markdown changed, which makes earlier checks stale.
    pub fn code_changed(&self) -> bool {
        self.changes.contains(&Change::Unlisted) || self.paths().any(|path| !is_markdown(path))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().flat_map(Change::paths)
    }

    fn cannot_tell(&mut self, sentence: &str) {
        add_sentence(&mut self.unknown, sentence);
    }
}

fn add_sentence(text: &mut Option<String>, sentence: &str) {
    *text = Some(text.take().map_or_else(|| sentence.into(), |text| format!("{text} {sentence}")));
}
