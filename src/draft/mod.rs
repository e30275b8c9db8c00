//! From a session to a document: what to keep of it, merged with the agent's notes and with what
//! the session inherited.
//!
//! Each part (`requests`, `constraints`, `checks`, `files`, `account`, `next_action`) reads the same
//! [`Material`] and gives items. Everything is redacted as it is taken from the session, before it
//! is shortened. Nothing here is stored; [`keep`] is how hooks and pickups store a draft.

mod abridge;
mod account;
mod checks;
mod constraints;
mod facts;
mod files;
mod finding;
pub mod fork;
mod handoff_talk;
mod inheritance;
mod later;
pub mod lineage;
mod material;
mod next_action;
mod notes;
mod paths;
mod person;
mod references;
mod requests;
mod secret_answers;
mod skills;
mod transcript;
mod verify;

pub use finding::Finding;
use fork::sent::Sent;
use inheritance::Inheritance;
pub use inheritance::checked_command;
use later::NotesAge;
use material::Material;
pub use notes::{Notes, is_among, is_settled_by, retires};
use person::Person;
use requests::Goal;
pub use secret_answers::redactor_for;
pub use transcript::Transcript;

use crate::document::{Baseline, Body, Document, Heading, Item, Kind, Meta, Section};
use crate::error::Result;
use crate::evidence::drift::{self, Moment};
use crate::redact::Redactor;
use crate::session::{EventNumber, Session};
use crate::settings::Context;
use crate::store::{Origin, Saved, Saving, Source, Store};
use crate::text::prose;

const TITLE_CHARACTERS: usize = 70;

/// What the writer adds to the transcript.
#[derive(Default)]
pub struct Brief {
    pub focus: Option<String>,
    /// The agent's notes, as Markdown. Without them, those that the session wrote earlier are merged.
    pub notes: Option<String>,
    /// Whether the session is the caller's own, so that the project as it is now is what it left.
    pub is_live: bool,
    /// For a return: how the session's headless run went wrong, which its transcript does not show.
    pub failure: Option<String>,
}

pub struct Draft {
    pub saving: Saving,
    /// What the writer should know about its notes.
    pub findings: Vec<Finding>,
}

/// Drafts `transcript` and stores it as an automatic draft. `context` is that of its project.
pub fn keep(context: &Context, store: &mut Store, transcript: &Transcript, is_live: bool) -> Result<Saved> {
    let draft = compose(context, store, Some(transcript), Brief { is_live, ..Brief::default() })?;
    store.save(context, Saving { origin: Origin::Automatic, ..draft.saving })
}

