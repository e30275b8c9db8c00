//! The database. Version 2 writes new tables into the same file, and leaves those of version 1 as they were.
//!
//! It also holds the person's credentials. No query here names a table that is not in [`SESSION_TABLES`].

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Params, Row};

use super::source::{Opened, Source};
use crate::agents::opencode::message::{self, Message, Part, SessionInfo};
use crate::agents::opencode::{version_one, version_two};
use crate::agents::reading::{Database, Json, Record, Tape, kinds};
use crate::error::{Error, Result};
use crate::sorting;

const SESSION_TABLES: &str = "session message part session_v2 session_message session_part session_inbox \
    session_share session_input session_entry session_context_epoch session_pending";

pub struct Tables {
    database: Database,
    path: PathBuf,
    /// Those that are named like tables of sessions.
    names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    One,
    Two,
}

impl Tables {
    pub fn open(path: &Path) -> Result<Self> {
        let database = Database::open(path)?;
        let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' \
            AND (name GLOB 'session*' OR name GLOB 'message*' OR name GLOB 'part*')";
        let names = database.query(sql, [], |row| row.get(0))?;
        Ok(Self { database, path: path.into(), names })
    }

    fn has(&self, table: &str) -> bool {
        self.names.iter().any(|name| name == table)
    }

    pub fn is_version_two(&self) -> bool {
        self.has("session_v2")
    }

    pub fn unknown(&self) -> Vec<String> {
        kinds::unknown(self.names.iter().cloned(), SESSION_TABLES)
    }

    /// The table in which a version later than ours lists its sessions.
    pub fn newer_list(&self) -> Option<&str> {
        let version = |name: &str| name.strip_prefix("session_v")?.parse::<u32>().ok();
        self.names.iter().map(String::as_str).find(|name| version(name) > Some(2))
    }

    /// The sessions that are no subagent's, newest first. One may stand twice.
    pub fn main_sessions(&self) -> Result<Vec<SessionInfo>> {
        Ok(self.sessions("parent_id IS NULL", [])?.into_iter().map(|(_, info)| info).collect())
    }

    /// Newest first. A session that version 2 took over and did not continue is read from its original.
    fn sessions(&self, condition: &str, values: impl Params + Copy) -> Result<Vec<(Version, SessionInfo)>> {
        let mut found = Vec::new();
        for (version, table) in [(Version::One, "session"), (Version::Two, "session_v2")] {
            if self.has(table) {
                let columns = "id, directory, title, time_updated, revert, permission, parent_id IS NOT NULL";
                let sql = format!("SELECT {columns} FROM {table} WHERE {condition}");
                found.extend(self.database.query(&sql, values, |row| Ok((version, session_of(row)?)))?);
            }
        }
        sorting::by_key(&mut found, |(_, info)| std::cmp::Reverse(info.updated));
        Ok(found)
    }

    pub fn into_session(self, id: &str) -> Result<Opened> {
        let path = self.path.display();
        match (self.sessions("id = ?", [id])?.into_iter().next(), self.newer_list()) {
            (Some((Version::One, info)), _) => Ok((info, Box::new(VersionOne(self.database)))),
            (Some((Version::Two, info)), _) => Ok((info, Box::new(VersionTwo(self)))),
            (None, Some(table)) => Err(Error::new(format!("{path} keeps sessions in the unknown table `{table}`"))
                .hint("a newer release of handoff may read it")),
            (None, None) => Err(Error::new(format!("{path} does not hold the session {id}"))),
        }
    }
}

struct VersionOne(Database);

impl Source for VersionOne {
    fn message_keys(&self, session: &str) -> Result<Vec<String>> {
        self.0
            .query("SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id", [session], |row| row.get(0))
    }

    fn message(&self, _session: &str, id: &str) -> Result<Option<Message>> {
        let read = |row: &Row<'_>| Ok(parse(row, 0, |json| version_one::message(id, json)));
        let Some(Some(mut message)) = self.0.query("SELECT data FROM message WHERE id = ?", [id], read)?.pop() else {
            return Ok(None);
        };
        let sql = "SELECT rowid, id FROM part WHERE message_id = ? ORDER BY id";
        for (row, id) in self.0.query(sql, [id], |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)))? {
            let sql = "SELECT data FROM part WHERE rowid = ?";
            let part = self.0.record(sql, row, |record| version_one::part(record, record.json))?;
            message.parts.push((id, part.unwrap_or(Part::Broken)));
        }
        Ok(Some(message))
    }
}

struct VersionTwo(Tables);

impl Source for VersionTwo {
    fn message_keys(&self, session: &str) -> Result<Vec<String>> {
        let sql = "SELECT id FROM session_message WHERE session_id = ? ORDER BY seq";
        self.0.database.query(sql, [session], |row| row.get(0))
    }

    fn message(&self, _session: &str, id: &str) -> Result<Option<Message>> {
        let database = &self.0.database;
        let kinds = database.query("SELECT type FROM session_message WHERE id = ?", [id], |row| row.get(0))?;
        let read = |record: Record<'_>| version_two::message(id, kinds.first().map_or("", String::as_str), record);
        let mut message = database.record("SELECT data FROM session_message WHERE id = ?", id.to_owned(), read)?;
        // Until a reply has ended, its parts are rows of their own.
        if let Some(message) = message.as_mut().filter(|message| message.parts.is_empty() && self.0.has("session_part"))
        {
            let sql = "SELECT rowid FROM session_part WHERE message_id = ? ORDER BY ordinal";
            for row in database.query(sql, [id], |row| row.get::<_, i64>(0))? {
                let sql = "SELECT data FROM session_part WHERE rowid = ?";
                let part = database.record(sql, row, |record| version_two::part(record, record.json))?;
                message.parts.push((id.into(), part.unwrap_or(Part::Broken)));
            }
        }
        Ok(message)
    }

    fn queued(&self, session: &str) -> Result<Vec<(String, String)>> {
        if !self.0.has("session_inbox") {
            return Ok(Vec::new());
        }
        let sql = "SELECT id, payload FROM session_inbox WHERE session_id = ? AND type = 'user' ORDER BY enqueued_seq";
        let words = |row: &Row<'_>| parse(row, 1, |payload| payload.get("text").text()).unwrap_or_default();
        self.0.database.query(sql, [session], |row| Ok((row.get(0)?, words(row))))
    }
}

fn session_of(row: &Row<'_>) -> rusqlite::Result<SessionInfo> {
    Ok(SessionInfo {
        id: row.get(0)?,
        directory: row.get::<_, String>(1)?.into(),
        title: row.get(2)?,
        updated: Timestamp::from_millisecond(row.get(3)?).unwrap_or_default(),
        undone_from: parse(row, 4, |revert| revert.get("messageID").string()).flatten(),
        headless: parse(row, 5, message::forbids_questions).unwrap_or(false),
        is_subagents: row.get(6)?,
    })
}

fn parse<T>(row: &Row<'_>, column: usize, read: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    Tape::default().parse(row.get_ref(column).ok()?.as_bytes().ok()?).map(read)
}
