//! Reading a client's SQLite database while the client may be writing to it.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

/// Opens `path` so that nothing can be written, and nothing is left beside it.
pub fn open(path: &Path) -> rusqlite::Result<Connection> {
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
