//! Documents and their state. Everything else asks for them by ref.
//!
//! Each project has a private folder of documents and one append-only log of records
//! (`records`), from which the state of every handoff follows (`entry`). The same layout in the
//! temp directory serves `--temp`, and calls that a sandbox keeps out of the private store
//! (`shelves`). A project may also keep copies where people read them (`choice`, `naming`, `sharing`).

mod choice;
mod drafting;
mod entry;
mod events;
mod moving;
mod naming;
mod records;
mod removal;
mod returns;
mod saving;
mod sharing;
mod shelves;
mod verifications;
mod waiting;

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub use choice::{Choice, Place};
pub use drafting::{LONGEST_DRAFT, announce_draft, wait_for_drafts};
pub use entry::{Entry, State};
pub use events::KeptEvent;
pub use records::{Event, Origin, Source, Written};
pub use saving::{Saved, Saving};
#[cfg(feature = "internals")]
pub use sharing::for_committing;
pub use sharing::{for_sharing, without_local_paths};
use shelves::Shelves;
pub use verifications::{Checked, Subject, Verification};
pub use waiting::News;

use crate::document::{Document, Kind, Ref, SessionKey};
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::markdown::FrontMatter;
use crate::settings::{Context, Environment};
use crate::sorting;

/// One project's handoffs, as they stood when it was opened.
pub struct Store {
    env: Environment,
    shelves: Shelves,
    /// Oldest first, with those whose document is gone.
    entries: Vec<Entry>,
    verifications: Vec<Verification>,
    /// How long the logs were before they were read.
    log_bytes: u64,
}

pub struct Turn {
    _folder: Option<std::fs::File>,
}

impl Store {
    pub fn open(context: &Context) -> Self {
        let shelves = Shelves::of_project(context);
        Self::moved_here(context, &shelves).unwrap_or_else(|| Self::on(&context.env, shelves))
    }

    /// Opens it once no other writer has its turn, which lasts until the [`Turn`] is dropped. What is drafted
    /// meanwhile builds on every handoff before it, so none of a session's parallel notes is lost.
    pub fn open_in_turn(context: &Context) -> (Self, Turn) {
        let shelves = Shelves::of_project(context);
        // Before a new folder is made in its place.
        Self::moved_here(context, &shelves);
        let hold = |folder: &PathBuf| shelves.create(folder).ok().and_then(|()| files::hold(folder));
        let turn = Turn { _folder: hold(&shelves.private).or_else(|| hold(&shelves.pending)) };
        (Self::on(&context.env, shelves), turn)
    }

    pub fn of_every_project(env: &Environment) -> Vec<Self> {
        Shelves::of_every_project(env).into_iter().map(|shelves| Self::on(env, shelves)).collect()
    }

    /// The store of whichever project has the handoff `reference`, this project's first.
    pub fn holding(context: &Context, reference: &Ref) -> Option<Self> {
        let own = Self::open(context);
        let others = Shelves::of_every_project(&context.env).into_iter().filter(|shelves| shelves.mention(reference));
        let mut stores = std::iter::once(own).chain(others.map(|shelves| Self::on(&context.env, shelves)));
        stores.find(|store| store.entry(reference).is_some())
    }

    /// The store and the entry for a ref as someone typed it.
    pub fn resolve(context: &Context, typed: &str) -> Result<(Self, Entry)> {
        let found = Ref::parse(typed).and_then(|reference| {
            let store = Self::holding(context, &reference)?;
            let entry = store.entry(&reference)?.clone();
            Some((store, entry))
        });
        found.ok_or_else(|| Error::new(format!("no handoff is called `{typed}`")).hint("handoff list --all"))
    }

    /// The store and the entry of the document that has this `content`, in whichever project.
    pub fn recognising(context: &Context, content: &str) -> Option<(Self, Entry)> {
        let store = Self::holding(context, &Ref::parse(FrontMatter::of(content)?.value("ref")?)?)?;
        let entry = store.recognise(content)?.clone();
        Some((store, entry))
    }

    fn on(env: &Environment, shelves: Shelves) -> Self {
        shelves.move_in();
        let mut store =
            Self { env: env.clone(), shelves, entries: Vec::new(), verifications: Vec::new(), log_bytes: 0 };
        store.reload();
        store.index_returns();
        store
    }

    fn reload(&mut self) {
        self.log_bytes = self.shelves.log_bytes();
        let records = self.shelves.records();
        self.verifications = verifications::among(&records);
        self.entries = entry::fold(records, &self.shelves.documents());
    }

