//! The append-only log of what happened to a project's handoffs: one JSON object a line.
//!
//! A line that this release does not understand is skipped, so later releases can add kinds.

use std::collections::HashSet;
use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::agents::{self, Located, Scope};
use crate::document::format_1;
use crate::document::{Kind, Ref, SessionKey};
use crate::error::{Error, OrError, Result};
use crate::files::failpoint;
use crate::platform::{self, System};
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
        /// Of the file as that left it.
        #[serde(default)]
        hash: Option<String>,
    },
    /// The project's folder was moved or renamed. The paths in earlier records follow it.
    Moved {
        from: PathBuf,
        to: PathBuf,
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
    /// Of a fork. Ask [`Self::is_review`], since earlier releases did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<bool>,
    pub notes: bool,
    /// The moment that it describes.
    pub time: Timestamp,
    pub source: Option<Source>,
    pub parent: Option<Ref>,
    /// The checkout that its paths are relative to.
    pub root: PathBuf,
    /// What tells the main checkout's folder under any other name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder_identity: Option<String>,
    pub hash: String,
    /// That of its items as values. Format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub items_hash: Option<String>,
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

/// Rewrites the paths in `records` to where their project was moved afterwards.
pub fn follow_moves(records: &mut [Record]) {
    for place in 0..records.len() {
        let (earlier, later) = records.split_at_mut(place);
        let Event::Moved { from, to } = &later[0].event else { continue };
        let follow = |path: &mut PathBuf| {
            if let Ok(inside) = path.strip_prefix(from) {
                *path = to.components().chain(inside.components()).collect();
            }
        };
        for record in earlier {
            match &mut record.event {
                Event::Written(written) => {
                    let Written { root, file, copy, .. } = &mut **written;
                    [Some(root), file.as_mut(), copy.as_mut().map(|copy| &mut copy.path)]
                        .into_iter()
                        .flatten()
                        .for_each(follow);
                }
                Event::Entered { thread, .. } => follow(thread),
                _ => {}
            }
        }
    }
}

impl Written {
    pub fn is_review(&self) -> bool {
        self.review.unwrap_or_else(|| format_1::is_title_of_review(&self.title))
    }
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
        let nearby = agent.transcripts.find_again(env, &self.session.id, &self.path);
        let in_clients_folder = nearby.unwrap_or_else(|| agent.find(env, Scope::Id(&self.session.id)));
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
pub struct Log {
    file: File,
    path: PathBuf,
    _lock: File,
}

impl Log {
    pub fn lock(path: &Path) -> io::Result<Self> {
        failpoint::step(path)?;
        let file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
        Ok(Self { file, path: path.into(), _lock: platform::lock(path)? })
    }

    pub fn append(&mut self, records: &[Record]) -> Result<()> {
        let mut lines = Vec::new();
        let mut add_line = |record| serde_json::to_writer(&mut lines, record).map(|()| lines.push(b'\n'));
        records.iter().try_for_each(&mut add_line).or_error(|| "cannot write a record".into())?;
        self.append_lines(&lines)
            .or_error(|| format!("cannot write {}", self.path.display()))
            .map_err(|error| error.hint("check that its disk has room"))
    }

    fn append_lines(&mut self, lines: &[u8]) -> io::Result<()> {
        let mut last = [b'\n'];
        if let Some(end) = self.file.metadata()?.len().checked_sub(1) {
            platform::read_at(&self.file, &mut last, end)?;
        }
        // A killed writer may have left half a line, which must not take this one with it.
        let separator: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
        failpoint::write_all(&self.file, &self.path, &[separator, lines].concat())?;
        failpoint::step(&self.path)?;
        self.file.sync_data()
    }

    /// Moves all its lines to the end of `other`, but for those that an interrupted move has already put there.
    pub fn drain_into(&mut self, other: &mut Self) -> io::Result<()> {
        let (mut lines, mut there) = (Vec::new(), Vec::new());
        self.file.read_to_end(&mut lines)?;
        other.file.read_to_end(&mut there)?;
        let is_line_end = |&byte: &u8| byte == b'\n';
        let moved: HashSet<_> = there.split_inclusive(is_line_end).collect();
        let new: Vec<_> = lines.split_inclusive(is_line_end).filter(|line| !moved.contains(line)).collect();
        other.append_lines(&new.concat())?;
        failpoint::step(&self.path)?;
        // Windows cannot shorten a file through a handle that appends.
        File::create(&self.path).map(drop)
    }
}

pub fn parse(log: &[u8]) -> impl Iterator<Item = Record> {
    log.split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(&System::THIS.without_verbatim_paths(line)).ok())
}
