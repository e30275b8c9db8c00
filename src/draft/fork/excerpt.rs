//! Writes down a slice: its requests, answers, files, commands and errors.

use std::collections::HashSet;

use super::focus::Focus;
use super::rules;
use super::sent::asks_for_fork;
use super::slice::Slice;
use crate::document::{Body, Heading, Item};
use crate::draft::abridge;
use crate::draft::checks::Checks;
use crate::draft::constraints::Constraints;
use crate::draft::files::{self, Edits};
use crate::draft::material::Material;
use crate::draft::person::{Person, Role};
use crate::draft::requests::{self, Goal};
use crate::evidence::CheckRun;
use crate::session::{Command, EventKind, EventNumber, Exit, recorded_path};
use crate::text::prose;

const MOST_ANSWERS: usize = 4;
const ANSWER_BYTES: usize = 900;
/// A shorter reply only announces a step, unless it ends its turn.
const SUBSTANTIVE: usize = 240;
const MOST_COMMANDS: usize = 5;
/// Commands that only look at the project. Their failure means that nothing was found.
const LOOKUPS: [&str; 9] = ["cat ", "find ", "git diff", "git log", "git show", "grep ", "head ", "ls ", "rg "];
const MOST_MENTIONS: usize = 4;
const MENTION_CHARACTERS: usize = 400;

pub struct Excerpt {
    pub body: Body,
    pub edits: Edits,
    /// Whether it holds more than the constraints that bind all work.
    pub bears: bool,
}

pub fn of(material: &Material, mut person: Person, focus: &Focus, is_present: bool) -> Excerpt {
    let slice = Slice::of(material, &person, focus);
    let mut checks = Checks::of(material, &person, is_present);
    let names_focus = |run: &CheckRun| run.failures.iter().chain([&run.command]).any(|text| focus.is_named_in(text));
    checks.retain(|run| slice.contains(run.event) || names_focus(run));
    let mut body = checks.body(material);

    // The opening request is the parent's goal, however close its work comes to the focus.
    let opening = person.requests().next().filter(|request| !focus.is_touched_by(request.text));
    let opening = opening.map(|request| request.event);
    let is_kept = |event: EventNumber| slice.contains(event) && Some(event) != opening;
    let constraints = Constraints::of(material, &person);
    let (on_focus, others): (Vec<_>, Vec<_>) = constraints.items(&[]).into_iter().partition(|item| {
        item.pointers().last().is_some_and(|pointer| is_kept(pointer.event)) || focus.is_named_in(item.markdown())
    });
    let is_own_message = |item: &Item| {
        let event = item.pointers().last().map(|pointer| pointer.event);
        person.messages.iter().any(|message| Some(message.event) == event && message.role == Role::Rule)
    };
    let standing: Vec<_> = others
        .into_iter()
        .filter(|item| is_own_message(item) || rules::binds_all_work(&item.with_pointers(|_| None).text()))
        .collect();
    body.extend(Heading::Constraints, on_focus);

    let work_end = person.work_end;
    person.messages.retain(|message| {
        let is_about_handing_off =
            message.role == Role::AboutHandoff || asks_for_fork(message.text) && !focus.is_named_in(message.text);
        is_kept(message.event) && !is_about_handing_off
    });
    let no_goal = Goal::of(material, &Person { messages: Vec::new(), work_end }, false, None);
    body.extend(Heading::Requests, requests::others(material, &person, &no_goal, &constraints));
    body.extend(Heading::Hypotheses, answers(material, &slice, focus));
    body.extend(Heading::SessionState, commands(material, &slice, focus, &body));
    body.append(mentions(material, focus, work_end, &is_kept, &body));
    let (edits, read) = touched_files(material, &slice, focus);
    body.extend(Heading::Files, files::capped(material, "Read", &read.iter().map(String::as_str).collect::<Vec<_>>()));

    let bears = !body.is_empty() || !edits.0.is_empty();
    let on_focus = body.take(Heading::Constraints);
    body.extend(Heading::Constraints, standing.into_iter().chain(on_focus));
    Excerpt { body, edits, bears }
}

/// The conclusions of the most relevant turns, the latest first.
fn answers(material: &Material, slice: &Slice, focus: &Focus) -> Vec<Item> {
    let mut turns: Vec<_> = slice.0.iter().rev().collect();
    turns.sort_by(|one, other| other.1.total_cmp(&one.1));
    let answer = |events: &std::ops::Range<usize>| {
        let replies = events.clone().rev().filter_map(|index| match &material.session.events[index].kind {
            EventKind::Reply(text) | EventKind::Plan(text) => Some((EventNumber::at(index), text)),
            _ => None,
        });
        let telling = replies.clone().find(|(_, text)| text.size() >= SUBSTANTIVE || focus.is_named_in(&text.load()));
        telling.or(replies.clone().next())
    };
    let mut answers: Vec<_> = turns.into_iter().filter_map(|(events, _)| answer(events)).take(MOST_ANSWERS).collect();
    answers.sort_by_key(|(event, _)| std::cmp::Reverse(*event));
    let quote = |(event, text): (EventNumber, &crate::session::Text)| {
        let text = abridge::without_middle(material.clean(&text.load()).trim(), ANSWER_BYTES).replace("\n\n", "\n");
        let doubt =
            material.ledger.doubt(event).map_or("", |_| " (the checks do not bear out its claim that they pass)");
        Item::quote(&format!("The agent said [{event}], unverified{doubt}:"), &text)
    };
    answers.into_iter().map(quote).collect()
}