    /// The handoffs whose documents exist, oldest first.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.path.is_some())
    }

    /// With those whose documents are gone.
    pub fn every_entry(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter()
    }

    /// A handoff's entry, which outlives its document.
    pub fn entry(&self, reference: &Ref) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.reference() == reference)
    }

    /// The handoffs written from `session`, newest first.
    pub fn written_from<'a>(&'a self, session: &'a SessionKey) -> impl Iterator<Item = &'a Entry> {
        self.entries().rev().filter(move |entry| entry.session() == Some(session))
    }

    /// The handoffs that `session` is recorded to have picked up, the latest pickup first.
    pub fn picked_up_by(&self, session: Option<&SessionKey>) -> Vec<&Entry> {
        let time = |entry: &Entry| {
            entry.pickups.iter().rfind(|pickup| pickup.by.as_ref() == session).map(|pickup| pickup.order)
        };
        let mut picked: Vec<_> = self.entries.iter().filter(|entry| time(entry).is_some()).collect();
        sorting::by_key(&mut picked, |entry| std::cmp::Reverse(time(entry)));
        picked
    }

    /// The handoff that `content` is, or is the committed copy of. Any other document is foreign.
    pub fn recognise(&self, content: &str) -> Option<&Entry> {
        let hash = hash(content);
        self.entries().find(|entry| {
            entry.written.hash == hash || entry.written.copy.as_ref().is_some_and(|copy| copy.hash == hash)
        })
    }

    /// A document's Markdown, whether or not it is still as we wrote it.
    pub fn text(&self, entry: &Entry) -> Result<String> {
        files::read_text(entry.existing_path()?, Limit::MARKDOWN)
    }

    /// A document that is still as we wrote it.
    pub fn load(&self, entry: &Entry) -> Result<Document> {
        let path = entry.existing_path()?.display();
        let text = self.text(entry)?;
        if hash(&text) != entry.written.hash {
            return Err(
                Error::new(format!("{path} was changed after it was written")).hint(format!("handoff pickup {path}"))
            );
        }
        let items = self.shelves.find(&shelves::items_name(entry.reference()));
        let items = items.and_then(|path| files::read_text(&path, Limit::MARKDOWN).ok());
        let items = items.filter(|json| entry.written.items_hash == Some(hash(json)));
        Document::parse(&text, items.and_then(|json| serde_json::from_str(&json).ok()))
            .map_err(|error| Error::new(format!("cannot use {path}: {error}")))
    }

    /// The redacted notes that went into a handoff.
    pub fn notes(&self, entry: &Entry) -> Option<String> {
        files::read_text(&self.shelves.find(&shelves::notes_name(entry.reference()))?, Limit::MARKDOWN).ok()
    }

    pub fn record(&mut self, event: Event) -> Result<()> {
        self.shelves.lock()?.0.append(&[records::Record { time: self.env.now(), event }])?;
        self.reload();
        self.index_returns();
        self.summarise_waiting();
        Ok(())
    }

    pub fn private_folder(&self) -> &Path {
        &self.shelves.private
    }

    pub fn temp_folder(&self) -> &Path {
        &self.shelves.temp
    }

    /// Handoff files in the project's places that this machine has no record of.
    pub fn unrecorded_files(&self, context: &Context) -> Vec<PathBuf> {
        choice::files_in_places(context).into_iter().filter(|path| !self.has_recorded(path)).collect()
    }

    pub fn has_recorded(&self, path: &Path) -> bool {
        let is_copy =
            |entry: &Entry| entry.written.copy.as_ref().is_some_and(|copy| copy.path.file_name() == path.file_name());
        let written_here = self.entries.iter().filter(|entry| is_copy(entry) || entry.path.as_deref() == Some(path));
        let mut hashes =
            written_here.map(|entry| entry.written.copy.as_ref().map_or(&entry.written.hash, |copy| &copy.hash));
        hashes.any(|recorded| files::read_text(path, Limit::MARKDOWN).is_ok_and(|text| hash(&text) == *recorded))
    }

    /// Records that a handoff is now the entry block of `thread`, which closes the one that was before.
    pub fn enter_in_thread(&mut self, handoff: &Ref, thread: &Path, text: &str) -> Result<()> {
        let earlier =
            self.behind_thread(thread).filter(|earlier| earlier.is_live()).map(|earlier| earlier.reference().clone());
        self.record(Event::Entered { handoff: handoff.clone(), thread: thread.into(), hash: Some(hash(text)) })?;
        earlier.into_iter().try_for_each(|handoff| self.record(Event::Closed { handoff }))
    }

    /// The handoff that last became the entry block of `thread`.
    pub fn behind_thread(&self, thread: &Path) -> Option<&Entry> {
        self.entries().rfind(|entry| entry.thread.as_deref() == Some(thread))
    }

    /// The same, if `thread` still has the `text` that it was left with.
    pub fn last_writer_of(&self, thread: &Path, text: &str) -> Option<&Entry> {
        self.behind_thread(thread).filter(|entry| entry.thread_hash == Some(hash(text)))
    }

    /// Closes a handoff, with the automatic drafts of its session; or such a draft, with the handoff that it extends.
    pub fn close(&mut self, entry: &Entry) -> Result<()> {
        let of_session = entry
            .session()
            .filter(|_| entry.written.kind == Kind::Continue)
            .into_iter()
            .flat_map(|session| self.written_from(session));
        let is_same_work =
            |other: &&Entry| other.is_automatic() || entry.is_automatic() && other.written.kind == Kind::Continue;
        let drafts =
            of_session.filter(|other| is_same_work(other) && other.is_live() && other.reference() != entry.reference());
        let closing: Vec<_> =
            drafts.chain([entry]).filter(|entry| !entry.closed).map(|entry| entry.reference().clone()).collect();
        closing.into_iter().try_for_each(|handoff| self.record(Event::Closed { handoff }))
    }
}

/// Git may change a committed copy's line endings, and an editor its last one; it is still the same document.
fn hash(content: &str) -> String {
    crate::text::prose::hex(&Sha256::digest(content.trim_end().replace("\r\n", "\n")))
}
