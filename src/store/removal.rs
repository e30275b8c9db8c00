//! Removing documents. Drafts go by themselves; what someone wrote on purpose goes only by `gc`.

use jiff::SignedDuration;

use super::{Entry, Event, State, Store, shelves};
use crate::error::Result;
use crate::files;
use crate::settings::Project;

const DRAFT_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

impl Store {
    /// The closed, superseded and expired documents that are ours, unchanged, and outside any repository's tree.
    pub fn garbage(&self) -> Vec<Entry> {
        let finished = self.entries().filter(|entry| !entry.is_live() || self.has_expired(entry));
        let in_repository = |entry: &Entry| {
            entry.written.file.as_ref().is_some_and(|file| {
                let around = Project::around(file.parent().unwrap_or(file));
                around.in_git || around.root.starts_with(&entry.written.root)
            })
        };
        finished.filter(|entry| !in_repository(entry) && self.load(entry).is_ok()).cloned().collect()
    }

    /// Removes a handoff's full document, its items and its notes. A committed copy stays.
    pub fn remove(&mut self, entry: &Entry) -> Result<()> {
        self.record(Event::Removed { handoff: entry.reference().clone() })?;
        let beside = [shelves::notes_name, shelves::items_name, shelves::events_name]
            .map(|name| self.shelves.find(&name(entry.reference())));
        // These first: nothing would lead to them once the document is gone.
        beside.iter().flatten().chain(&entry.path).try_for_each(|path| files::remove(path))
    }

    /// A replaced draft that was picked up stays until it expires: its successor's pointers lead through it.
    pub(super) fn drop_spent_drafts(&mut self) {
        let replaced =
            |entry: &Entry| entry.superseded_by.is_some() && entry.pickups.is_empty() && !self.has_children(entry);
        let spent = self.entries().filter(|entry| entry.is_automatic() && (replaced(entry) || self.has_expired(entry)));
        for entry in spent.cloned().collect::<Vec<_>>() {
            // Another writer may have got there first, and the next write tries again.
            let _ = self.remove(&entry);
        }
    }

    fn has_children(&self, entry: &Entry) -> bool {
        self.entries().any(|other| other.written.parent.as_ref() == Some(entry.reference()))
    }

    fn has_expired(&self, entry: &Entry) -> bool {
        let is_spent = entry.is_automatic() || matches!(entry.state(), State::Returned | State::Delivered);
        is_spent && self.env.now().duration_since(entry.written_at) > DRAFT_LIFETIME
    }
}
