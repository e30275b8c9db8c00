//! What a fork and a return have in common while they are drafted.

use crate::document::{Body, Document, Heading, Item, Meta};
use crate::draft::files::Edits;
use crate::draft::material::Material;
use crate::draft::{Brief, Draft, Finding, Notes, Transcript, facts, front_matter, merging};
use crate::error::Result;
use crate::search::Query;
use crate::store::{Origin, Saving, Source};
use crate::timeline::{Passage, Timeline};

/// A fork or a return in the making. It starts as the writer's graded notes.
pub struct Sheet<'a> {
    pub material: &'a Material<'a>,
    pub transcript: Option<&'a Transcript>,
    pub notes: Option<String>,
    /// Whether the project as it is now is what the session left.
    pub is_present: bool,
    pub body: Body,
    retired: Vec<Item>,
    named_paths: Vec<String>,
    pub edits: Edits,
    pub findings: Vec<Finding>,
}

impl<'a> Sheet<'a> {
    pub fn new(material: &'a Material<'a>, transcript: Option<&'a Transcript>, brief: &Brief) -> Result<Self> {
        let text = brief.notes.as_deref().map(|notes| material.clean(notes));
        let notes = text.as_deref().map(Notes::parse).transpose()?.unwrap_or_default();
        let named_paths = notes.named_paths();
        let Notes { mut body, retired, .. } = notes;
        let mut findings = Vec::new();
        facts::grade_notes(material, &mut body, &mut findings);
        let is_present = brief.is_present();
        let edits = Edits(Vec::new());
        Ok(Self { material, transcript, notes: text, is_present, body, retired, named_paths, edits, findings })
    }

    pub fn next_action_or(&mut self, derived: Item) {
        if self.body.items(Heading::NextAction).is_empty() {
            self.body.push(Heading::NextAction, derived);
        }
    }

    /// Adds what the notes neither say nor retire.
    pub fn add(&mut self, gathered: Body) {
        merging::merge(&mut self.body, gathered, &std::mem::take(&mut self.retired), &mut self.findings);
    }

    /// Adds the passages that say something more.
    pub fn quote(&mut self, passages: Vec<Passage>, focus: Option<&Query>) {
        self.body.append(self.material.quote(passages, &self.body, &[], focus));
    }

    pub fn finish(self, title: &str, complete: impl FnOnce(Meta) -> Meta) -> Draft {
        let Self { material, transcript, notes, is_present, mut body, named_paths, edits, findings, .. } = self;
        let (mut meta, mut uncommitted) =
            front_matter::capture(material, &[edits.in_project(), named_paths].concat(), is_present);
        // The rest of the tree's changes are the other session's business.
        uncommitted.retain(|path| edits.0.iter().any(|edit| edit.path == *path));
        body.prepend(Heading::Files, edits.items(material, &uncommitted, &meta.baseline));
        meta.session = transcript.map(Transcript::key);
        meta.notes = notes.is_some();
        meta.pointers = material.record_ids(&body);
        let title = Timeline::shortened_title(title);
        let document = Document { meta: complete(meta), title, body };
        let source = transcript.map(|transcript| Source::of(&transcript.located, &transcript.session));
        let root = material.paths.root.clone();
        Draft { saving: Saving { document, origin: Origin::OnPurpose, source, root, notes }, findings }
    }
}