/// `context` and `store` are those of the transcript's project. With no transcript, the notes stand alone.
pub fn compose(context: &Context, store: &Store, transcript: Option<&Transcript>, brief: Brief) -> Result<Draft> {
    let no_session = Session::default();
    let mut material = Material::new(context, transcript.map_or(&no_session, |transcript| &transcript.session))?;
    let mut person = Person::of(&material);
    let sent = transcript.map_or(Sent::none(store), |transcript| Sent::by(store, transcript));
    material.todos.retain(|todo| todo.done || !sent.took_over(&todo.text));
    sent.set_aside(&mut person);
    let is_present = brief.is_live || brief.notes.is_some();
    let earlier = transcript.and_then(|transcript| later::EarlierNotes::of(store, transcript));
    let mut findings = Vec::new();
    let notes_text = match (brief.notes.as_deref().map(|notes| material.clean(notes)), &earlier) {
        (Some(notes), Some(earlier)) => Some(earlier.added_to(notes, material.session, &mut findings)),
        (notes, earlier) => notes.or(earlier.as_ref().map(|earlier| earlier.text.clone())),
    };
    let earlier = earlier.filter(|_| brief.notes.is_none());
    let notes = notes_text.as_deref().map(Notes::parse).transpose()?.unwrap_or_default();
    let notes_end = earlier.as_ref().map(|earlier| earlier.last_event);
    let is_overtaken = notes_end.is_some_and(|end| person.asked_after(end));
    let carried_focus = earlier.and_then(|earlier| earlier.focus).filter(|_| !is_overtaken);
    let focus = brief.focus.map(|focus| prose::one_line(&material.clean(&focus))).or(carried_focus);
    let inheritance = transcript.and_then(|transcript| Inheritance::of(context, store, transcript));

    let parts = Parts {
        material: &material,
        person: &person,
        sent: &sent,
        inheritance: inheritance.as_ref(),
        focus: focus.as_deref(),
    };
    let title = parts.title(&notes);
    let edits = files::Edits::of(&material);
    let named = [edits.in_project(), notes.named_paths()].concat();
    let age = match notes_end {
        _ if is_overtaken => NotesAge::Overtaken,
        Some(end) if edits.0.iter().any(|edit| edit.last > end) => NotesAge::BeforeEdits,
        _ => NotesAge::Current,
    };
    let mut body = parts.body(notes, age, is_present, &mut findings);
    body.extend(
        Section::AfterNotes,
        notes_end.into_iter().flat_map(|end| later::what_happened(&material, &person, &edits, end)),
    );

    body.extend(Heading::Limitations, material.session.caveats.iter().map(|caveat| Item::sentence(caveat)));
    let (mut meta, uncommitted) = front_matter(&material, &named, is_present);
    let is_handed = |path: &String| {
        inheritance.as_ref().is_some_and(|parent| parent.names(path)) && edits.0.iter().all(|edit| edit.path != *path)
    };
    let (handed, uncommitted): (Vec<_>, Vec<_>) = uncommitted.into_iter().partition(is_handed);
    body.extend(Heading::Files, edits.items(&material, &uncommitted, &meta.baseline));
    let handed: Vec<_> = handed.iter().map(String::as_str).collect();
    body.extend(Heading::Files, files::capped(&material, "Uncommitted from earlier sessions", &handed));
    body.extend(Heading::Files, references::items(&material, &body));
    meta.parent = inheritance.map(|inheritance| inheritance.reference);
    meta.session = transcript.map(Transcript::key);
    meta.notes = notes_text.is_some();
    meta.focus = focus;
    meta.pointers = material.record_ids(&body);
    let id_of = |event: EventNumber| Some(material.session.event(event)?.id.to_string());
    let source =
        transcript.map(|it| Source { notes_after: notes_end.and_then(id_of), ..Source::of(&it.located, &it.session) });
    let document = Document { meta, title, body };
    let root = material.paths.root.clone();
    Ok(Draft { saving: Saving { document, origin: Origin::OnPurpose, source, root, notes: notes_text }, findings })
}

/// With the files that were uncommitted at the moment that it describes.
fn front_matter(material: &Material, named: &[String], is_present: bool) -> (Meta, Vec<String>) {
    let session = material.session;
    let now = material.context.env.now();
    let (time, moment) = match session.last_time().filter(|_| !is_present) {
        Some(time) => {
            (time, Moment::Past { time, branch: session.branch.as_deref(), commit: session.commit.as_deref() })
        }
        None => (now, Moment::Now),
    };
    let captured = drift::capture(material.context, &material.paths.root, named, moment);
    let mut meta = Meta::new(Kind::Continue, time);
    meta.baseline = captured.baseline;
    meta.baseline.stashes =
        drift::stashes_made_at(material.context, &material.paths.root, &material.ledger.stash_times());
    meta.baseline.branch = meta.baseline.branch.or(session.branch.clone());
    hide_names(&mut meta.baseline, |name| material.clean(name));
    (meta, captured.uncommitted)
}

/// For a writer that changed a file of the project after drafting.
pub fn rebase_on_present(context: &Context, saving: &mut Saving) -> Result<()> {
    let (baseline, redactor) = (&mut saving.document.meta.baseline, Redactor::new(&context.settings)?);
    let named: Vec<_> = baseline.named.iter().map(|file| file.path.clone()).collect();
    let stashes = std::mem::take(&mut baseline.stashes);
    *baseline = drift::capture(context, &saving.root, &named, Moment::Now).baseline;
    baseline.stashes = stashes;
    hide_names(baseline, |name| redactor.clean(name));
    Ok(())
}

/// A file whose name holds a secret cannot be followed without storing that name.
fn hide_names(baseline: &mut Baseline, clean: impl Fn(&str) -> String) {
    baseline.named.retain(|file| clean(&file.path) == file.path);
    baseline.uncommitted.retain(|file| clean(&file.path) == file.path);
    baseline.branch = baseline.branch.as_deref().map(clean);
}

