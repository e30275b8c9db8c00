//! Side tasks: the fork that sends one away, and the return that brings its result back.
//!
//! A fork holds the `slice` of a session that bears on its `focus` (`excerpt` writes it down), or
//! else a brief for a `review`. `returning` drafts the answer, and `sent` is what the parent's own
//! later handoffs say of both.

mod excerpt;
mod focus;
mod kinship;
pub mod returning;
mod review;
mod rules;
pub(super) mod sent;
mod slice;

use focus::Focus;

use super::files::Edits;
use super::inheritance::Inheritance;
use super::later::EarlierNotes;
use super::material::Material;
use super::person::Person;
use super::{Brief, Draft, Finding, Notes, TITLE_CHARACTERS, Transcript, facts, front_matter, notes, skills};
use crate::document::{Body, Document, Heading, Item, Kind, Meta};
use crate::error::{Error, Result};
use crate::session::Session;
use crate::settings::Context;
use crate::store::{Origin, Saving, Source, Store};
use crate::text::prose;

#[derive(Debug, Default)]
pub struct Options {
    /// The skills that the side task should use.
    pub skills: Vec<String>,
    /// Ask for an adversarial review of the session's work, and withhold its author's reasoning.
    pub review: bool,
}

/// With notices for the writer. `context` and `store` are those of the transcript's project.
pub fn compose(
    context: &Context,
    store: &Store,
    transcript: Option<&Transcript>,
    brief: Brief,
    options: &Options,
) -> Result<(Draft, Vec<String>)> {
    let no_session = Session::default();
    let material = Material::new(context, transcript.map_or(&no_session, |transcript| &transcript.session))?;
    let focus = brief.focus.as_deref().map(|focus| prose::one_line(&material.clean(focus))).filter(|it| !it.is_empty());
    if focus.is_none() && !options.review {
        return Err(Error::new("a fork needs a focus").hint("say what the side task is: handoff fork \"FOCUS\""));
    }
    let mut sheet = Sheet::new(&material, transcript, &brief)?;
    let inheritance = transcript.and_then(|transcript| Inheritance::of(context, store, transcript));
    let mut standing = inheritance.as_ref().map(|it| it.body(&material, &Body::default())).unwrap_or_default();
    let earlier = transcript.and_then(|transcript| EarlierNotes::of(store, transcript));
    standing.append(earlier.and_then(|notes| Notes::parse(&notes.text).ok()).unwrap_or_default().body);

    let mut notices = Vec::new();
    let title = match focus.as_deref().filter(|_| !options.review) {
        Some(focus) => {
            if !side_task(&mut sheet, focus, &standing) && transcript.is_some() {
                let carried = if brief.notes.is_some() { "the focus, the notes" } else { "the focus" };
                notices.push(format!(
                    "Nothing in the session bears on this focus, so the fork holds only {carried} and any standing constraints."
                ));
            }
            focus.to_owned()
        }
        None => review::brief(&mut sheet, focus.as_deref(), inheritance.as_ref(), &standing, &mut notices),
    };
    let named = options.skills.iter().map(|name| Item::bullet(&material.code(name.trim_start_matches(['/', '$']))));
    sheet.body.extend(Heading::Skills, named);
    skills::mark_missing(&material, &mut sheet.body);
    let parent = inheritance.map(|inheritance| inheritance.reference);
    Ok((sheet.finish(&title, |meta| Meta { kind: Kind::Fork, parent, focus, ..meta }), notices))
}

/// Says whether anything in the session bears on the focus. `standing` is what earlier handoffs and notes hold.
fn side_task(sheet: &mut Sheet, text: &str, standing: &Body) -> bool {
    let material = sheet.material;
    let focus = Focus::new(text);
    let noted_goal = sheet.body.take(Heading::Goal);
    sheet.body.extend(Heading::Goal, [Item::sentence(&format!("Focus: {text}"))].into_iter().chain(noted_goal));
    sheet.next_action_or(&format!("Work on this: {}. (Derived: it is this fork's focus.)", text.trim_end_matches('.')));

    let excerpt = excerpt::of(material, Person::of(material), &focus, sheet.is_present);
    let (mut gathered, mut bears) = (Body::default(), excerpt.bears);
    gathered.extend(Heading::Constraints, standing.items(Heading::Constraints).iter().cloned());
    for heading in [Heading::Decisions, Heading::OpenDecisions, Heading::FailedAttempts, Heading::DurableContext] {
        let on_focus = standing.items(heading).iter().filter(|item| focus.is_named_in(item.markdown()));
        gathered.extend(heading, on_focus.cloned());
        bears |= !gathered.items(heading).is_empty();
    }
    gathered.append(excerpt.body);
    sheet.add(gathered);
    sheet.edits = excerpt.edits;
    bears
}

/// A fork or a return in the making. It starts as the writer's graded notes.
struct Sheet<'a> {
    material: &'a Material<'a>,
    transcript: Option<&'a Transcript>,
    notes: Option<String>,
    /// Whether the project as it is now is what the session left.
    is_present: bool,
    body: Body,
    retired: Vec<Item>,
    named_paths: Vec<String>,
    edits: Edits,
    findings: Vec<Finding>,
}

impl<'a> Sheet<'a> {
    fn new(material: &'a Material<'a>, transcript: Option<&'a Transcript>, brief: &Brief) -> Result<Self> {
        let text = brief.notes.as_deref().map(|notes| material.clean(notes));
        let notes = text.as_deref().map(Notes::parse).transpose()?.unwrap_or_default();
        let named_paths = notes.named_paths();
        let Notes { mut body, retired, .. } = notes;
        let mut findings = Vec::new();
        facts::grade_notes(material, &mut body, &mut findings);
        let is_present = brief.is_live || text.is_some();
        let edits = Edits(Vec::new());
        Ok(Self { material, transcript, notes: text, is_present, body, retired, named_paths, edits, findings })
    }

    fn next_action_or(&mut self, derived: &str) {
        if self.body.items(Heading::NextAction).is_empty() {
            self.body.push(Heading::NextAction, Item::sentence(derived));
        }
    }

    /// Adds what the notes neither say nor retire.
    fn add(&mut self, mut gathered: Body) {
        notes::retire(&mut gathered, &std::mem::take(&mut self.retired), &mut self.body, &mut self.findings);
        notes::append_new(&mut self.body, gathered);
    }

    fn finish(self, title: &str, complete: impl FnOnce(Meta) -> Meta) -> Draft {
        let Self { material, transcript, notes, is_present, mut body, named_paths, edits, findings, .. } = self;
        let (mut meta, mut uncommitted) =
            front_matter(material, &[edits.in_project(), named_paths].concat(), is_present);
        // The rest of the tree's changes are the other session's business.
        uncommitted.retain(|path| edits.0.iter().any(|edit| edit.path == *path));
        let others = body.take(Heading::Files);
        body.extend(Heading::Files, edits.items(material, &uncommitted, &meta.baseline).into_iter().chain(others));
        meta.session = transcript.map(Transcript::key);
        meta.notes = notes.is_some();
        meta.pointers = material.record_ids(&body);
        let title = prose::shorten(title.trim_end_matches('.'), TITLE_CHARACTERS);
        let document = Document { meta: complete(meta), title, body };
        let source = transcript.map(|transcript| Source::of(&transcript.located, &transcript.session));
        let root = material.paths.root.clone();
        Draft { saving: Saving { document, origin: Origin::OnPurpose, source, root, notes }, findings }
    }
}
