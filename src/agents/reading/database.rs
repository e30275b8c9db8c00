//! Records that lie in the rows of a client's SQLite database, and stay there until they are needed.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::{Connection, Params, Row, ToSql};

use super::lines::{self, Record};
use super::sqlite;
use crate::error::{OrError, Result};

/// One snapshot of a database, which lasts as long as any text that was read from it.
#[derive(Clone)]
pub struct Database(Arc<(Mutex<Connection>, Box<Path>)>);

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = sqlite::open(path).or_error(|| format!("cannot read {}", path.display()))?;
        Ok(Self(Arc::new((Mutex::new(connection), path.into()))))
    }

    /// The database at `path`, if `head`, its first bytes, are SQLite's and it has this `table`.
    pub fn recognised(path: &Path, head: &[u8], table: &str) -> Option<Self> {
        let database = Self::open(Some(path).filter(|_| head.starts_with(b"SQLite format 3\0"))?).ok()?;
        database.has_table(table).ok()?.then_some(database)
    }

    pub fn query<T>(
        &self,
        sql: &str,
        values: impl Params,
        each: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let (connection, path) = &*self.0;
        let connection = connection.lock().unwrap_or_else(PoisonError::into_inner);
        let rows = || connection.prepare_cached(sql)?.query_map(values, each)?.collect::<rusqlite::Result<_>>();
        rows().or_error(|| format!("cannot read {}", path.display()))
    }

    pub fn has_table(&self, name: &str) -> Result<bool> {
        Ok(!self.query("SELECT 1 FROM sqlite_schema WHERE name = ?", [name], |_| Ok(()))?.is_empty())
    }

    /// What `read` makes of the one JSON value that `sql` selects for `key`. `None` if it is missing or broken.
    pub fn record<T>(
        &self,
        sql: &'static str,
        key: impl ToSql + Send + Sync + 'static,
        read: impl FnOnce(Record<'_>) -> T,
    ) -> Result<Option<T>> {
        let database = self.clone();
        let bytes = |row: &Row<'_>| Ok(row.get_ref(0)?.as_bytes().unwrap_or_default().to_vec());
        lines::fetched_record(move || Ok(database.query(sql, [&key], bytes)?.pop().unwrap_or_default()), read)
    }
}
