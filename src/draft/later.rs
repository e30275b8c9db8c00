//! A session that went on after it wrote notes. A draft never displaces them: it adds what came after.

use std::collections::BTreeMap;

use super::files::{self, Edits};
use super::material::Material;
use super::merging::{Statements, retires};
use super::notes::Notes;
use super::{Finding, Transcript, checks};
use crate::document::{Body, Heading, Item, Kind, Section};
use crate::render;
use crate::session::our_calls;
use crate::session::{Event, EventKind, EventNumber, Session};
use crate::store::{Entry, Store};
use crate::text::fences::unwrapped;
use crate::text::prose;

/// What an agent runs around writing a handoff, none of which is work.
const AROUND_WRITING: [&str; 7] = ["write", "fork", "return", "check", "show", "list", "pickup"];

pub struct EarlierNotes {
    pub text: String,
    pub focus: Option<String>,
    /// The last event that their writer knew of.
    pub last_event: EventNumber,
}

impl EarlierNotes {
    pub fn of(store: &Store, transcript: &Transcript) -> Option<Self> {
        let key = transcript.key();
        let entry = store
            .written_from(&key)
            .find(|entry| entry.written.kind == Kind::Continue && entry.written.notes)
            .filter(|entry| !entry.closed)?;
        let last_event = match &entry.written.source.as_ref()?.notes_after {
            Some(id) => find(&transcript.session, id),
            None => last_known(&transcript.session, entry),
        };
        Some(Self {
            text: store.notes(entry)?,
            focus: entry.written.focus.clone(),
            last_event: last_event.unwrap_or(EventNumber::at(0)),
        })
    }

    /// The session's `new` notes, with what they leave out of these. An agent that writes again, after a demotion or a
    /// compaction, rarely repeats everything. With no work in between, the new notes only amend the old.
    pub fn added_to(&self, new: String, session: &Session, findings: &mut Vec<Finding>) -> String {
        let (Ok(notes), Ok(mut earlier)) = (Notes::parse(&new), Notes::parse(&self.text)) else { return new };
        let is_work = |event: &Event| matches!(event.kind, EventKind::Said { .. } | EventKind::Edit { .. });
        let is_amendment = !session.events.iter().skip(self.last_event.index() + 1).any(is_work);
        let new_items = Statements::of(notes.body.all_items());
        let mut replaced = BTreeMap::<&str, usize>::new();
        earlier.body.revise(|section, item| {
            let is_missing = notes.body.items(section.clone()).is_empty();
            let is_dealt_with = new_items.include(&item) || notes.retired.iter().any(|line| retires(line, &item));
            let stays = match *section {
                Section::Known(Heading::NextAction | Heading::Goal) => {
                    return (is_missing && is_amendment).then_some(item);
                }
                _ if is_dealt_with => return None,
                Section::Known(Heading::Constraints | Heading::FailedAttempts) => true,
                Section::Known(Heading::Decisions | Heading::DurableContext) => is_missing,
                _ => is_missing && is_amendment,
            };
            if let Section::Known(
                heading @ (Heading::Decisions | Heading::DurableContext | Heading::Unresolved | Heading::OpenDecisions),
            ) = section
                && !stays
            {
                *replaced.entry(heading.title()).or_default() += 1;
            }
            stays.then_some(item)
        });
        findings.extend(replaced.into_iter().map(|(section, items)| Finding::Replaced { section, items }));
        let joined = format!("{}\n{}", unwrapped(&new).trim_end(), render::body(&earlier.body));
        // A fence that the notes leave open would swallow what is added.
        let reads_back = Notes::parse(&joined)
            .is_ok_and(|both| earlier.body.sections().all(|(section, _)| !both.body.items(section.clone()).is_empty()));
        if earlier.body.is_empty() || !reads_back { new } else { joined }
    }
}

impl Transcript {
    /// Whether the session went on after `entry` was made of it. The closing words of an agent that has
    /// just written a handoff do not count.
    pub fn has_outgrown(&self, entry: &Entry) -> bool {
        let Some(known) = last_known(&self.session, entry) else { return true };
        self.session.events[known.index() + 1..].iter().any(|event| match &event.kind {
            EventKind::Said { .. } | EventKind::Edit { .. } => true,
            EventKind::Command(command) => {
                !our_calls::subcommands(&command.line).any(|call| AROUND_WRITING.contains(&call))
            }
            _ => entry.is_automatic(),
        })
    }
}

/// The last event that `entry` was made from. That can be the very call that wrote it, which a client
/// may record under another id once it has ended. Then the time tells.
fn last_known(session: &Session, entry: &Entry) -> Option<EventNumber> {
    let id = entry.written.source.as_ref()?.last_event.as_ref()?;
    let is_earlier = |event: &Event| event.time.is_some_and(|time| time <= entry.written.time);
    find(session, id).or_else(|| session.numbered().rfind(|(_, event)| is_earlier(event)).map(|(number, _)| number))
}

fn find(session: &Session, id: &str) -> Option<EventNumber> {
    session.numbered().rfind(|(_, event)| *event.id == *id).map(|(number, _)| number)
}

/// How much has happened since the notes were written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NotesAge {
    Current,
    /// Files were edited, so their next action may be done.
    BeforeEdits,
    /// The person has asked for more, so their goal and next action may be done, or dropped.
    Overtaken,
}

impl NotesAge {
    pub fn since(notes_end: EventNumber, material: &Material, edits: &Edits) -> Self {
        match edits.0.iter().any(|edit| edit.last > notes_end) {
            _ if material.timeline.asked_after(notes_end) => Self::Overtaken,
            true => Self::BeforeEdits,
            false => Self::Current,
        }
    }

    pub fn qualify(self, notes: &mut Body) {
        match self {
            Self::BeforeEdits if !notes.items(Heading::NextAction).is_empty() => {
                notes.push(
                    Heading::NextAction,
                    Item::paragraph("(Files were edited after this was written: first see whether it is done.)"),
                );
            }
            Self::Overtaken => set_aside_direction(notes),
            _ => {}
        }
    }
}

fn set_aside_direction(notes: &mut Body) {
    for (heading, label) in [(Heading::Goal, "goal"), (Heading::NextAction, "next action")] {
        let text: Vec<_> = notes.take(heading).iter().map(Item::statement_text).collect();
        let item = || {
            Item::statement(format!(
                "The notes' {label}, which later requests may have overtaken:\n{}",
                text.join("\n")
            ))
        };
        notes.extend(Heading::Unresolved, (!text.is_empty()).then(item));
    }
}

pub fn what_happened(material: &Material, edits: &Edits, notes_end: EventNumber) -> Vec<Item> {
    let said: Vec<_> = material.timeline.messages.iter().filter(|message| message.event > notes_end).collect();
    let edited: Vec<_> = edits.0.iter().filter(|edit| edit.last > notes_end).map(|edit| edit.path.as_str()).collect();
    let checks = material.latest_checks().iter().rev().filter(|run| run.event > notes_end);
    let messages = said.first().map(|first| {
        Item::statement(format!("The person sent {}", prose::count(said.len(), "more message"))).at(first.event)
    });
    let checks = checks.take(4).map(|run| {
        Item::statement(format!("{}: {}", render::check_name(&checks::value_of(material, run)), run.outcome))
            .at(run.event)
    });
    messages.into_iter().chain(files::capped(material, "Edited", &edited)).chain(checks).collect()
}
