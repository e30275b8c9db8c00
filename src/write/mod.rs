//! The writer: stores a handoff of a session, as plain functions that every front door shares.

pub mod check;
mod fork;
mod returning;

use std::path::PathBuf;

use serde::Serialize;

pub use fork::{ForkOptions, fork};
pub use returning::give_back;

use crate::document::{Ref, marks};
use crate::draft::{self, Brief, Draft, Finding, Transcript};
use crate::error::Result;
use crate::evidence::copies;
use crate::evidence::drift::{self, Moment};
use crate::redact::{self, Redactor};
use crate::settings::Context;
use crate::store::{Entry, Store};
use crate::text::prose;

/// What a writer is told.
#[derive(Debug, Serialize)]
pub struct Receipt {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub path: PathBuf,
    /// The line to paste into any agent.
    pub prompt: String,
    /// How many secrets and pieces of personal data were hidden.
    pub hidden: usize,
    pub findings: Vec<Finding>,
    pub notices: Vec<String>,
    /// How a fork or a return goes on from here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    #[serde(skip)]
    label: &'static str,
}

impl Receipt {
    /// It ends on the line to paste.
    pub fn text(&self) -> String {
        let hidden = match self.hidden {
            0 => String::new(),
            count => format!(" {} hidden.", prose::count(count, "sensitive value")),
        };
        let findings: String = self.findings.iter().map(|finding| format!("- {finding}\n")).collect();
        let advice = self.advice.as_ref().map(|advice| format!("{advice}\n")).unwrap_or_default();
        let Self { label, reference, path, prompt, .. } = self;
        format!(
            "{label} {reference} is saved in {} and read back.{hidden}\n{findings}{advice}\n{prompt}\n",
            path.display()
        )
    }
}

/// With no transcript, the brief's notes stand alone.
pub fn handoff(context: &Context, transcript: Option<&Transcript>, brief: Brief) -> Result<Receipt> {
    let project = transcript.map_or(Ok(context.clone()), |transcript| transcript.project(context))?;
    let (mut store, _turn) = Store::open_in_turn(&project);
    let draft = draft::compose(&project, &store, transcript, brief)?;
    save(&project, &mut store, draft, transcript)
}

pub fn save(project: &Context, store: &mut Store, draft: Draft, transcript: Option<&Transcript>) -> Result<Receipt> {
    let Draft { saving, mut findings } = draft;
    let copies = saving.notes.iter().flat_map(|notes| copies::find(project, &saving.root, notes));
    findings.extend(copies.map(|copy| Finding::Copy { line: copy.line, lines: copy.lines, pointer: copy.pointer }));
    let mut saved = store.save(project, saving)?;
    let session = transcript.map(|transcript| &transcript.session);
    let redactor = draft::redactor_for(&project.settings, session)?;
    if let Err(error) = store.keep_events(&saved.reference, &saved.document, session, &redactor) {
        saved.notices.push(format!("Its pointers will last only as long as the transcript: {}", error.cause()));
    }
    let parent = saved.document.meta.parent.as_ref().and_then(|parent| store.entry(parent));
    saved.notices.extend(parent.filter(|parent| parent.superseded_by.as_ref() == Some(&saved.reference)).map(
        |parent| {
            format!(
                "It supersedes {} (\"{}\"), which this session picked up.",
                parent.reference(),
                parent.written.title
            )
        },
    ));
    saved.notices.extend(store.entry(&saved.reference).and_then(|entry| staying_behind(project, entry)));
    let document = &saved.document;
    Ok(Receipt {
        prompt: marks::resume_line(&saved.reference, document.meta.focus.as_deref()),
        hidden: document.body.all_items().map(|item| redact::count_hidden(&item.text)).sum(),
        label: document.meta.kind.label(),
        reference: saved.reference,
        path: saved.path,
        findings,
        notices: saved.notices,
        advice: None,
    })
}

/// A committed copy reaches people whose checkouts lack what is uncommitted here.
fn staying_behind(project: &Context, entry: &Entry) -> Option<String> {
    entry.written.copy.as_ref()?;
    let paths = drift::capture(project, &entry.written.root, &[], Moment::Now).uncommitted;
    let notice = format!(
        "Uncommitted work will not travel with this handoff: {}. Commit it too, or send `handoff export {} --patch`.",
        prose::some_of(&paths),
        entry.reference()
    );
    (!paths.is_empty()).then(|| Redactor::new(&project.settings).unwrap_or_default().clean(&notice))
}
