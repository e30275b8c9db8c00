//! A file of the person's, read so that it can be written back in its own encoding.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{Error, OrError, Result};
use crate::files::{self, Limit};

pub struct TextFile {
    path: PathBuf,
    /// `None` if the file does not exist.
    pub text: Option<String>,
    /// The encoding that a byte order mark names.
    marked: Option<&'static Encoding>,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        if !path.is_symlink() && !path.exists() {
            return Ok(Self { path: path.into(), text: None, marked: None });
        }
        let mut bytes = Vec::new();
        files::open(path, Limit::SETTINGS)?
            .read_to_end(&mut bytes)
            .or_error(|| format!("cannot read {}", path.display()))?;
        let (text, _, malformed) = UTF_8.decode(&bytes);
        if malformed {
            return Err(Error::new(format!("{} is not valid Unicode", path.display())).hint("save it as UTF-8"));
        }
        Ok(Self { path: path.into(), text: Some(text.into()), marked: Encoding::for_bom(&bytes).map(|found| found.0) })
    }

    /// A rename would replace even a read-only file, which someone has chosen to protect.
    pub fn check_writable(&self) -> Result<()> {
        if fs::metadata(&self.path).is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(Error::new(format!("{} is read-only", self.path.display()))
                .hint("make it writable, or make by hand the change that `--dry-run` shows"));
        }
        Ok(())
    }

    /// Gives the file its new text, or deletes it.
    pub fn write(&self, text: Option<&str>) -> Result<()> {
        // A running client rewrites its settings at any time.
        if Self::read(&self.path)?.text != self.text {
            return Err(
                Error::new(format!("{} changed while it was being edited", self.path.display())).hint("try again")
            );
        }
        let Some(text) = text else {
            return fs::remove_file(&self.path).or_error(|| format!("cannot remove {}", self.path.display()));
        };
        let text = format!("{}{text}", if self.marked.is_some() { "\u{FEFF}" } else { "" });
        let bytes = match self.marked {
            Some(encoding) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        };
        files::replace(&self.path, &bytes)
    }
}

/// The line ending that `text` uses.
pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
