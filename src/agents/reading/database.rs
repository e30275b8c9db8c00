//! Records that lie in the rows of a client's SQLite database, and stay there until they are needed.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Params, Row, ToSql};

use super::lines::{self, Record};
use crate::error::{OrError, Result};

/// One snapshot of a database, which lasts as long as any text that was read from it.
#[derive(Clone)]
pub struct Database(Arc<(Mutex<Connection>, Box<Path>)>);

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = connect(path).or_error(|| format!("cannot read {}", path.display()))?;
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

/// Opens `path` while its client may be writing, so that nothing can be written and nothing is left beside it.
fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let in_use = ["-wal", "-journal"].iter().any(|suffix| {
        let mut companion = path.as_os_str().to_owned();
        companion.push(suffix);
        Path::new(&companion).exists()
    });
    // A running client keeps its newest rows in the write-ahead log, which `immutable` would ignore.
    // Without a log, an ordinary reader would create one, and fail in a sandbox that forbids it.
    let mode = if in_use { "mode=ro" } else { "immutable=1" };
    let name = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(format!("file:{name}?{mode}"), flags)?;
    // A client's own writes take milliseconds, and one command may meet a lasting lock several times.
    connection.busy_timeout(Duration::from_millis(300))?;
    // One snapshot for every query that follows.
    connection.execute_batch("BEGIN")?;
    Ok(connection)
}
