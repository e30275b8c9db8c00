//! The append-only log of what happened to a project's handoffs: one JSON object a line.
//!
//! A line that this release does not understand is skipped, so later releases can add kinds.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::agents::{self, Located, Scope};
use crate::document::{Kind, Ref, SessionKey};
use crate::error::{Error, Result};
use crate::platform;
use crate::session::Session;
use crate::settings::Environment;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub time: Timestamp,
    pub event: Event,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Written(Box<Written>),
    /// `by` is empty when a person ran the pickup outside any agent.
    PickedUp {
        handoff: Ref,
        by: Option<SessionKey>,
    },
    /// A return reached the session that it was for.
    Delivered {
        handoff: Ref,
        to: Option<SessionKey>,
    },
    Verified(Box<super::Verification>),
    /// `write --into` made it the entry block of this file.
    Entered {
        handoff: Ref,
        thread: PathBuf,
    },
    Closed {
        handoff: Ref,
    },
    Removed {
        handoff: Ref,
    },
}

/// Enough of a document to list and choose it without opening it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Written {
    pub handoff: Ref,
    pub kind: Kind,
    pub origin: Origin,
    pub title: String,
    pub focus: Option<String>,
    pub notes: bool,
    /// The moment that it describes.
    pub time: Timestamp,
    pub source: Option<Source>,
    pub parent: Option<Ref>,
    /// The checkout that its paths are relative to.
    pub root: PathBuf,
    pub hash: String,
    /// Where it is, when that is a folder of the person's choosing.
    pub file: Option<PathBuf>,
    pub copy: Option<CommittedCopy>,
    pub supersedes: Vec<Ref>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A hook or a pickup drafted it. It expires, and displaces nothing that was written on purpose.
    Automatic,
    OnPurpose,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CommittedCopy {
    pub path: PathBuf,
    pub hash: String,
}

/// The transcript that a handoff was made from, and how far it went then.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    pub session: SessionKey,
    pub path: PathBuf,
    pub modified: Timestamp,
    pub last_event: Option<String>,
    /// The last event before the handoff's notes were written, when those are older than it.
    pub notes_after: Option<String>,
}

impl Source {
    pub fn of(located: &Located, session: &Session) -> Self {
        Self {
            session: SessionKey::new(located.agent.name, &located.id),
            path: located.path.clone(),
            modified: located.modified,
            last_event: session.events.last().map(|event| event.id.to_string()),
            notes_after: None,
        }
    }

    /// The transcript as it is now. A client may have moved it, or gone on in a second file.
    pub fn locate(&self, env: &Environment) -> Result<Located> {
        let agent = agents::named(&self.session.agent)?;
        let in_clients_folder = agent.transcripts.find(env, Scope::Id(&self.session.id));
        let mut found: Vec<_> = in_clients_folder.into_iter().filter(|located| located.id == self.session.id).collect();
        if found.iter().all(|located| located.path != self.path) {
            found.extend(agents::session_in_file(&self.path).ok().filter(|located| located.id == self.session.id));
        }
        found.into_iter().max_by_key(|located| (located.modified, located.path == self.path)).ok_or_else(|| {
            let (title, id, path) = (agent.title, &self.session.id, self.path.display());
            Error::new(format!("the transcript of {title} session {id} is gone; it was at {path}"))
                .hint("clients delete old transcripts, often after 30 days; the handoff itself still reads")
        })
    }
}

/// The log's file, locked against other writers until it is dropped.
pub struct Log(File);

impl Log {
    pub fn lock(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        let mut last = [b'\n'];
        if let Some(end) = self.0.metadata()?.len().checked_sub(1) {
            platform::read_at(&self.0, &mut last, end)?;
        }
        // A killed writer may have left half a line, which must not take this one with it.
        let separator: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
        self.0.write_all(&[separator, lines].concat())?;
        self.0.sync_data()
    }

    /// Moves all its lines to the end of `other`.
    pub fn drain_into(mut self, other: &mut Self) -> io::Result<()> {
        let mut lines = Vec::new();
        self.0.read_to_end(&mut lines)?;
        other.append(&lines)?;
        self.0.set_len(0)
    }
}

pub fn line(record: &Record) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(record)?;
    line.push(b'\n');
    Ok(line)
}

pub fn parse(log: &[u8]) -> impl Iterator<Item = Record> {
    log.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok())
}
