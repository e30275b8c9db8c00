//! Holding a fact against the evidence that it cites.
//!
//! A grade says that the evidence exists and what it showed, not that the sentence follows from it.

mod checks;
mod project;
mod quotes;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use checks::edited_unseen_after;
pub use project::{commit_fault, place_fault};

use super::Ledger;
use super::drift::{Change, Drift, LaterEdits};
use super::outcome::Outcome;
use crate::document::citation::Citation;
use crate::document::{Item, Mark};
use crate::session::{EventNumber, Session};
use crate::settings::Context;

/// What facts are held against: a session, and the project at `root`.
pub struct Grounds<'a> {
    pub context: &'a Context,
    pub root: &'a Path,
    pub session: &'a Session,
    pub ledger: &'a Ledger<'a>,
    pub later_edits: &'a LaterEdits,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Grade {
    Holds {
        event: Option<EventNumber>,
    },
    Demoted {
        mark: Mark,
        /// Whole sentences. They may quote the transcript, so they need redacting.
        why: String,
        /// The command that would settle it.
        settle: Option<String>,
    },
}

impl Grade {
    fn unsupported(why: impl Into<String>) -> Self {
        Self::Demoted { mark: Mark::Unsupported, why: why.into(), settle: None }
    }
}

/// A fact holds when all of its citations do. Otherwise it gets the gravest of their marks.
pub fn grade(fact: &str, grounds: &Grounds) -> Grade {
    let grades = Citation::all_in(fact).into_iter().map(|citation| match citation {
        Citation::Passed(command) => checks::grade(&command, Outcome::Passed, grounds),
        Citation::Failed(command) => checks::grade(&command, Outcome::Failed, grounds),
        Citation::File(place) => project::grade_place(&place, grounds),
        Citation::Commit(hash) => project::grade_commit(&hash, grounds),
        Citation::Said(quote) => quotes::grade(&quote, grounds.session),
    });
    let telling = grades.min_by_key(|grade| match grade {
        Grade::Demoted { mark, .. } => (false, Some(*mark), false),
        Grade::Holds { event } => (true, None, event.is_none()),
    });
    telling.unwrap_or_else(|| Grade::unsupported("It cites no evidence."))
}

/// Whether what changed since a fact was graded takes its evidence away.
pub fn made_stale(fact: &Item, drift: &Drift) -> bool {
    let of_check = fact.check().map(|check| Citation::Passed(check.line()));
    fact.citations().iter().chain(&of_check).any(|citation| match citation {
        Citation::Passed(_) | Citation::Failed(_) => drift.code_changed(),
        Citation::File(place) => drift.touches(&place.path),
        Citation::Commit(cited) => drift.changes.iter().any(|change| match change {
            Change::CommitsLost { commit, .. } | Change::CommitMissing { commit, .. } => {
                cited.starts_with(commit) || commit.starts_with(cited)
            }
            _ => false,
        }),
        Citation::Said(_) => false,
    })
}
