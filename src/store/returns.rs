//! Whom a fork's return is for, and handing it over once.
//!
//! A hook asks on every prompt whether a return waits. The log may be long, so a small index beside
//! it lists the sessions that may have one. It exists only while some do, and follows from the records.

use std::fs;

use super::records::Record;
use super::shelves::Shelves;
use super::{Entry, Event, State, Store};
use crate::document::{Kind, Ref, SessionKey};
use crate::error::Result;
use crate::files;
use crate::settings::Context;

const INDEX: &str = "returns-waiting.json";

impl Store {
    /// False when no return waits for `session`. It reads no log.
    pub fn may_have_returns(context: &Context, session: &SessionKey) -> bool {
        let Some(index) = Shelves::of_project(context).find(INDEX) else { return false };
        let listed = fs::read(index).ok().and_then(|index| serde_json::from_slice::<Vec<SessionKey>>(&index).ok());
        listed.is_none_or(|sessions| sessions.contains(session))
    }

    /// The session that wrote `fork`, then those that picked up its work afterwards.
    pub fn parents_of<'a>(&'a self, fork: &'a Entry) -> Vec<&'a SessionKey> {
        self.with_successors(fork.session().into_iter().collect(), fork)
    }

    /// The sessions that picked up `fork`, then those that took over their work.
    pub fn children_of<'a>(&'a self, fork: &'a Entry) -> Vec<&'a SessionKey> {
        self.with_successors(self.takers(fork, 0).collect(), fork)
    }

    /// A session that took over before the fork was made has gone its own way, like any other terminal.
    fn with_successors<'a>(&'a self, first: Vec<&'a SessionKey>, fork: &Entry) -> Vec<&'a SessionKey> {
        let mut line = Vec::new();
        let mut queue = std::collections::VecDeque::from(first);
        while let Some(session) = queue.pop_front() {
            if !line.contains(&session) {
                line.push(session);
                queue.extend(self.takeovers(session, fork).map(|(_, taker)| taker));
            }
        }
        line
    }

    /// The handoffs of `session` that were picked up after `fork` was made, each with who did that.
    pub fn takeovers<'a>(
        &'a self,
        session: &'a SessionKey,
        fork: &Entry,
    ) -> impl Iterator<Item = (&'a Entry, &'a SessionKey)> {
        let since = fork.order;
        let own = self.every_entry().filter(move |entry| entry.session() == Some(session));
        let handoffs = own.filter(|entry| entry.written.kind == Kind::Continue);
        handoffs.flat_map(move |handoff| self.takers(handoff, since).map(move |taker| (handoff, taker)))
    }

    /// Who picked up `entry` after the record at `since`. A pickup that was not recorded shows in what its session wrote.
    fn takers<'a>(&'a self, entry: &'a Entry, since: usize) -> impl Iterator<Item = &'a SessionKey> {
        let recorded = entry.pickups.iter().filter(move |pickup| pickup.order >= since);
        let continuing = self
            .every_entry()
            .filter(move |other| entry.order >= since && other.written.parent.as_ref() == Some(entry.reference()));
        recorded.filter_map(|pickup| pickup.by.as_ref()).chain(continuing.filter_map(Entry::session))
    }

    /// `entry`, the handoff that its session had picked up, and so on back.
    pub fn chain<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        let parent = |entry: &&Entry| self.entry(entry.written.parent.as_ref()?);
        std::iter::successors(Some(entry), parent).take(self.entries.len())
    }

    /// The nearest fork in the chain of `entry`: the side task that it belongs to, or answers.
    pub fn fork_behind<'a>(&'a self, entry: &'a Entry) -> Option<&'a Entry> {
        self.chain(entry).find(|entry| entry.written.kind == Kind::Fork)
    }

    /// The returns that answer `fork` and were not replaced, oldest first.
    pub fn returns_of<'a>(&'a self, fork: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        self.entries().filter(|entry| {
            entry.written.kind == Kind::Return
                && entry.written.parent.as_ref() == Some(fork.reference())
                && entry.superseded_by.is_none()
        })
    }

    /// The returns that nobody has been given yet, oldest first, each with the sessions that it may be for.
    pub fn waiting_returns(&self) -> impl Iterator<Item = (&Entry, Vec<&SessionKey>)> {
        let waiting = self.entries().filter(|entry| entry.written.kind == Kind::Return && entry.state() == State::Open);
        waiting.map(|entry| {
            let mut parents = self.fork_behind(entry).map_or(Vec::new(), |fork| self.parents_of(fork));
            // A child that went on to read the parent's handoff must not be given its own return.
            let first = parents.first().copied();
            parents.retain(|&session| Some(session) == first || Some(session) != entry.session());
            (entry, parents)
        })
    }

    /// Marks as delivered those of `returns` that still wait, and gives them. Of several callers, one gets each.
    pub fn claim(&mut self, returns: &[Ref], to: Option<&SessionKey>) -> Result<Vec<Ref>> {
        // A sandboxed caller writes to another log, but can still lock the private folder.
        let _folder_lock = crate::files::hold(&self.shelves.private);
        let (mut log, _) = self.shelves.lock()?;
        self.reload();
        let waits = |reference: &&Ref| self.entry(reference).is_some_and(|entry| entry.state() == State::Open);
        let won: Vec<_> = returns.iter().filter(waits).cloned().collect();
        let record = |handoff: &Ref| Record {
            time: self.env.now(),
            event: Event::Delivered { handoff: handoff.clone(), to: to.cloned() },
        };
        log.append(&won.iter().map(record).collect::<Vec<_>>())?;
        drop(log);
        self.reload();
        self.index_returns();
        Ok(won)
    }

    /// Brings the index in line with the records. If that fails, a bare `pickup` still finds the returns.
    pub(super) fn index_returns(&mut self) {
        let index = self.shelves.find(INDEX);
        if self.index_content() == index.as_ref().and_then(|index| fs::read(index).ok())
            && index.is_none_or(|index| index.starts_with(&self.shelves.private))
        {
            return;
        }
        let Ok((_log, folder)) = self.shelves.lock() else { return };
        let (index, pending) = (folder.join(INDEX), self.shelves.pending.join(INDEX));
        self.reload();
        let is_written = match self.index_content() {
            Some(content) => files::replace(&index, &content).is_ok(),
            None => fs::remove_file(&index).is_ok() || !index.exists(),
        };
        if is_written && index != pending {
            let _ = fs::remove_file(pending);
        }
    }

    fn index_content(&self) -> Option<Vec<u8>> {
        let sessions: Vec<_> = self.waiting_returns().flat_map(|(_, sessions)| sessions).collect();
        serde_json::to_vec(&sessions).ok().filter(|_| !sessions.is_empty())
    }

    /// Writing a fork or a return again, as after a demoted fact, replaces the one that nobody has taken yet.
    pub(super) fn rewritten_by(&self, document: &crate::document::Document) -> Vec<Ref> {
        let meta = &document.meta;
        let is_same = |entry: &&Entry| {
            let earlier = &entry.written;
            (earlier.kind, &earlier.parent, &earlier.focus) == (meta.kind, &meta.parent, &meta.focus)
                && entry.session() == meta.session.as_ref()
                && entry.state() == State::Open
                && (meta.notes || !earlier.notes)
                && earlier.title == document.title
        };
        self.entries().filter(is_same).map(|entry| entry.reference().clone()).collect()
    }
}
