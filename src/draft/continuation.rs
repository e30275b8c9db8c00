//! The steps from a whole session to the handoff that continues it.

use super::checks::Checks;
use super::files::{self, Edits};
use super::inheritance::Inheritance;
use super::later::{self, EarlierNotes, NotesAge};
use super::material::Material;
use super::next_action::Situation;
use super::side_tasks::SideTasks;
use super::{
    Brief, Draft, Finding, Notes, Transcript, facts, front_matter, goal, merging, references, skills, state, todos,
    verify,
};
use crate::document::{Body, CheckAge, Document, Heading, Item, ItemKind, Meta, Section, Source, TodoState};
use crate::error::Result;
use crate::search::Query;
use crate::session::{EventKind, EventNumber};
use crate::settings::Context;
use crate::store::{self, Origin, Saved, Saving, Store};
use crate::text::prose;
use crate::timeline::{Timeline, Title};

/// Drafts `transcript` and stores it as an automatic draft. `context` is that of its project.
pub fn keep(context: &Context, store: &mut Store, transcript: &Transcript, is_live: bool) -> Result<Saved> {
    let draft = compose(context, store, Some(transcript), Brief { is_live, ..Brief::default() })?;
    store.save(context, Saving { origin: Origin::Automatic, ..draft.saving })
}

/// `context` and `store` are those of the transcript's project. With no transcript, the notes stand alone.
pub fn compose(context: &Context, store: &Store, transcript: Option<&Transcript>, brief: Brief) -> Result<Draft> {
    let mut material = Material::new(context, transcript)?;
    let side_tasks = transcript.map_or(SideTasks::none(store), |transcript| SideTasks::by(store, transcript));
    side_tasks.set_aside(&mut material);
    let (session, knows_summary) = (material.session, brief.known.is_some());
    let is_summary = |event| session.event(event).is_some_and(|it| matches!(it.kind, EventKind::Compaction { .. }));
    let (told, mut passages) = material.passages_beside(
        |event| !(knows_summary && is_summary(event)),
        || without_quotes(&material, store, transcript, &side_tasks, &brief),
    );
    let (mut draft, retired_rules) = told?;
    let Document { meta, body, .. } = &mut draft.saving.document;
    let (forked, goal) = (side_tasks.passages(), body.items(Heading::Goal));
    passages.retain(|passage| !forked.contains(&(passage.event, passage.text.as_str())));
    passages.retain(|it| it.question.is_none() || goal.iter().all(|said| said.question != it.question));
    // A rule that was retired does not come back as a quote.
    let known = [retired_rules, Vec::from_iter(brief.known)].concat();
    body.append(material.quote(passages, body, &known, meta.focus.as_deref().map(Query::new).as_ref()));
    meta.pointers = material.record_ids(body);
    Ok(draft)
}

