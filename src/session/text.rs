//! Text that stays in its transcript until it is needed.

use std::borrow::Cow;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use crate::files::{self, Limit};
use crate::platform;

/// Most of a transcript's bytes are tool output that a handoff never shows. Leaving them undecoded
/// in the file is what keeps reading fast and small.
#[derive(Debug, Clone)]
pub enum Text {
    Held(Box<str>),
    InFile {
        file: Arc<File>,
        offset: u64,
        length: u32,
        /// Turns the recorded bytes into text. The reader supplies it, since only it knows their shape.
        decode: fn(&[u8]) -> String,
    },
    /// A part of a record that lies in a database, or in one of too many files to keep open.
    Fetched {
        record: Arc<Fetch>,
        offset: u32,
        length: u32,
        decode: fn(&[u8]) -> String,
    },
    /// A whole file into which a client spilled a long output.
    Spilled {
        path: Box<Path>,
        length: u32,
    },
}

/// Gets a record's bytes again.
pub struct Fetch(pub Box<dyn Fn() -> Option<Vec<u8>> + Send + Sync>);

impl std::fmt::Debug for Fetch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Fetch")
    }
}

impl Text {
    /// The content of the regular file at `path`, unless that is missing or too large to load.
    pub fn of_file(path: &Path) -> Option<Self> {
        let metadata = path.symlink_metadata().ok()?;
        let fits = metadata.is_file() && metadata.len() <= Limit::MARKDOWN.bytes();
        fits.then(|| Self::Spilled { path: path.into(), length: metadata.len() as u32 })
    }

    /// The text; empty if its file has been cut short since it was read.
    pub fn load(&self) -> Cow<'_, str> {
        match self {
            Self::Held(text) => Cow::Borrowed(text),
            Self::Spilled { path, .. } => files::read_text(path, Limit::MARKDOWN).unwrap_or_default().into(),
            Self::Fetched { record, offset, length, decode } => {
                let bytes = record.0().unwrap_or_default();
                bytes.get(*offset as usize..(offset + length) as usize).map(decode).unwrap_or_default().into()
            }
            Self::InFile { file, offset, length, decode } => {
                let mut bytes = vec![0; *length as usize];
                let mut filled = 0;
                while filled < bytes.len() {
                    match platform::read_at(file, &mut bytes[filled..], offset + filled as u64) {
                        Ok(count @ 1..) => filled += count,
                        _ => return Cow::Borrowed(""),
                    }
                }
                Cow::Owned(decode(&bytes))
            }
        }
    }

    /// About how many bytes [`Self::load`] would give.
    pub fn size(&self) -> usize {
        match self {
            Self::Held(text) => text.len(),
            Self::InFile { length, .. } | Self::Fetched { length, .. } | Self::Spilled { length, .. } => {
                *length as usize
            }
        }
    }
}

impl Default for Text {
    fn default() -> Self {
        "".into()
    }
}

impl<T: Into<Box<str>>> From<T> for Text {
    fn from(text: T) -> Self {
        Self::Held(text.into())
    }
}
