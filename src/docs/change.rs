//! A new text for one Markdown file, written in the encoding that the file had.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::markdown_file::MarkdownFile;
use crate::redact::Redactor;

#[derive(Debug, Serialize)]
pub struct Change {
    #[serde(rename = "path")]
    pub name: String,
    pub created: bool,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    before: String,
    #[serde(skip)]
    pub after: String,
    /// The encoding that its byte order mark names.
    #[serde(skip)]
    marked: Option<&'static Encoding>,
}

impl Change {
    pub fn of(file: &MarkdownFile, after: String) -> Result<Self> {
        let (name, path) = (file.name.clone(), file.path.clone());
        let mut change = Self { created: !path.exists(), name, path, before: file.text.clone(), after, marked: None };
        if change.created {
            return Ok(change);
        }
        let bytes = change.stored()?;
        change.marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        if change.encoded(&change.before) != bytes {
            return Err(Error::new(format!("cannot edit {} without loss: it is not valid Unicode", file.name))
                .hint("save it as UTF-8"));
        }
        if fs::metadata(&change.path).is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(Error::new(format!("{} is read-only", file.name)).hint("make it writable"));
        }
        Ok(change)
    }

    #[must_use]
    pub fn encoded_like(self, other: &Self) -> Self {
        Self { marked: other.marked, ..self }
    }

    /// A unified diff. It is for reading, so it is redacted, though the file is not.
    pub fn diff(&self, redactor: &Redactor) -> String {
        let (before, after) = (redactor.clean(&self.before), redactor.clean(&self.after));
        // Past the timeout the diff is still right, only longer than it need be.
        let diff = similar::TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(&before, &after);
        diff.unified_diff().header(if self.created { "/dev/null" } else { &self.name }, &self.name).to_string()
    }

    pub fn write(&self) -> Result<()> {
        if self.created {
            return files::create(&self.path, &self.encoded(&self.after));
        }
        if UTF_8.decode(&self.stored()?).0 != self.before {
            return Err(Error::new(format!("{} changed while it was being edited", self.name)));
        }
        files::replace(&self.path, &self.encoded(&self.after))
    }

    fn stored(&self) -> Result<Vec<u8>> {
        files::read_bytes(files::open(&self.path, Limit::MARKDOWN)?, &self.name, Limit::MARKDOWN)
    }

    fn encoded(&self, text: &str) -> Vec<u8> {
        let text = format!("{}{text}", if self.marked.is_some() { "\u{feff}" } else { "" });
        match self.marked {
            Some(encoding) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }
}