/// The sources of a document, beside the notes.
struct Parts<'a> {
    material: &'a Material<'a>,
    person: &'a Person<'a>,
    sent: &'a Sent<'a>,
    inheritance: Option<&'a Inheritance>,
    focus: Option<&'a str>,
}

impl Parts<'_> {
    fn title(&self, notes: &Notes) -> String {
        let title = (self.focus.map(String::from))
            .or(notes.title.clone())
            .or_else(|| notes.body.items(Heading::Goal).first().map(Item::text))
            // A passing question does not rename the work that the session was handed.
            .or_else(|| {
                Goal::topic(self.material, self.person)
                    .filter(|topic| self.inheritance.is_none() || !topic.ends_with('?'))
            })
            .or(self.inheritance.map(|inheritance| inheritance.title.clone()));
        let title = title.unwrap_or_else(|| "work in progress".into());
        let first_sentence = abridge::sentences(&title).into_iter().next().filter(|sentence| sentence.len() >= 24);
        prose::shorten(prose::one_line(first_sentence.unwrap_or(&title)).trim_end_matches(['.', ':']), TITLE_CHARACTERS)
    }

    /// Within a section: the notes, then what was inherited, then what the transcript shows.
    fn body(&self, notes: Notes, age: NotesAge, is_present: bool, findings: &mut Vec<Finding>) -> Body {
        let Self { material, person, sent, inheritance, focus } = *self;
        let has_notes = !notes.body.is_empty();
        let Notes { mut body, retired, .. } = notes;
        facts::grade_notes(material, &mut body, findings);
        age.qualify(&mut body);
        let noted_goal = body.take(Heading::Goal);
        body.extend(Heading::Goal, focus.map(|focus| Item::sentence(&format!("Focus: {focus}"))));
        let inherited = inheritance.filter(|_| noted_goal.is_empty() && focus.is_none());
        let goal =
            Goal::of(material, person, !noted_goal.is_empty() || focus.is_some(), inherited.map(Inheritance::goal));
        body.extend(Heading::Goal, noted_goal.into_iter().chain(goal.items.clone()));

        let mut gathered = inheritance.map(|inheritance| inheritance.body(material, &body)).unwrap_or_default();
        let constraints = constraints::Constraints::of(material, person);
        gathered.extend(Heading::Constraints, constraints.items(body.items(Heading::Goal)));
        gathered.extend(Heading::Requests, requests::others(material, person, &goal, &constraints));
        let mut checks = checks::Checks::of(material, person, is_present);
        checks.retain(|run| !sent.took_check(material, person, run));
        gathered.append(checks.body(material));
        gathered.append(account::body(material, person, !has_notes || age != NotesAge::Current));
        gathered.append(inheritance.filter(|_| !has_notes).map(Inheritance::diagnosis).unwrap_or_default());
        sent.account(material, &body, &mut gathered);
        notes::retire(&mut gathered, &retired, &mut body, findings);
        let inherited_work = || {
            gathered
                .items(Heading::Unresolved)
                .iter()
                .filter(|item| inheritance.is_some_and(|parent| parent.left_open(item)))
        };
        let unmentioned = inherited_work().filter(|item| {
            has_notes && checked_command(item).is_none() && !is_among(item, body.items(Heading::Unresolved))
        });
        findings.extend(unmentioned.map(|item| Finding::Inherited { text: item.text() }));
        if body.items(Heading::NextAction).is_empty() {
            let open = body.items(Heading::Unresolved).iter().chain(inherited_work()).find(|item| item.is_bullet());
            let handed = next_action::Handed {
                action: inheritance.and_then(|parent| parent.next_action(material)),
                open_work: open.map(Item::text),
            };
            body.push(Heading::NextAction, next_action::derive(material, person, &checks, focus, &handed));
        }
        skills::complete(material, &mut body);
        let derived = gathered.take(Heading::Verify);
        notes::append_new(&mut body, gathered);
        verify::complete(&mut body, &derived, inheritance.map_or(&[], Inheritance::verify));
        body
    }
}