/// All that the session's sentences do not supply, and the rules that the notes retired.
fn without_quotes(
    material: &Material,
    store: &Store,
    transcript: Option<&Transcript>,
    side_tasks: &SideTasks,
    brief: &Brief,
) -> Result<(Draft, Vec<String>)> {
    let (context, mut findings) = (material.context, Vec::new());
    let earlier = transcript.and_then(|transcript| EarlierNotes::of(store, transcript));
    let written = Written::of(material, brief, earlier, &mut findings)?;
    let inheritance = transcript.and_then(|transcript| Inheritance::of(context, store, transcript));
    let mut checks = Checks::of(material, brief.is_present());
    checks.runs.retain(|run| !side_tasks.took_check(material, run));
    let edits = Edits::of(material);
    let named = [edits.in_project(), written.notes.named_paths()].concat();
    let (meta, uncommitted) = front_matter::capture(material, &named, brief.is_present());
    let sources = Sources {
        material,
        written: &written,
        inheritance: inheritance.as_ref(),
        side_tasks,
        checks: &checks,
        edits: &edits,
    };

    let mut body = sources.noted(&mut findings);
    let (title, mut gathered) = (sources.title(), sources.gathered(&body));
    let derived_commands = gathered.take(Heading::Verify);
    let retired_rules = merging::merge(&mut body, gathered, &written.notes.retired, &mut findings);
    findings.extend(passed_on(&body, &written.notes, sources.inheritance).filter(|_| brief.notes.is_some()));
    body.extend(Heading::NextAction, sources.next_action(&body, &title));
    verify::complete(
        &mut body,
        derived_commands,
        sources.inheritance.map_or(&[], Inheritance::verify),
        &context.settings,
    );
    skills::complete(material, &mut body);
    body.extend(
        Heading::Files,
        sources.files(uncommitted, &meta).into_iter().chain(references::items(material, &named)),
    );
    body.extend(
        Section::AfterNotes,
        written.last_event.into_iter().flat_map(|end| later::what_happened(material, &edits, end)),
    );

    let meta = Meta {
        parent: inheritance.map(|inheritance| inheritance.reference),
        session: transcript.map(Transcript::key),
        notes: written.text.is_some(),
        focus: written.focus,
        ..meta
    };
    let notes_after = written.last_event.and_then(|event| Some(material.session.event(event)?.id.to_string()));
    let source = transcript.map(|it| store::Source { notes_after, ..store::Source::of(&it.located, &it.session) });
    let (document, root) = (Document { meta, title: title.text, body }, material.paths.root.clone());
    let saving = Saving { document, origin: Origin::OnPurpose, source, root, notes: written.text };
    Ok((Draft { saving, findings }, retired_rules))
}

/// What an agent wrote for this handoff, now or earlier in the session.
struct Written {
    /// Redacted.
    text: Option<String>,
    notes: Notes,
    focus: Option<String>,
    /// The last event that their writer knew of, when they are older than this draft.
    last_event: Option<EventNumber>,
}

impl Written {
    fn of(
        material: &Material,
        brief: &Brief,
        earlier: Option<EarlierNotes>,
        findings: &mut Vec<Finding>,
    ) -> Result<Self> {
        let focus = brief.focus.as_deref().map(|focus| prose::one_line(&material.clean(focus)));
        let (text, focus, last_event) = match (brief.notes.as_deref().map(|notes| material.clean(notes)), earlier) {
            (Some(new), Some(earlier)) => (Some(earlier.added_to(new, material.session, findings)), focus, None),
            (None, Some(earlier)) => {
                let carried = earlier.focus.filter(|_| !material.timeline.asked_after(earlier.last_event));
                (Some(earlier.text), focus.or(carried), Some(earlier.last_event))
            }
            (new, None) => (new, focus, None),
        };
        Ok(Self { notes: text.as_deref().map(Notes::parse).transpose()?.unwrap_or_default(), text, focus, last_event })
    }
}

/// All that a document is made from. Each method reads these and its arguments, and nothing else.
#[derive(Clone, Copy)]
struct Sources<'a> {
    material: &'a Material<'a>,
    written: &'a Written,
    inheritance: Option<&'a Inheritance>,
    side_tasks: &'a SideTasks<'a>,
    checks: &'a Checks,
    edits: &'a Edits,
}

