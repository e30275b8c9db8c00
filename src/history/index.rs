//! The digests in SQLite, with FTS5 as the list of each stem's passages.
//!
//! FTS5 gets our own stems, and stores neither text nor positions. A passage's row number packs its session, its place
//! and its speaker, so ranking needs nothing but the numbers. The text lies apart, compressed a session at a time.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rusqlite::types::Type;
use rusqlite::{Connection, Error, Result, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::digest::{Digest, Remark, Summary};
use super::passages::{Passage, Speaker};
use crate::text::words::{self, TermKind};

const SCHEMA: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, stamp TEXT, transcript TEXT, patterns TEXT, size INTEGER, summary BLOB);
    CREATE TABLE IF NOT EXISTS details (number INTEGER PRIMARY KEY, edited BLOB, remarks BLOB, passages BLOB);
    CREATE TABLE IF NOT EXISTS spellings (word TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE VIRTUAL TABLE IF NOT EXISTS stems USING fts5(
        text, content = '', contentless_delete = 1, detail = none, tokenize = \"ascii tokenchars '+#'\");";

const SPEAKER_BITS: u32 = 3;
const PLACE_BITS: u32 = 21;
/// A shorter word is too like too many others to be taken for a typo.
pub const SHORTEST_SPELLING: usize = 4;

pub struct Index {
    database: Connection,
    /// Those that this process has stored.
    spellings: HashSet<String>,
}

/// What a digest was made from. When that changes, it is made again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    pub stamp: String,
    pub transcript: PathBuf,
    /// A hash of the redaction patterns.
    pub patterns: String,
}

pub struct Row {
    pub number: i64,
    pub origin: Origin,
    /// In passages.
    pub size: u32,
    pub summary: Summary,
}

/// A passage that holds a stem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting(i64);

impl Posting {
    fn first_of(session: i64) -> i64 {
        session << (PLACE_BITS + SPEAKER_BITS)
    }

    pub fn session(self) -> i64 {
        self.0 >> (PLACE_BITS + SPEAKER_BITS)
    }

    pub fn place(self) -> usize {
        (self.0 as usize >> SPEAKER_BITS) % (1 << PLACE_BITS)
    }

    pub fn speaker(self) -> Speaker {
        Speaker::ALL[self.0 as usize % Speaker::ALL.len()]
    }
}

/// A digest with the work done that needs no database, so that other threads can do it.
pub struct Prepared {
    origin: Origin,
    summary: Vec<u8>,
    details: [Vec<u8>; 3],
    stems: Vec<(Speaker, String)>,
    spellings: HashSet<String, foldhash::fast::FixedState>,
}

impl Prepared {
    pub fn of(digest: &Digest, origin: Origin) -> Self {
        let mut spellings = HashSet::default();
        let stems_of = |passage: &Passage| {
            let mut stems = String::with_capacity(passage.text.len());
            words::each_term(&passage.text, |term| {
                stems.extend([term.stem, " "]);
                let is_spelt = term.kind == TermKind::Word && term.word.len() >= SHORTEST_SPELLING;
                if is_spelt && !spellings.contains(term.word) && is_plain_word(term.word) {
                    spellings.insert(term.word.to_owned());
                }
            });
            (passage.speaker, stems)
        };
        let stems = digest.passages.iter().take(1 << PLACE_BITS).map(stems_of).collect();
        let details = [json(&digest.edited), json(&digest.remarks), compressed(&digest.passages)];
        Self { origin, summary: json(&digest.summary), details, stems, spellings }
    }
}

pub fn is_plain_word(word: &str) -> bool {
    word.chars().all(|letter| letter.is_alphabetic() && !words::is_unspaced(letter))
}

impl Index {
    /// Without a path, it lasts as long as this process.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let database = path.map_or_else(Connection::open_in_memory, Connection::open)?;
        database.execute_batch(SCHEMA)?;
        Ok(Self { database, spellings: HashSet::new() })
    }

    pub fn rows(&self) -> Result<Vec<Row>> {
        let mut select =
            self.database.prepare("SELECT number, stamp, transcript, patterns, size, summary FROM sessions")?;
        let rows = select.query_map([], |row| {
            let origin =
                Origin { stamp: row.get(1)?, transcript: row.get::<_, String>(2)?.into(), patterns: row.get(3)? };
            Ok(Row { number: row.get(0)?, origin, size: row.get(4)?, summary: parsed(row.get_ref(5)?.as_blob()?)? })
        })?;
        rows.collect()
    }

    /// Changes count from the next [`Self::commit`] on.
    pub fn begin(&self) -> Result<()> {
        self.database.execute_batch("BEGIN")
    }

    pub fn commit(&self) -> Result<()> {
        self.database.execute_batch("COMMIT")
    }

    pub fn add(&mut self, session: Prepared) -> Result<()> {
        let Prepared { origin, summary, details: [edited, remarks, passages], stems, spellings } = session;
        let values =
            params![origin.stamp, origin.transcript.to_string_lossy(), origin.patterns, stems.len() as u32, summary];
        let number =
            self.database.prepare_cached("INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?)")?.insert(values)?;
        let mut insert = self.database.prepare_cached("INSERT INTO details VALUES (?, ?, ?, ?)")?;
        insert.execute(params![number, edited, remarks, passages])?;
        let mut insert = self.database.prepare_cached("INSERT OR IGNORE INTO spellings VALUES (?)")?;
        for word in spellings {
            if !self.spellings.contains(&word) {
                insert.execute([&word])?;
                self.spellings.insert(word);
            }
        }
        let mut insert = self.database.prepare_cached("INSERT INTO stems (rowid, text) VALUES (?, ?)")?;
        for (place, (speaker, stems)) in (0..).zip(stems) {
            insert.execute(params![Posting::first_of(number) | place << SPEAKER_BITS | speaker as i64, stems])?;
        }
        Ok(())
    }

    pub fn remove(&self, number: i64) -> Result<()> {
        let passages = [Posting::first_of(number), Posting::first_of(number + 1)];
        self.database.execute("DELETE FROM stems WHERE rowid >= ? AND rowid < ?", passages)?;
        self.database.execute("DELETE FROM details WHERE number = ?", [number])?;
        self.database.execute("DELETE FROM sessions WHERE number = ?", [number]).map(drop)
    }

    /// In order.
    pub fn postings(&self, stem: &str) -> Result<Vec<Posting>> {
        let mut select = self.database.prepare_cached("SELECT rowid FROM stems WHERE stems MATCH ?")?;
        select.query_map([format!("\"{stem}\"")], |row| row.get(0).map(Posting))?.collect()
    }

    /// The known words that start with the same letter as `word`, and are about as long.
    pub fn spellings_like(&self, word: &str) -> Result<Vec<String>> {
        let (first, length) = (&word[..word.ceil_char_boundary(1)], word.chars().count() as u32);
        let query =
            "SELECT word FROM spellings WHERE word > ?1 AND word < ?1 || char(1114111) AND abs(length(word) - ?2) <= 2";
        self.database.prepare_cached(query)?.query_map(params![first, length], |row| row.get(0))?.collect()
    }

    pub fn edited(&self, number: i64) -> Result<BTreeSet<String>> {
        parsed(&self.detail("SELECT edited FROM details WHERE number = ?", number)?)
    }

    pub fn remarks(&self, number: i64) -> Result<Vec<Remark>> {
        parsed(&self.detail("SELECT remarks FROM details WHERE number = ?", number)?)
    }

    pub fn passages(&self, number: i64) -> Result<Vec<Passage>> {
        let bytes = self.detail("SELECT passages FROM details WHERE number = ?", number)?;
        parsed(&zstd::decode_all(&bytes[..]).map_err(damaged)?)
    }

    fn detail(&self, query: &str, number: i64) -> Result<Vec<u8>> {
        self.database.prepare_cached(query)?.query_row([number], |row| row.get(0))
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("a digest holds only text that was read as UTF-8")
}

pub fn compressed(value: &impl Serialize) -> Vec<u8> {
    zstd::bulk::compress(&json(value), 3).expect("compressing in memory cannot fail")
}

fn parsed<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(damaged)
}

fn damaged(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::FromSqlConversionFailure(0, Type::Blob, Box::new(error))
}
