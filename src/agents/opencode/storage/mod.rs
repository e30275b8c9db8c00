//! Where OpenCode's sessions lie: in a `database`, in the `files` of the oldest releases, or in an `export`.

pub mod database;
pub mod export;
pub mod files;
mod source;

use std::path::Path;

pub use source::{Opened, Source};

use crate::agents::reading::lines;
use crate::error::Result;

/// The session `id`, which was found at `path`.
pub fn open(path: &Path, id: &str) -> Result<Opened> {
    let head = lines::first_bytes(path, 256)?;
    if export::opens(&head) {
        export::open(path)
    } else if head.trim_ascii_start().starts_with(b"{") {
        files::open(path)
    } else {
        database::Tables::open(path)?.into_session(id)
    }
}
