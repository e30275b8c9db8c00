//! Finding a project's handoffs again after its folder was moved or renamed.
//!
//! A store is named after its project's path. A project without one takes over the store of a folder that is gone,
//! if it is that very folder or a repository that has been at the commit of one of its handoffs.

use std::path::Path;

use super::shelves::Shelves;
use super::{Entry, Event, Store};
use crate::files::{self, Limit};
use crate::platform;
use crate::settings::Context;

impl Store {
    /// The store that this project had under another path, now under its own.
    pub(super) fn moved_here(context: &Context, own: &Shelves) -> Option<Self> {
        let root = &context.project.main_root;
        if own.private.exists() || !root.is_dir() {
            return None;
        }
        let (from, earlier) = Shelves::of_every_project(&context.env).into_iter().find_map(|shelves| {
            let from = shelves.vanished_project()?;
            let store = Self::on(&context.env, shelves);
            store.was_written_in(root).then_some((from, store))
        })?;
        earlier.shelves.rename_to(own).ok()?;
        let mut store = Self::on(&context.env, Shelves::of_project(context));
        // Without this record the handoffs are still found, only held against a folder that is gone.
        let _ = store.record(Event::Moved { from, to: root.clone() });
        Some(store)
    }

    fn was_written_in(&self, root: &Path) -> bool {
        let identity = platform::folder_identity(root);
        let has_identity = |entry: &Entry| identity.is_some() && entry.written.folder_identity == identity;
        // A move to another disk makes a new folder, but git's log of where HEAD has been comes along.
        let has_commit = || {
            let visited = files::read_text(&root.join(".git/logs/HEAD"), Limit::SETTINGS).ok()?;
            let commit = self.entries().rev().find_map(|entry| self.load(entry).ok()?.meta.baseline.commit)?;
            Some(visited.contains(&commit))
        };
        self.entries.iter().any(has_identity) || has_commit() == Some(true)
    }
}
