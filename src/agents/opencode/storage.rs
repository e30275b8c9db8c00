//! The two places where OpenCode has kept sessions: one database, and before it a file for each record.
//!
//! The database also holds the person's credentials. No query here names a table but `session`,
//! `message`, `part` and `todo`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, Params, Row};

use super::record::{self, Message, Part, SessionInfo};
use crate::agents::reading::folders::entries;
use crate::agents::reading::json::{Json, Tape};
use crate::agents::reading::{sqlite, todo};
use crate::error::{Error, OrError, Result};
use crate::files::{self, Limit};
use crate::session::Todo;

pub enum Storage {
    Database(Database),
    Files { root: PathBuf },
}

pub struct Database {
    connection: Connection,
    path: PathBuf,
}

const SESSIONS: &str = "SELECT id, directory, time_updated, revert, permission FROM session";

impl Storage {
    /// `path` is the database, or a session's file in `storage/session/<project>/`.
    pub fn open(path: &Path) -> Result<Self> {
        if path.extension().is_some_and(|extension| extension == "json") {
            return Ok(Self::Files { root: path.ancestors().nth(3).unwrap_or(Path::new("")).into() });
        }
        let connection = sqlite::open(path).or_error(|| format!("cannot read {}", path.display()))?;
        Ok(Self::Database(Database { connection, path: path.into() }))
    }

    /// The sessions that are no subagent's, each with the path that [`Self::open`] takes.
    pub fn main_sessions(&self) -> Result<Vec<(PathBuf, SessionInfo)>> {
        match self {
            Self::Database(database) => {
                let sessions = database.query(&format!("{SESSIONS} WHERE parent_id IS NULL"), [], session_of)?;
                Ok(sessions.into_iter().map(|session| (database.path.clone(), session)).collect())
            }
            Self::Files { root } => {
                let files = entries(&root.join("session")).into_iter().flat_map(|project| entries(&project));
                let main = |json: Json<'_>| session_in_file(json).filter(|_| !json.get("parentID").exists());
                Ok(files.filter_map(|file| Some((file.clone(), parse_file(&file, main)??))).collect())
            }
        }
    }

    /// The session called `id`, which was found at `path`.
    pub fn session(&self, id: &str, path: &Path) -> Result<SessionInfo> {
        let found = match self {
            Self::Database(database) => database.query(&format!("{SESSIONS} WHERE id = ?"), [id], session_of)?.pop(),
            Self::Files { .. } => parse_file(path, session_in_file).flatten(),
        };
        found.ok_or_else(|| Error::new(format!("{} does not hold the session {id}", path.display())))
    }

    /// A session's message ids, oldest first. Like those of parts, they ascend with time.
    pub fn message_ids(&self, session: &str) -> Result<Vec<String>> {
        match self {
            Self::Database(database) => {
                let sql = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id";
                database.query(sql, [session], |row| row.get(0))
            }
            Self::Files { root } => {
                Ok(entries(&child(root, "message", session)).iter().map(|file| stem(file)).collect())
            }
        }
    }

    /// `None` for a record that is torn or not understood.
    pub fn message(&self, session: &str, id: &str) -> Result<Option<Message>> {
        match self {
            Self::Database(database) => {
                let sql = "SELECT data FROM message WHERE id = ?";
                Ok(database.query(sql, [id], |row| Ok(parse(row, 0, Message::parse)))?.pop().flatten())
            }
            Self::Files { root } => {
                Ok(parse_file(&child(root, "message", session).join(format!("{id}.json")), Message::parse))
            }
        }
    }

    /// A message's parts with their ids, in order.
    pub fn parts(&self, message: &str) -> Result<Vec<(String, Option<Part>)>> {
        match self {
            Self::Database(database) => {
                let sql = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id";
                database.query(sql, [message], |row| Ok((row.get(0)?, parse(row, 1, Part::parse))))
            }
            Self::Files { root } => Ok(entries(&child(root, "part", message))
                .iter()
                .map(|file| (stem(file), parse_file(file, Part::parse)))
                .collect()),
        }
    }

    pub fn todos(&self, session: &str) -> Result<Vec<Todo>> {
        match self {
            Self::Database(database) => {
                let sql = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position";
                let todos = database
                    .query(sql, [session], |row| Ok(todo::unless_cancelled(row.get(0)?, row.get_ref(1)?.as_str()?)))?;
                Ok(todos.into_iter().flatten().collect())
            }
            Self::Files { root } => {
                let todo =
                    |item: Json<'_>| todo::unless_cancelled(item.get("content").text(), item.get("status").tag());
                let file = child(root, "todo", &format!("{session}.json"));
                Ok(parse_file(&file, |list| list.items().filter_map(todo).collect()).unwrap_or_default())
            }
        }
    }
}

impl Database {
    fn query<T>(&self, sql: &str, values: impl Params, each: fn(&Row<'_>) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        let rows = || self.connection.prepare_cached(sql)?.query_map(values, each)?.collect::<rusqlite::Result<_>>();
        rows().or_error(|| format!("cannot read {}", self.path.display()))
    }
}

fn session_of(row: &Row<'_>) -> rusqlite::Result<SessionInfo> {
    Ok(SessionInfo {
        id: row.get(0)?,
        directory: row.get::<_, String>(1)?.into(),
        updated: Timestamp::from_millisecond(row.get(2)?).unwrap_or_default(),
        undone_from: parse(row, 3, |revert| revert.get("messageID").string()).flatten(),
        headless: parse(row, 4, record::forbids_questions).unwrap_or(false),
    })
}

pub fn session_in_file(json: Json<'_>) -> Option<SessionInfo> {
    Some(SessionInfo {
        id: json.get("id").string().filter(|id| id.starts_with("ses_"))?,
        directory: json.get("directory").string()?.into(),
        updated: record::time(json.get("time").get("updated"))?,
        undone_from: json.get("revert").get("messageID").string(),
        headless: record::forbids_questions(json.get("permission")),
    })
}

fn parse<T>(row: &Row<'_>, column: usize, read: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    Tape::default().parse(row.get_ref(column).ok()?.as_bytes().ok()?).map(read)
}

fn parse_file<T>(path: &Path, read: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    Tape::default().parse(files::read_text(path, Limit::MARKDOWN).ok()?.as_bytes()).map(read)
}

/// `root/kind/name`. The name comes from a record, so only its last component counts.
fn child(root: &Path, kind: &str, name: &str) -> PathBuf {
    root.join(kind).join(Path::new(name).file_name().unwrap_or_default())
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}