/// The slice's latest commands, other than checks, that failed or that name the focus.
fn commands(material: &Material, slice: &Slice, focus: &Focus, told: &Body) -> Vec<Item> {
    let told = pointed_at(told);
    let mut seen = HashSet::new();
    let ran = material.session.numbered().rev().filter_map(|(number, event)| match &event.kind {
        EventKind::Command(command) if slice.contains(number) && seen.insert(&command.line) => {
            Some((number, &**command))
        }
        _ => None,
    });
    let has_failed = |command: &Command| matches!(command.exit, Exit::Code(1..) | Exit::Failure);
    let telling = ran.filter(|(number, command)| {
        !told.contains(number)
            && !LOOKUPS.iter().any(|lookup| command.line.starts_with(lookup))
            && !command.line.contains("handoff ")
            && (has_failed(command) || focus.is_named_in(&command.line) && !command.line.contains('\n'))
    });
    let item = |(number, command): (EventNumber, &Command)| {
        let line = prose::code(&material.excerpt(&command.line, 160));
        let output = command.output.load();
        let ending = material.clean(&output[output.floor_char_boundary(output.len().saturating_sub(8_192))..]);
        let last = ending.lines().rfind(|line| line.contains(char::is_alphanumeric));
        let said = last.map(|last| format!(" Its output ends: {}", prose::code(&material.excerpt(last, 200))));
        let what = if has_failed(command) { "ended in an error" } else { "ran" };
        Item::bullet(&format!("{line} {what} [{number}].{}", said.unwrap_or_default()))
    };
    telling.take(MOST_COMMANDS).map(item).collect()
}

/// Where the focus came up in the middle of other work: the sentences alone, since the rest is not the fork's.
fn mentions(
    material: &Material,
    focus: &Focus,
    work_end: usize,
    is_kept: &dyn Fn(EventNumber) -> bool,
    told: &Body,
) -> Body {
    let said: Vec<_> = told.all_items().map(Item::words).collect();
    // With nothing else to go on, one shared name is worth a sentence.
    let is_last_resort = |text: &str| said.is_empty() && focus.shares_a_name_with(text);
    let told = pointed_at(told);
    let mut found = Vec::new();
    for (number, event) in material.session.numbered().rev().filter(|(number, _)| number.index() < work_end) {
        let (heading, lead, text) = match &event.kind {
            _ if is_kept(number) || told.contains(&number) => continue,
            EventKind::Said { text, .. } if !text.contains("handoff pickup") => {
                (Heading::Requests, "In passing, the person said", text.into())
            }
            EventKind::Reply(text) | EventKind::Plan(text) => {
                (Heading::Hypotheses, "In passing and unverified, the agent said", text.load())
            }
            EventKind::Command(command) if !command.line.contains("handoff ") => {
                (Heading::SessionState, "A command printed", command.output.load())
            }
            _ => continue,
        };
        let Some(passage) = focus.query.best_passage(&text, 1, MENTION_CHARACTERS) else { continue };
        let passage = &text[passage.range];
        let matched = focus.query.matched_in(passage);
        let is_close = matched * 2 >= focus.query.len().min(6) && focus.is_named_in(passage);
        if is_close || heading != Heading::SessionState && is_last_resort(passage) {
            found.push((matched, heading, lead, number, text));
            found
                .sort_by_key(|(matched, heading, ..)| (std::cmp::Reverse(*matched), *heading == Heading::SessionState));
            found.truncate(MOST_MENTIONS);
        }
    }
    let mut body = Body::default();
    for (_, heading, lead, number, text) in found {
        let text = material.clean(&text);
        let sentences = abridge::sentences(&text)
            .into_iter()
            .filter(|sentence| focus.is_named_in(sentence) || is_last_resort(sentence));
        let words = prose::shorten(&sentences.take(3).collect::<Vec<_>>().join("\n"), MENTION_CHARACTERS);
        let gist = crate::document::words(&words);
        let is_new = !gist.is_empty() && !said.iter().any(|item| item.contains(&gist));
        body.extend(heading, is_new.then(|| Item::quote(&format!("{lead} [{number}]:"), &words)));
    }
    body
}

/// The edits of the slice, and the other files that it read. A file that is named after the focus counts from any turn.
fn touched_files(material: &Material, slice: &Slice, focus: &Focus) -> (Edits, Vec<String>) {
    let (mut changed, mut read) = (HashSet::new(), Vec::new());
    let mut seen = HashSet::new();
    let is_named = |path: &str| focus.is_named_in(path.rsplit(['/', '\\']).next().unwrap_or(path));
    for (number, event) in material.session.numbered().rev() {
        match &event.kind {
            EventKind::Edit { path, .. } if slice.contains(number) => changed.extend([material.paths.shown(path)]),
            EventKind::Read { path, .. } if (slice.contains(number) || is_named(path)) && seen.insert(path) => {
                read.push(material.paths.shown(path));
            }
            _ => {}
        }
    }
    let mut edits = Edits::of(material);
    edits.0.retain(|edit| changed.contains(&edit.path) || slice.contains(edit.last) || is_named(&edit.path));
    read.retain(|path| !recorded_path::is_rooted(path) && edits.0.iter().all(|edit| edit.path != *path));
    read.sort_by_cached_key(|path| !is_named(path));
    (edits, read)
}

fn pointed_at(body: &Body) -> HashSet<EventNumber> {
    body.all_items().flat_map(Item::pointers).map(|pointer| pointer.event).collect()
}
