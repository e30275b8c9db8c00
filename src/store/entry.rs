//! A handoff's state, as it follows from the records.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use super::records::{Event, Origin, Record, Written};
use super::shelves;
use crate::document::{Kind, Ref, SessionKey};
use crate::error::{Error, Result};

#[derive(Debug, Clone)]
pub struct Entry {
    pub written: Written,
    pub written_at: Timestamp,
    /// Its place in the log.
    pub order: usize,
    /// The full document; none once it is removed, or if its writer was killed.
    pub path: Option<PathBuf>,
    pub pickups: Vec<PickedUp>,
    pub superseded_by: Option<Ref>,
    pub closed: bool,
    /// For a return that was delivered: the session that got it, if that is known.
    pub delivered_to: Option<Option<SessionKey>>,
    /// The docs thread whose entry block it became.
    pub thread: Option<PathBuf>,
    pub(super) thread_hash: Option<String>,
    has_returned: bool,
    removed: bool,
}

#[derive(Debug, Clone)]
pub struct PickedUp {
    pub by: Option<SessionKey>,
    /// Its place in the log, which orders pickups where the clock cannot.
    pub order: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Open,
    PickedUp,
    /// A fork that a return answers.
    Returned,
    /// A return that reached its session.
    Delivered,
    Superseded,
    Closed,
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::PickedUp => "picked up",
            Self::Returned => "returned",
            Self::Delivered => "delivered",
            Self::Superseded => "superseded",
            Self::Closed => "closed",
        }
    }
}

impl Entry {
    pub fn reference(&self) -> &Ref {
        &self.written.handoff
    }

    pub fn session(&self) -> Option<&SessionKey> {
        self.written.source.as_ref().map(|source| &source.session)
    }

    pub fn is_automatic(&self) -> bool {
        self.written.origin == Origin::Automatic
    }

    pub fn state(&self) -> State {
        match self {
            Self { closed: true, .. } => State::Closed,
            Self { superseded_by: Some(_), .. } => State::Superseded,
            Self { has_returned: true, .. } => State::Returned,
            Self { delivered_to: Some(_), .. } => State::Delivered,
            _ if self.pickups.is_empty() => State::Open,
            _ => State::PickedUp,
        }
    }

    /// Whether it still stands for work. A pickup alone does not end that: the successor may have died at once.
    pub fn is_live(&self) -> bool {
        !matches!(self.state(), State::Superseded | State::Closed)
    }

    /// Whether it is a fork that still owes its return.
    pub fn is_out(&self) -> bool {
        self.written.kind == Kind::Fork && matches!(self.state(), State::Open | State::PickedUp)
    }

    pub fn existing_path(&self) -> Result<&Path> {
        self.path.as_deref().ok_or_else(|| {
            let error = Error::new(format!("handoff {} is gone: it expired, or was removed", self.reference()));
            match &self.superseded_by {
                Some(successor) => error.hint(format!("handoff pickup {successor}")),
                None => error.hint("handoff list"),
            }
        })
    }
}

/// `documents` are the files on the shelves, by name.
pub fn fold(records: Vec<Record>, documents: &HashMap<String, PathBuf>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut places = HashMap::new();
    let mut changes = Vec::new();
    for (order, Record { time, event }) in records.into_iter().enumerate() {
        match event {
            // Moving records in from the temp directory can repeat one, if it is killed halfway.
            Event::Written(written) if places.contains_key(&written.handoff) => {}
            Event::Written(written) => {
                let path = match &written.file {
                    Some(file) => file.is_file().then(|| file.clone()),
                    None => documents.get(&shelves::document_name(&written.handoff)).cloned(),
                };
                places.insert(written.handoff.clone(), entries.len());
                let written = *written;
                entries.push(Entry {
                    written,
                    written_at: time,
                    order,
                    delivered_to: None,
                    thread: None,
                    thread_hash: None,
                    has_returned: false,
                    path,
                    pickups: Vec::new(),
                    superseded_by: None,
                    closed: false,
                    removed: false,
                });
            }
            change => changes.push((order, change)),
        }
    }
    for (order, change) in changes {
        let mut apply =
            |handoff: &Ref, change: &dyn Fn(&mut Entry)| places.get(handoff).map(|&place| change(&mut entries[place]));
        match &change {
            Event::PickedUp { handoff, by } => {
                apply(handoff, &|entry| entry.pickups.push(PickedUp { by: by.clone(), order }))
            }
            Event::Delivered { handoff, to } => apply(handoff, &|entry| entry.delivered_to = Some(to.clone())),
            Event::Entered { handoff, thread, hash } => {
                apply(handoff, &|entry| (entry.thread, entry.thread_hash) = (Some(thread.clone()), hash.clone()))
            }
            Event::Closed { handoff } => apply(handoff, &|entry| entry.closed = true),
            Event::Removed { handoff } => apply(handoff, &|entry| entry.removed = true),
            Event::Written(_) | Event::Moved { .. } | Event::Verified(_) => None,
        };
    }
    // The record comes before its document, so a write that never finished supersedes nothing.
    let finished = entries.iter().filter(|entry| entry.path.is_some() || entry.removed);
    let returns = finished.clone().filter(|entry| entry.written.kind == Kind::Return);
    let answered: Vec<_> = returns.filter_map(|entry| places.get(entry.written.parent.as_ref()?)).collect();
    let successions: Vec<_> = finished
        .flat_map(|entry| {
            entry.written.supersedes.iter().filter_map(|older| Some((*places.get(older)?, entry.reference().clone())))
        })
        .collect();
    for &place in answered {
        entries[place].has_returned = true;
    }
    for (place, successor) in successions {
        entries[place].superseded_by = Some(successor);
    }
    entries
}
