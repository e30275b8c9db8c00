//! Writes down a slice: its rules, checks, commands and files, and the passages that it offers.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::slice::Slice;
use crate::document::{Body, Heading, Item, Source};
use crate::draft::checks::Checks;
use crate::draft::files::{self, Edits};
use crate::draft::focus::Focus;
use crate::draft::material::Material;
use crate::draft::{goal, last_steps, state};
use crate::session::our_calls::calls_handoff;
use crate::session::recorded_path::file_name;
use crate::session::{Command, EventKind, EventNumber, recorded_path};
use crate::sorting;
use crate::text::cues::Cue;
use crate::text::prose;
use crate::text::sentences::sentences;
use crate::timeline::Passage;
use crate::timeline::handoff_talk::asks_for_fork;

const MOST_COMMANDS: usize = 4;
const MOST_MENTIONS: usize = 4;
const MENTION_CHARACTERS: usize = 300;
/// The longest passage that is quoted of a turn with no allowance.
const GLIMPSE_BYTES: usize = 250;

pub struct Excerpt {
    pub body: Body,
    pub passages: Vec<Passage>,
    pub edits: Edits,
    /// Whether it holds more than the constraints that bind all work.
    pub bears: bool,
}

pub fn of(material: &Material, focus: &Focus, is_present: bool) -> Excerpt {
    let (timeline, slice) = (&material.timeline, Slice::of(material, focus));
    let mut checks = Checks::of(material, is_present);
    checks.runs.retain(|run| {
        slice.contains(run.event)
            || run.recorded.failures.iter().chain([&run.check.command]).any(|it| focus.is_named_in(it))
    });
    let mut body = checks.body(material);

    // The opening request is the parent's goal, however close its work comes to the focus.
    let opening = timeline.requests().next().filter(|request| !focus.is_touched_by(&request.text));
    let is_for_parent = |event: EventNumber| {
        let message = timeline.message_at(event);
        opening.is_some_and(|it| it.event == event)
            || message.is_some_and(|it| asks_for_fork(&it.text) && !focus.is_named_in(&it.text))
    };
    let is_kept = |event: EventNumber| slice.contains(event) && !is_for_parent(event);
    let mut passages = material.passages(is_kept);
    let has_slice = !passages.is_empty();
    // Apart, so that a long doubtful turn cannot push the likely ones out of what is read.
    let is_doubtful = |event: EventNumber| slice.turn_of(event).is_some() && !slice.contains(event);
    passages.extend(material.passages(|event| is_doubtful(event) && !is_for_parent(event)));
    ration(&mut passages, focus, &slice);
    passages.extend(mentions(material, focus, has_slice, |event| !is_kept(event)));
    sorting::by_key(&mut passages, |passage| (passage.event, passage.place));
    passages.dedup_by_key(|passage| (passage.event, passage.place));

    let told: HashSet<_> = checks.runs.iter().map(|run| run.event).collect();
    body.extend(Heading::SessionState, commands(material, &slice, focus, &told));
    if !has_slice {
        body.extend(Heading::SessionState, printed_mention(material, focus, |event| !told.contains(&event)));
    }
    let (edits, read) = touched_files(material, &slice, focus);
    body.extend(Heading::Files, files::capped(material, "Read", &read.iter().map(String::as_str).collect::<Vec<_>>()));

    let bears = !body.is_empty() || !edits.0.is_empty() || !passages.is_empty();
    // A side task that breaks a rule does more harm than one that reads a needless one.
    let binds =
        |event, text: &str| is_kept(event) || focus.is_named_in(text) || goal::is_message_of_rules(material, event);
    body.extend(Heading::Constraints, goal::constraints(material, |rule| binds(rule.event, &rule.text)));
    Excerpt { body, passages, edits, bears }
}

