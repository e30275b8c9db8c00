//! `write --into`: a handoff becomes the entry block of a thread in the project's docs.
//!
//! The file gets committed, so it takes only a handoff with notes, and nothing that points into a
//! transcript. The whole handoff is stored privately too, since the block has no room for the rest of the notes.

mod block;
mod merge;
mod passage;

use std::path::Path;

use serde::Serialize;

use super::change::Change;
use crate::document::marks;
use crate::draft::{self, Brief, Draft, Finding, Notes, Transcript};
use crate::error::{Error, Result};
use crate::markdown::file::MarkdownFile;
use crate::redact::Redactor;
use crate::settings::Context;
use crate::store::{self, Store};
use crate::text::prose;
use crate::write::{self, Receipt};

/// An update that is worked out and not yet made.
pub struct Update {
    project: Context,
    draft: Draft,
    change: Change,
    prompt: String,
    notices: Vec<String>,
}

#[derive(Serialize)]
pub struct Preview {
    pub path: String,
    pub diff: String,
    pub prompt: String,
    pub findings: Vec<Finding>,
    pub notices: Vec<String>,
}

impl Update {
    pub fn plan(context: &Context, transcript: Option<&Transcript>, brief: Brief, thread: &Path) -> Result<Self> {
        // The resume prompt names a section, and may come back as it is.
        let address = thread.to_string_lossy();
        let (thread, _) = crate::markdown::file::split(context, &address);
        if !super::tree::is_markdown(thread) {
            return Err(Error::new(format!("cannot write into {}: it is not a Markdown file", thread.display())));
        }
        let project = transcript.map_or(Ok(context.clone()), |transcript| transcript.project(context))?;
        let project = Context::load(project.env.with("HANDOFF_DIR", "private"))?;
        let mut draft = draft::compose(&project, &Store::open(&project), transcript, brief)?;
        let notes = Notes::parse(draft.saving.notes.as_deref().ok_or_else(|| {
            Error::new("a thread gets committed, so it takes only a handoff with notes")
                .hint("add --notes FILE, or --notes - for standard input")
        })?)?;
        let source = MarkdownFile::open_or_start(context, thread)?;
        let document = store::for_sharing(&project, &draft.saving.root, &draft.saving.document);
        let merged = merge::merge(&source, &document, &notes);
        draft
            .findings
            .retain(|finding| !matches!(finding, Finding::NothingRetired { text } if merged.retired.contains(text)));

        let target = merged.next_anchor.map_or(source.name.clone(), |anchor| format!("{}#{anchor}", source.name));
        let prompt = marks::resume_line(&prose::shell_word(&target), document.meta.focus.as_deref());
        let redactor = Redactor::new(&context.settings)?;
        let notices = merged.notices.iter().map(|notice| redactor.clean(notice)).collect();
        Ok(Self { change: Change::of(&source, merged.text)?, project, draft, prompt, notices })
    }

    pub fn preview(self) -> Result<Preview> {
        let diff = self.change.diff(&Redactor::new(&self.project.settings)?);
        Ok(Preview {
            path: self.change.name,
            diff,
            prompt: self.prompt,
            findings: self.draft.findings,
            notices: self.notices,
        })
    }

    /// The thread comes first, so that the handoff does not take it for a later change.
    pub fn apply(mut self, transcript: Option<&Transcript>) -> Result<Receipt> {
        self.change.write()?;
        draft::rebase_on_present(&self.project, &mut self.draft.saving)?;
        let mut store = Store::open(&self.project);
        let mut receipt = write::save(&self.project, &mut store, self.draft, transcript)?;
        let reference = &receipt.reference;
        if let Err(error) = store.enter_in_thread(reference, &self.change.path, &self.change.after) {
            receipt.notices.push(format!("A pickup of the thread will not name this handoff: {}", error.cause()));
        }
        receipt.notices.extend(self.notices);
        receipt
            .notices
            .push(format!("The thread has the entry block; `handoff show {reference}` has all of the notes."));
        (receipt.path, receipt.prompt) = (self.change.path, self.prompt);
        Ok(receipt)
    }
}
