//! Every change that a move makes, in the order of writing.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::journal::{self, Journal};
use super::layout::{Layout, Side};
use super::redirect::{Mender, Redirects};
use crate::agents;
use crate::docs::change::Change;
use crate::docs::role::Place;
use crate::docs::tree::{self, Walk};
use crate::error::{OrError, Result};
use crate::files::{self, paths};
use crate::markdown::Outline;
use crate::markdown::file::MarkdownFile;
use crate::redact::Redactor;
use crate::settings::Context;
use crate::text::prose;

#[derive(Debug, Serialize)]
pub struct Plan {
    /// What moves, or why nothing does.
    pub summary: String,
    pub files: Vec<Change>,
    /// Why some files could not be searched for links.
    pub unreadable: Vec<String>,
    /// What the move changes besides the place of the text.
    pub notices: Vec<String>,
    #[serde(skip)]
    journal: Option<Journal>,
    #[serde(skip)]
    journal_path: PathBuf,
}

impl Plan {
    pub(super) fn nothing(source: &MarkdownFile, summary: String) -> Result<Self> {
        pending(source)?.map_or(Ok(()), |_| Err(Journal::conflict(&source.path)))?;
        Ok(Self {
            summary,
            files: Vec::new(),
            unreadable: Vec::new(),
            notices: Vec::new(),
            journal: None,
            journal_path: Journal::path(&source.path),
        })
    }

    pub(super) fn of(context: &Context, layout: &Layout, summary: String) -> Result<Self> {
        let Layout { source, destination, .. } = *layout;
        let state = |path: &Path, text: &str| journal::state(&paths::relative(source.folder(), path), text);
        let job = journal::state(
            &format!("{} {:?}", paths::relative(source.folder(), &destination.path), layout.moved),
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
        let is_finished = |file: &MarkdownFile| journal.finished.contains(&state(&file.path, &file.text));
        let last = Change::of(source, mender.render(Side::Source))?;
        let mut files = Vec::new();
        if !is_finished(destination) {
            let first = Change::of(destination, mender.render(Side::Destination))?;
            files.push(if first.created { first.encoded_like(&last) } else { first });
        }
        let Walk { markdown, mut errors, .. } = Walk::of(&root);
        let (remaining, mut stranded) = (Outline::of(&last.after), Vec::new());
        for path in markdown.iter().filter(|path| ![&source.path, &destination.path].contains(path)) {
            let Ok(file) = MarkdownFile::open(context, path).map_err(|error| errors.push(error)) else { continue };
            stranded.extend(stranded_citations(&file, source, &remaining));
            let mended = mender.mended(&file, 0..file.text.len(), path);
            if mended != file.text && !is_finished(&file) {
                files.push(Change::of(&file, mended)?);
            }
        }
        files.push(last);
        journal.finished.extend(files.iter().map(|change| state(&change.path, &change.after)));
        let unreadable = errors.iter().map(|error| error.cause().to_owned()).collect();
        let mut notices = lost_imports(&root, layout, &Redactor::new(&context.settings)?);
        notices.extend(
            stranded.into_iter().map(|place| format!("{place} names a section that moves, and is not mended.")),
        );
        Ok(Self {
            summary,
            files,
            unreadable,
            notices,
            journal: Some(journal),
            journal_path: Journal::path(&source.path),
        })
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
            true => files::remove(&self.journal_path),
            false => Ok(()),
        });
        begin.chain(self.files.iter().map(Change::write)).chain(end)
    }

    pub fn diff(&self, context: &Context) -> Result<String> {
        let redactor = Redactor::new(&context.settings)?;
        Ok(self.files.iter().map(|change| change.diff(&redactor)).collect())
    }
}

/// A notice for each `@path` that leaves an instruction file, since only there does it load its file.
fn lost_imports(root: &Path, layout: &Layout, redactor: &Redactor) -> Vec<String> {
    let source @ MarkdownFile { text, outline, name, .. } = layout.source;
    if !Place::of(Path::new(&paths::relative(root, &source.path))).is_instructions() {
        return Vec::new();
    }
    let moved = agents::import_names(text, outline).into_iter().filter(|(at, _)| layout.is_moved(*at));
    // A client may load one that a comma follows, and a needless notice costs little.
    let names = moved.map(|(_, name)| name.trim_end_matches([',', ')']).to_owned());
    let imports = names.filter(|name| name.starts_with("~/") || source.folder().join(name).is_file());
    let notice = |import| {
        let import = prose::code(&redactor.clean(&format!("@{import}")));
        format!(
            "The import {import} moves too, so {name} no longer loads that file. Put the line back if every session needs it."
        )
    };
    imports.map(notice).collect()
}

/// Each `FILE:LINE` where `file` names a section that leaves `source` without a link: in code, prose or a wiki link.
fn stranded_citations(file: &MarkdownFile, source: &MarkdownFile, remaining: &Outline) -> Vec<String> {
    let MarkdownFile { text, outline, name, .. } = file;
    let names =
        [source.path.file_name(), source.path.file_stem()].map(|name| name.unwrap_or_default().to_string_lossy());
    let is_stranded = |&at: &usize| {
        let lead = names.iter().find_map(|name| text[..at].strip_suffix(name.as_ref()));
        let Some(lead) = lead.filter(|lead| !lead.ends_with(|last: char| last.is_alphanumeric() || last == '-')) else {
            return false;
        };
        let ends = |next: char| "]|`),\n".contains(next) || (next == ' ' && !lead.ends_with("[["));
        let anchor = text[at + 1..].split(ends).next().unwrap_or_default().trim_end_matches(['.', '\r']);
        let link = outline.links[..outline.links.partition_point(|link| link.bytes.start <= at)].last();
        !link.is_some_and(|link| link.bytes.contains(&at))
            && source.outline.find(anchor).is_ok()
            && remaining.find(anchor).is_err()
    };
    text.match_indices('#')
        .map(|(at, _)| at)
        .filter(is_stranded)
        .map(|at| format!("{name}:{}", outline.line_at(at)))
        .collect()
}

/// The journal of a move from `source` that has not written the source yet.
fn pending(source: &MarkdownFile) -> Result<Option<Journal>> {
    let now = journal::state(&paths::relative(source.folder(), &source.path), &source.text);
    Ok(Journal::beside(&source.path)?.filter(|journal| !journal.finished.contains(&now)))
}
