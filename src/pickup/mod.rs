//! The reader: chooses a handoff and renders it, with what has changed since, for the next session.
//!
//! `choose` finds the most recent work, `present` renders one of our documents, `foreign` anyone
//! else's, `run_folder` a headless run, and `recall` opens what a pickup left out.
//! `verified` adds what `verify` found. `export` makes a document for another machine, where `shared` reads it.
//! Nothing here runs a document's commands.

mod choose;
pub mod export;
pub mod foreign;
pub mod listing;
mod present;
pub mod reading_list;
pub mod recall;
mod recipients;
mod relay;
mod reminder;
mod returns;
pub mod run_folder;
mod shared;
mod side_task;
pub mod status;
mod target;
pub mod verified;

use std::path::{Path, PathBuf};

pub use reminder::reminder;
use serde::Serialize;
pub use target::Target;
use target::checkout_for;

use crate::agents::Located;
use crate::document::{BUDGET, Kind, Ref, SessionKey};
use crate::draft::{self, Brief, Transcript};
use crate::error::Result;
use crate::evidence::run_folder::Verdict;
use crate::settings::Context;
use crate::store::{Entry, Event, Store};

/// What the next session is given.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Pickup {
    pub text: String,
    pub next_action: Option<String>,
    /// Empty when nothing is known to have changed.
    pub drift: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading_list: Option<reading_list::ReadingList>,
    /// None for a foreign document, or a draft that is not stored.
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    /// For a run folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// For a foreign document.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// Why this one was chosen, and other words for the caller that are no part of the handoff.
    pub notices: Vec<String>,
}

/// Picks up for one caller, whose session is unknown when a person runs the command.
pub struct Reader<'a> {
    pub context: &'a Context,
    pub caller: Option<SessionKey>,
    /// Whether what it reads counts as picked up.
    records: bool,
    /// The bytes that a pickup may fill.
    budget: usize,
}

impl<'a> Reader<'a> {
    pub fn new(context: &'a Context, caller: Option<SessionKey>) -> Self {
        Self { context, caller, records: true, budget: BUDGET }
    }

    /// For showing what would be picked up, which leaves the handoff waiting.
    pub fn peeking(context: &'a Context) -> Self {
        Self { context, caller: None, records: false, budget: BUDGET }
    }

    #[must_use]
    pub fn within(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// `target` is a ref, `FILE[#ANCHOR]` or a run folder; without one, the most recent work.
    pub fn pick_up(&self, target: Option<&str>) -> Result<Pickup> {
        let Some(target) = target else {
            return self.returns_or(|| choose::most_recent(self));
        };
        match Target::named(self.context, target)? {
            Target::Ours(mut found, checkout) => self.entry_in(&checkout, &mut found.0, &found.1),
            Target::File { path, anchor } => foreign::pick_up(self.context, &path, anchor.as_deref(), self.budget),
            Target::RunFolder(path) => {
                Ok(run_folder::Run::read(self.context, &path)?.pickup_within(self.context, self.budget))
            }
        }
    }

    /// A document that has no file, which makes it foreign.
    pub fn text(&self, text: String) -> Result<Pickup> {
        foreign::pick_up_text(self.context, text, self.budget)
    }

    /// The session's handoff, drafted now if it has none that is up to date.
    pub fn session(&self, transcript: &Transcript) -> Result<Pickup> {
        let project = transcript.project(self.context)?;
        let mut store = Store::open(&project);
        let key = transcript.key();
        let latest =
            store.written_from(&key).find(|entry| entry.written.kind == Kind::Continue).filter(|entry| !entry.closed);
        let is_current = |entry: &&Entry| !transcript.has_outgrown(entry);
        match latest.filter(is_current).filter(|entry| store.load(entry).is_ok()).cloned() {
            Some(entry) => self.deliver(&mut store, &entry),
            None => self.draft_and_deliver(&project, &mut store, transcript),
        }
    }

    /// A stored handoff; or, if its session has gone on since, a new draft that keeps its notes.
    pub fn entry(&self, store: &mut Store, entry: &Entry) -> Result<Pickup> {
        match self.grown_session(entry) {
            Some(transcript) => {
                let mut pickup = self.session(&transcript)?;
                pickup.notices.insert(
                    0,
                    format!("The session went on after handoff {}, so this includes what followed.", entry.reference()),
                );
                Ok(pickup)
            }
            None => self.deliver(store, entry),
        }
    }

    /// The same, held against `checkout`, which may be another worktree than the caller's.
    pub fn entry_in(&self, checkout: &Path, store: &mut Store, entry: &Entry) -> Result<Pickup> {
        if checkout == checkout_for(self.context, &entry.written.root) {
            return self.entry(store, entry);
        }
        let there = Reader { context: &self.context.in_folder(checkout)?, caller: self.caller.clone(), ..*self };
        let mut pickup = there.entry(store, entry)?;
        pickup.notices.push(format!("This is held against {}, which holds the file.", checkout.display()));
        Ok(pickup)
    }

    fn grown_session(&self, entry: &Entry) -> Option<Transcript> {
        let may_grow =
            entry.written.kind == Kind::Continue && entry.is_live() && entry.session() != self.caller.as_ref();
        let source = entry.written.source.as_ref().filter(|_| may_grow)?;
        let located: Located =
            source.locate(&self.context.env).ok().filter(|located| located.modified != source.modified)?;
        Transcript::read(self.context, located).ok().filter(|transcript| transcript.has_outgrown(entry))
    }

    fn deliver(&self, store: &mut Store, entry: &Entry) -> Result<Pickup> {
        if entry.written.kind == Kind::Return {
            return self.read_return(store, entry);
        }
        let mut pickup = present::stored(self.context, store, entry, self.budget)?;
        let picked_up = Event::PickedUp { handoff: entry.reference().clone(), by: self.caller.clone() };
        if self.records
            && let Err(error) = store.record(picked_up)
        {
            pickup.notices.push(format!("This pickup is not recorded: {}", error.cause()));
        }
        Ok(pickup)
    }

    fn draft_and_deliver(&self, project: &Context, store: &mut Store, transcript: &Transcript) -> Result<Pickup> {
        let is_live = self.caller == Some(transcript.key());
        let kept = draft::keep(project, store, transcript, is_live).map(|saved| store.entry(&saved.reference).cloned());
        if let Ok(Some(entry)) = &kept {
            return self.deliver(store, entry);
        }
        let mut pickup = preview(self.context, transcript, Brief { is_live, ..Brief::default() }, self.budget)?;
        pickup.notices.extend(kept.err().map(|error| format!("This draft is not stored: {}", error.cause())));
        Ok(pickup)
    }
}

/// What a pickup of the session would show, with nothing stored.
pub fn preview(context: &Context, transcript: &Transcript, brief: Brief, budget: usize) -> Result<Pickup> {
    let project = transcript.project(context)?;
    let draft = draft::compose(&project, &Store::open(&project), Some(transcript), brief)?;
    let mut pickup = present::unstored(context, draft.saving, &transcript.located, budget);
    pickup.notices.extend(draft.findings.iter().map(ToString::to_string));
    Ok(pickup)
}
