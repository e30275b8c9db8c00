//! What a writer adds to a transcript, and what it gets back.

use super::finding::Finding;
use crate::store::Saving;

#[derive(Default)]
pub struct Brief {
    pub focus: Option<String>,
    /// The agent's notes, as Markdown. Without them, those that the session wrote earlier are merged.
    pub notes: Option<String>,
    /// Whether the session is the caller's own, so that the project as it is now is what it left.
    pub is_live: bool,
    /// For a return: how the session's headless run went wrong, which its transcript does not show.
    pub failure: Option<String>,
    /// What the reader has been told in other words, such as a compaction's summary.
    pub known: Option<String>,
}

impl Brief {
    /// Whether the project as it is now is what the session left.
    pub fn is_present(&self) -> bool {
        self.is_live || self.notes.is_some()
    }
}

pub struct Draft {
    pub saving: Saving,
    /// What the writer should know about its notes.
    pub findings: Vec<Finding>,
}
