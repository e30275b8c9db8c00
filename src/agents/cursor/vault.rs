//! The only way into the editor's databases, which also hold the person's sign-in tokens.
//!
//! Every statement is here. Each names one key or a range of keys, so none scans a table, and [`Key`] can spell only
//! the keys of conversations.

use std::path::Path;

use rusqlite::Row;

use crate::agents::reading::{Database, Record};
use crate::error::Result;

const SETTING: &str = "SELECT value FROM ItemTable WHERE key = ?";
const CONVERSATION_PART: &str = "SELECT value FROM cursorDiskKV WHERE key = ?";
const KEYS_IN_RANGE: &str = "SELECT key FROM cursorDiskKV WHERE key >= ?1 AND key < ?1 || char(1114111) LIMIT ?2";
const HEADERS_IN_RANGE: &str = "SELECT composerId, workspaceId, coalesce(lastUpdatedAt, createdAt), isSubagent, \
    CAST(value AS TEXT) FROM composerHeaders WHERE composerId >= ?1 AND composerId < ?1 || char(1114111)";
#[cfg(test)]
pub const STATEMENTS: [&str; 3] = [SETTING, CONVERSATION_PART, KEYS_IN_RANGE];

pub struct Vault(Database);

pub enum Key<'a> {
    /// The list of all conversations, before it had a table.
    GlobalIndex,
    /// The list of a window's conversations, in its own database.
    WindowIndex,
    Conversation(&'a str),
    /// A conversation, and a page of its list of messages.
    Page(&'a str, usize),
    /// A conversation, and one of its messages.
    Message(&'a str, &'a str),
}

/// A row of the table that lists the conversations.
pub struct HeaderRow {
    pub id: String,
    pub window: Option<String>,
    pub updated_millis: Option<i64>,
    pub is_subagent: bool,
    pub json: String,
}

impl Vault {
    pub fn open(path: &Path) -> Result<Self> {
        Database::open(path).map(Self)
    }

    pub fn recognised(path: &Path, head: &[u8]) -> Option<Self> {
        Database::recognised(path, head, "cursorDiskKV").map(Self)
    }

    /// `None` for a value that is missing or not JSON.
    pub fn read<T>(&self, key: Key<'_>, read: impl FnOnce(Record<'_>) -> T) -> Result<Option<T>> {
        let (sql, key) = match key {
            Key::GlobalIndex => (SETTING, "composer.composerHeaders".into()),
            Key::WindowIndex => (SETTING, "composer.composerData".into()),
            Key::Conversation(id) => (CONVERSATION_PART, format!("composerData:{id}")),
            Key::Page(id, page) => (CONVERSATION_PART, format!("composerConvHeaders:{id}:{page:06}")),
            Key::Message(id, message) => (CONVERSATION_PART, format!("bubbleId:{id}:{message}")),
        };
        self.0.record(sql, key, read)
    }

    /// The ids that start with `prefix`, whether or not any list has them.
    pub fn conversation_ids(&self, prefix: &str) -> Result<Vec<String>> {
        let keys = self.keys(&format!("composerData:{prefix}"), i64::MAX)?;
        Ok(keys.iter().filter_map(|key| Some(key.split_once(':')?.1.into())).collect())
    }

    pub fn has_messages(&self, id: &str) -> Result<bool> {
        Ok(!self.keys(&format!("bubbleId:{id}:"), 1)?.is_empty())
    }

    pub fn header_rows(&self, prefix: &str) -> Result<Vec<HeaderRow>> {
        if !self.0.has_table("composerHeaders")? {
            return Ok(Vec::new());
        }
        self.0.query(HEADERS_IN_RANGE, [prefix], |row: &Row<'_>| {
            Ok(HeaderRow {
                id: row.get(0)?,
                window: row.get(1).ok(),
                updated_millis: row.get(2).ok(),
                is_subagent: row.get(3).unwrap_or(false),
                json: row.get(4).unwrap_or_default(),
            })
        })
    }

    fn keys(&self, prefix: &str, most: i64) -> Result<Vec<String>> {
        self.0.query(KEYS_IN_RANGE, (prefix, most), |row| row.get(0))
    }
}
