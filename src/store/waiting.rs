//! The handoffs that wait for a session, which a hook asks for at every start.
//!
//! A long log has the answer in a small file beside it. That counts only for logs of the very size that it was made from.

use std::collections::HashSet;
use std::fs;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::shelves::Shelves;
use super::{Entry, Source, State, Store};
use crate::document::{Kind, Ref};
use crate::files;
use crate::settings::Context;

const SUMMARY: &str = "handoffs-waiting.json";
/// A shorter log is read in under a millisecond.
const LONG_LOG_BYTES: u64 = 64 << 10;
/// More than a person has terminals.
const MOST_LISTED: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Waiting {
    /// The latest of those that were written on purpose, newest first.
    pub on_purpose: Vec<News>,
    pub on_purpose_count: usize,
    /// The latest automatic draft.
    pub draft: Option<News>,
    log_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub struct News {
    pub reference: Ref,
    pub title: String,
    /// The moment that it describes.
    pub time: Timestamp,
    pub written_at: Timestamp,
    pub source: Option<Source>,
    document: Option<std::path::PathBuf>,
}

impl Store {
    pub fn waiting(context: &Context) -> Waiting {
        let shelves = Shelves::of_project(context);
        let summary = fs::read(shelves.private.join(SUMMARY)).ok();
        let summary = summary.and_then(|json| serde_json::from_slice::<Waiting>(&json).ok());
        let is_current = |waiting: &Waiting| {
            let mut documents = waiting.on_purpose.iter().chain(&waiting.draft).flat_map(|news| &news.document);
            waiting.log_bytes == shelves.log_bytes() && documents.all(|path| path.is_file())
        };
        summary.filter(is_current).unwrap_or_else(|| Self::open(context).summarise_waiting())
    }

    /// Keeps the answer if the log is long. Without it, the next hook is only slower.
    pub(super) fn summarise_waiting(&self) -> Waiting {
        // A pickup of a session that has gone on since is recorded for its newer draft.
        let mut taken_over = HashSet::new();
        let (drafts, on_purpose): (Vec<_>, Vec<_>) = (self.entries().rev())
            .filter(|entry| entry.written.kind == Kind::Continue)
            .filter(|entry| {
                taken_over.extend(entry.session().filter(|_| !entry.pickups.is_empty()));
                entry.state() == State::Open && entry.session().is_none_or(|session| !taken_over.contains(session))
            })
            .partition(|entry| entry.is_automatic());
        let waiting = Waiting {
            on_purpose_count: on_purpose.len(),
            on_purpose: on_purpose.into_iter().take(MOST_LISTED).map(news).collect(),
            draft: drafts.into_iter().next().map(news),
            log_bytes: self.log_bytes,
        };
        if self.log_bytes > LONG_LOG_BYTES
            && let Ok(json) = serde_json::to_vec(&waiting)
        {
            let _ = files::replace(&self.shelves.private.join(SUMMARY), &json);
        }
        waiting
    }
}

fn news(entry: &Entry) -> News {
    News {
        reference: entry.reference().clone(),
        title: entry.written.title.clone(),
        time: entry.written.time,
        written_at: entry.written_at,
        source: entry.written.source.clone(),
        document: entry.path.clone(),
    }
}