impl Sources<'_> {
    fn title(self) -> Title {
        let notes = &self.written.notes;
        let written = self.written.focus.clone().or(notes.title.clone()).or(notes
            .body
            .items(Heading::Goal)
            .first()
            .map(Item::statement_text));
        // A passing question does not rename the work that the session was handed.
        let has_own_work =
            self.material.timeline.requests().any(|request| request.stands_alone() && !request.is_question());
        let handed = self.inheritance.filter(|_| !has_own_work).map(|inheritance| inheritance.title.clone());
        let given = written.map(|title| Timeline::shortened_title(&title)).or(handed);
        let title = given.map(Title::from).or_else(|| self.material.title());
        title.unwrap_or_else(|| "work in progress".to_owned().into())
    }

    /// The graded notes, with the person's requests beside their goal.
    fn noted(self, findings: &mut Vec<Finding>) -> Body {
        let Self { material, written, .. } = self;
        let mut body = written.notes.body.clone();
        facts::grade_notes(material, &mut body, findings);
        written.last_event.iter().for_each(|&end| NotesAge::since(end, material, self.edits).qualify(&mut body));
        body.prepend(Heading::Goal, written.focus.iter().map(|focus| Item::new(ItemKind::Focus, Source::Notes, focus)));
        let has_goal = !body.items(Heading::Goal).is_empty();
        let inherited = self.inheritance.filter(|_| !has_goal).map(Inheritance::goal);
        body.extend(Heading::Goal, goal::requests(material, has_goal, inherited));
        body
    }

    /// Within a section: what was inherited, then what the transcript shows, then what returns brought.
    fn gathered(self, noted: &Body) -> Body {
        let material = self.material;
        let mut gathered = self.inheritance.map(|parent| parent.body(material, noted)).unwrap_or_default();
        let is_in_hand =
            |event| goal::is_in_current_piece(material, event) || goal::is_message_of_rules(material, event);
        gathered.extend(Heading::Constraints, goal::constraints(material, |rule| is_in_hand(rule.event)));
        gathered.append(self.checks.body(material));
        gathered.append(state::body(material));
        gathered.append(todos::body(material));
        gathered.append(
            self.inheritance.filter(|_| self.written.text.is_none()).map(Inheritance::diagnosis).unwrap_or_default(),
        );
        self.side_tasks.account(material, noted, &mut gathered);
        gathered
    }

    /// None where the notes give one.
    fn next_action(self, body: &Body, title: &Title) -> Vec<Item> {
        if !body.items(Heading::NextAction).is_empty() {
            return Vec::new();
        }
        let is_left_open = |item: &&Item| match &item.kind {
            ItemKind::Check(check) => {
                check.has_failed() && item.own_event().is_none() && check.age != CheckAge::PassedBy
            }
            ItemKind::Note => item.block().is_some_and(|block| block.is_bullet()),
            ItemKind::Todo(state) => *state != TodoState::Overtaken,
            _ => false,
        };
        let situation = Situation {
            material: self.material,
            checks: self.checks,
            edits: self.edits,
            title,
            focus: self.written.focus.as_deref(),
            handed: self.inheritance.and_then(|parent| parent.next_action(self.material)),
            open_work: body.items(Heading::Unresolved).iter().find(is_left_open),
        };
        situation.next_action()
    }

    fn files(self, uncommitted: Vec<String>, meta: &Meta) -> Vec<Item> {
        let is_handed = |path: &String| {
            self.inheritance.is_some_and(|parent| parent.names(path))
                && self.edits.0.iter().all(|edit| edit.path != *path)
        };
        let (handed, uncommitted): (Vec<_>, Vec<_>) = uncommitted.into_iter().partition(is_handed);
        let handed: Vec<_> = handed.iter().map(String::as_str).collect();
        let own = self.edits.items(self.material, &uncommitted, &meta.baseline);
        own.into_iter().chain(files::capped(self.material, "Uncommitted from earlier sessions", &handed)).collect()
    }
}

/// What the writer of new notes is told that it passes on, so that it can retire what no longer holds.
fn passed_on<'a>(
    body: &'a Body,
    notes: &'a Notes,
    inheritance: Option<&'a Inheritance>,
) -> impl Iterator<Item = Finding> + 'a {
    [Heading::Unresolved, Heading::Constraints, Heading::OpenDecisions].into_iter().flat_map(move |heading| {
        let inherited = body
            .items(heading)
            .iter()
            .filter(move |item| inheritance.is_some_and(|parent| parent.holds(heading, item)));
        let unmentioned = inherited.filter(move |item| !notes.body.items(heading).contains(item));
        unmentioned.filter(|item| item.check().is_none() && !item.is_passage()).map(move |item| match heading {
            Heading::Unresolved => Finding::Inherited { text: item.statement_text() },
            _ => Finding::Standing { text: item.statement_text() },
        })
    })
}