/// Keeps of each turn one passage, whose pointer leads to the rest, and what its allowance has room for. Those that name
/// the focus come first, then the request and the closing reply.
fn ration(passages: &mut Vec<Passage>, focus: &Focus, slice: &Slice) {
    sorting::by_key(passages, |it| {
        let is_persons = it.source == Source::Person;
        let is_narration = !is_persons && it.cues.has(Cue::Narration);
        (is_narration, Reverse((focus.specific.matched_in(&it.text), is_persons, it.closes_turn)))
    });
    let mut spent_by_turn = HashMap::new();
    passages.retain(|passage| {
        let Some(turn) = slice.turn_of(passage.event) else { return false };
        let (bytes, allowance) = (passage.text.len(), turn.allowance());
        if bytes.saturating_sub(allowance) > GLIMPSE_BYTES {
            return false;
        }
        let spent = spent_by_turn.entry(turn.events.start).and_modify(|spent| *spent += bytes).or_insert(0);
        *spent <= allowance
    });
}

/// Where the focus came up in the middle of other work: the sentences alone, since the rest is not the fork's.
fn mentions(
    material: &Material,
    focus: &Focus,
    has_slice: bool,
    is_outside: impl Fn(EventNumber) -> bool + Sync,
) -> Vec<Passage> {
    let session = material.session;
    let may_mention = |event: EventNumber| match session.event(event).map(|event| &event.kind) {
        Some(EventKind::Said { text, .. }) => focus.is_touched_by(text),
        Some(EventKind::Reply(text) | EventKind::Plan(text)) => focus.is_touched_by(&text.load()),
        _ => false,
    };
    let mut passages = material.passages(|event| is_outside(event) && may_mention(event));
    // With nothing else to go on, one shared name is worth a sentence.
    passages.retain(|it| focus.is_close_to(&it.text) || !has_slice && focus.shares_a_name_with(&it.text));
    passages.retain(|it| !has_slice || it.text.len() <= GLIMPSE_BYTES);
    sorting::by_key(&mut passages, |it| Reverse((focus.query.matched_in(&it.text), it.source == Source::Person)));
    passages.truncate(if has_slice { MOST_MENTIONS / 2 } else { MOST_MENTIONS });
    for passage in &mut passages {
        passage.text = sentences(&passage.text).filter(|it| focus.is_touched_by(it)).collect::<Vec<_>>().join(" […] ");
    }
    passages
}

/// The latest line of other work's output that names the focus, such as a warning that was passed over.
fn printed_mention(material: &Material, focus: &Focus, is_untold: impl Fn(EventNumber) -> bool) -> Option<Item> {
    material.timeline.work().rev().filter(|(number, _)| is_untold(*number)).find_map(|(number, event)| {
        let EventKind::Command(command) = &event.kind else { return None };
        let output = Some(command).filter(|it| !calls_handoff(&it.line) && !state::only_looks(&it.line))?.output.load();
        let line =
            |text: &str| Some(text[focus.query.best_passage(text, 1, MENTION_CHARACTERS)?.range].trim().to_owned());
        line(&output).filter(|line| focus.is_close_to(line))?;
        Some(Item::statement(format!("A command printed {}", prose::code(&line(&material.clean(&output))?))).at(number))
    })
}

/// The slice's latest commands, other than the checks that are `told`, that failed or that name the focus.
fn commands(material: &Material, slice: &Slice, focus: &Focus, told: &HashSet<EventNumber>) -> Vec<Item> {
    let mut seen = HashSet::new();
    let ran = material.session.numbered().rev().filter_map(|(number, event)| match &event.kind {
        EventKind::Command(command) if slice.contains(number) && seen.insert(&command.line) => {
            Some((number, &**command))
        }
        _ => None,
    });
    let has_failed = |command: &Command| command.exit.is_failure();
    let telling = ran.filter(|(number, command)| {
        !told.contains(number)
            && !state::only_looks(&command.line)
            && !calls_handoff(&command.line)
            && (has_failed(command) || focus.is_named_in(&command.line) && !command.line.contains('\n'))
    });
    telling
        .take(MOST_COMMANDS)
        .map(|(number, command)| Item::statement(last_steps::ran(material, command)).at(number))
        .collect()
}

/// The edits of the slice, and the other files that it read. A file that is named after the focus counts from any turn.
fn touched_files(material: &Material, slice: &Slice, focus: &Focus) -> (Edits, Vec<String>) {
    let (mut changed, mut read) = (HashSet::new(), Vec::new());
    let mut seen = HashSet::new();
    let is_named = |path: &str| focus.is_named_in(file_name(path));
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
    sorting::by_key(&mut read, |path| !is_named(path));
    (edits, read)
}
