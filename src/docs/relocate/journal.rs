//! What an unfinished move leaves beside its source, so that running it again doubles nothing.
//!
//! It holds hashes and anchors, but no path and no text: one that came with a repository can make us write nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::redirect::Redirects;
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::text::prose;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Journal {
    /// The hash of the source's text and of what was asked.
    pub job: String,
    /// The [`state`] of the destination before the move.
    pub destination_before: String,
    /// The [`state`] of each file once it is written. Mending a file twice would renumber its links twice.
    pub finished: BTreeSet<String>,
    pub redirects: Redirects,
}

impl Journal {
    pub fn path(source: &Path) -> PathBuf {
        source.with_file_name(format!(".{}.handoff-move", source.file_name().unwrap_or_default().display()))
    }

    pub fn beside(source: &Path) -> Result<Option<Self>> {
        let path = Self::path(source);
        if !path.exists() {
            return Ok(None);
        }
        serde_json::from_str(&files::read_text(&path, Limit::SETTINGS)?).map(Some).map_err(|_| Self::conflict(source))
    }

    pub fn conflict(source: &Path) -> Error {
        Error::new(format!(
            "a move from {} was interrupted, and the files or the command have changed since",
            source.display()
        ))
        .hint("run that command again; nothing is lost, but its text may be in both files")
        .hint(format!("or remove the second copy yourself, and delete {}", Self::path(source).display()))
    }
}

/// The hash of a file's text, with its path from the source's folder.
pub fn state(name: &str, text: &str) -> String {
    let hash = Sha256::new().chain_update(name).chain_update([0]).chain_update(text).finalize();
    prose::hex(&hash)
}
