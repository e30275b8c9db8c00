//! A file of the person's, read so that it can be written back in its own encoding.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{Error, Result};
use crate::files::{self, Limit};

#[derive(Debug)]
pub struct TextFile {
    path: PathBuf,
    /// What errors call it.
    name: String,
    limit: Limit,
    /// `None` if the file does not exist.
    pub text: Option<String>,
    /// The encoding that a byte order mark names.
    marked: Option<&'static Encoding>,
}

impl TextFile {
    pub fn read(path: &Path, name: &str, limit: Limit) -> Result<Self> {
        let absent = Self { path: path.into(), name: name.into(), limit, text: None, marked: None };
        if !path.is_symlink() && !path.exists() {
            return Ok(absent);
        }
        let bytes = files::read_bytes(files::open(path, limit)?, name, limit)?;
        let (text, _, malformed) = UTF_8.decode(&bytes);
        if malformed {
            return Err(Error::new(format!("cannot edit {name} without loss: it is not valid Unicode"))
                .hint("save it as UTF-8"));
        }
        Ok(Self { text: Some(text.into()), marked: Encoding::for_bom(&bytes).map(|found| found.0), ..absent })
    }

    pub fn of_settings(path: &Path) -> Result<Self> {
        Self::read(path, &path.display().to_string(), Limit::SETTINGS)
    }

    #[must_use]
    pub fn encoded_like(self, other: &Self) -> Self {
        Self { marked: other.marked, ..self }
    }

    /// A rename would replace even a read-only file, which someone has chosen to protect.
    pub fn check_writable(&self) -> Result<()> {
        if fs::metadata(&self.path).is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(Error::new(format!("{} is read-only", self.name)).hint("make it writable"));
        }
        Ok(())
    }

    /// Gives the file its new text, or deletes it.
    pub fn write(&self, text: Option<&str>) -> Result<()> {
        let _held = files::hold(&self.path);
        // An editor or a running client may have written it since.
        if Self::read(&self.path, &self.name, self.limit)?.text != self.text {
            return Err(Error::new(format!("{} changed while it was being edited", self.name)).hint("try again"));
        }
        let Some(text) = text else {
            return files::remove(&self.path);
        };
        let text = format!("{}{text}", if self.marked.is_some() { "\u{FEFF}" } else { "" });
        let bytes = match self.marked {
            Some(encoding) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        };
        if self.text.is_some() { files::edit(&self.path, &bytes) } else { files::create(&self.path, &bytes) }
    }
}

/// The line ending that `text` uses.
pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// A unified diff with `margin` lines around each change. A side is `None` where there is no file.
pub fn diff(name: &str, before: Option<&str>, after: Option<&str>, margin: usize) -> String {
    let header = |side: Option<&str>| side.map_or("/dev/null", |_| name);
    // Past the timeout the diff is still right, only longer than it need be.
    let lines = similar::TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(before.unwrap_or_default(), after.unwrap_or_default());
    lines.unified_diff().context_radius(margin).header(header(before), header(after)).to_string()
}
