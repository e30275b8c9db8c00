//! A new text for one Markdown file, written in the encoding that the file had.

use std::path::PathBuf;

use serde::Serialize;

use crate::error::Result;
use crate::files::Limit;
use crate::files::text_file::{self, TextFile};
use crate::markdown::file::MarkdownFile;
use crate::redact::Redactor;

#[derive(Debug, Serialize)]
pub struct Change {
    #[serde(rename = "path")]
    pub name: String,
    pub created: bool,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    before: TextFile,
    #[serde(skip)]
    pub after: String,
}

impl Change {
    pub fn of(file: &MarkdownFile, after: String) -> Result<Self> {
        let mut before = TextFile::read(&file.path, &file.name, Limit::MARKDOWN)?;
        before.check_writable()?;
        if let Some(text) = &mut before.text {
            // `after` was made from this reading, so a write must notice any change since it.
            text.clone_from(&file.text);
        }
        Ok(Self { name: file.name.clone(), created: before.text.is_none(), path: file.path.clone(), before, after })
    }

    #[must_use]
    pub fn encoded_like(self, other: &Self) -> Self {
        Self { before: self.before.encoded_like(&other.before), ..self }
    }

    /// A unified diff. It is for reading, so it is redacted, though the file is not.
    pub fn diff(&self, redactor: &Redactor) -> String {
        let before = self.before.text.as_deref().map(|text| redactor.clean(text));
        text_file::diff(&self.name, before.as_deref(), Some(&redactor.clean(&self.after)), 3)
    }

    pub fn write(&self) -> Result<()> {
        self.before.write(Some(&self.after))
    }
}
