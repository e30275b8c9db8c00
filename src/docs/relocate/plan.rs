//! Every change that a move makes, in the order of writing.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::Serialize;

use super::journal::{self, Journal};
use super::layout::{Layout, Side};
use super::redirect::{Mender, Redirects};
use crate::docs::source::Source;
use crate::docs::tree::{self, Walk};
use crate::error::{Error, OrError, Result};
use crate::files::{self, Limit};
use crate::redact::Redactor;
use crate::settings::Context;

#[derive(Debug, Serialize)]
pub struct Plan {
    /// What moves, or why nothing does.
    pub summary: String,
    pub files: Vec<Change>,
    /// Why some files could not be searched for links.
    pub unreadable: Vec<String>,
    #[serde(skip)]
    journal: Option<Journal>,
    #[serde(skip)]
    journal_path: PathBuf,
}

#[derive(Debug, Serialize)]
pub struct Change {
    #[serde(rename = "path")]
    pub name: String,
    pub created: bool,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    before: String,
    #[serde(skip)]
    after: String,
    /// The encoding that its byte order mark names.
    #[serde(skip)]
    marked: Option<&'static Encoding>,
}

impl Plan {
    pub(super) fn nothing(source: &Source, summary: String) -> Result<Self> {
        pending(source)?.map_or(Ok(()), |_| Err(Journal::conflict(&source.path)))?;
        Ok(Self {
            summary,
            files: Vec::new(),
            unreadable: Vec::new(),
            journal: None,
            journal_path: Journal::path(&source.path),
        })
    }

    pub(super) fn of(context: &Context, layout: &Layout, summary: String) -> Result<Self> {
        let Layout { source, destination, .. } = *layout;
        let state = |path: &Path, text: &str| journal::state(&tree::relative(source.folder(), path), text);
        let job = journal::state(
            &format!("{} {:?}", tree::relative(source.folder(), &destination.path), layout.moved),
            &source.text,
        );
        let destination_now = state(&destination.path, &destination.text);
        let mut journal = match pending(source)? {
            Some(old) if old.job == job && old.finished.contains(&destination_now) => old,
            Some(old) if old.destination_before != destination_now || old.job != job => {
                return Err(Journal::conflict(&source.path));
            }
            _ => {
                layout.check_labels()?;
                Journal {
                    job,
                    destination_before: destination_now,
                    finished: Default::default(),
                    redirects: Redirects::of(layout)?,
                }
            }
        };
        let root = tree::root_around(context, &source.path);
        let mender = Mender { root: &root, layout, redirects: &journal.redirects };
        let is_finished = |file: &Source| journal.finished.contains(&state(&file.path, &file.text));
        let last = Change::of(source, mender.render(Side::Source))?;
        let mut files = Vec::new();
        if !is_finished(destination) {
            let first = Change::of(destination, mender.render(Side::Destination))?;
            files.push(if first.created { Change { marked: last.marked, ..first } } else { first });
        }
        let Walk { markdown, mut errors, .. } = Walk::of(&root);
        for path in markdown.iter().filter(|path| ![&source.path, &destination.path].contains(path)) {
            let Ok(file) = Source::open(context, path).map_err(|error| errors.push(error)) else { continue };
            let mended = mender.mended(&file, 0..file.text.len(), path);
            if mended != file.text && !is_finished(&file) {
                files.push(Change::of(&file, mended)?);
            }
        }
        files.push(last);
        journal.finished.extend(files.iter().map(|change| state(&change.path, &change.after)));
        let unreadable = errors.iter().map(|error| error.cause().to_owned()).collect();
        Ok(Self { summary, files, unreadable, journal: Some(journal), journal_path: Journal::path(&source.path) })
    }

    pub fn apply(&self) -> Result<()> {
        self.steps().try_for_each(|step| {
            step.map_err(|error| error.hint("nothing is lost: run the same command again to finish"))
        })
    }

    /// Each step writes or removes one file when it is reached. A kill can fall between any two.
    pub(super) fn steps(&self) -> impl Iterator<Item = Result<()>> {
        let begin = self.journal.iter().map(|journal| {
            files::replace(&self.journal_path, &serde_json::to_vec(journal).or_error(|| "cannot write JSON".into())?)
        });
        let end = std::iter::once_with(|| match self.journal_path.exists() {
            true => fs::remove_file(&self.journal_path)
                .or_error(|| format!("cannot remove {}", self.journal_path.display())),
            false => Ok(()),
        });
        begin.chain(self.files.iter().map(Change::write)).chain(end)
    }

    /// A unified diff. It is for reading, so it is redacted, though the files are not.
    pub fn diff(&self, context: &Context) -> Result<String> {
        let redactor = Redactor::new(&context.settings)?;
        let of_file = |change: &Change| {
            let (before, after) = (redactor.clean(&change.before), redactor.clean(&change.after));
            // Past the timeout the diff is still right, only longer than it need be.
            let diff = similar::TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(&before, &after);
            diff.unified_diff()
                .header(if change.created { "/dev/null" } else { &change.name }, &change.name)
                .to_string()
        };
        Ok(self.files.iter().map(of_file).collect())
    }
}

/// The journal of a move from `source` that has not written the source yet.
fn pending(source: &Source) -> Result<Option<Journal>> {
    let now = journal::state(&tree::relative(source.folder(), &source.path), &source.text);
    Ok(Journal::beside(&source.path)?.filter(|journal| !journal.finished.contains(&now)))
}

impl Change {
    fn of(file: &Source, after: String) -> Result<Self> {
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

    fn write(&self) -> Result<()> {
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
