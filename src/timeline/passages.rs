//! The quotable sentences of a session, whoever wrote them.

use std::borrow::Cow;
use std::collections::HashSet;

use super::message::{Message, Role};
use super::prose_units::{Shape, Unit, units};
use super::subject::subject_stems;
use super::{Clean, Timeline, binding, pastes, questions};
use crate::document::{RequestState, Source};
use crate::evidence::only_looks;
use crate::platform;
use crate::redact;
use crate::session::recorded_path::file_name;
use crate::session::{Event, EventKind, EventNumber, Occasion, Text, ToolRole};
use crate::sorting;
use crate::text::cues::Cues;
use crate::text::sentences::sentences;
use crate::text::{prose, words};

/// This much of the latest prose is looked at, and as much again of the person's. `recall` searches the rest.
const WINDOW_BYTES: usize = 90_000;
/// Of one text, only the start is.
const TEXT_BYTES: usize = 12_000;
/// A subagent's report is long, and its caller repeats what mattered.
const REPORT_BYTES: usize = 5_000;
/// A message of the person's stays in one piece up to this.
const WHOLE_MESSAGE: usize = 360;
const CALL_CHARACTERS: usize = 60;
const SHORTEST_TELLING: usize = 20;
const STEPS_PAST_A_SUMMARY: usize = 8;
const RECENT_REPLIES: usize = 3;
const TELLING_QUESTION: usize = 3;

/// The texts that were taken, since one that is repeated counts once.
type Seen<'t> = HashSet<Cow<'t, str>, foldhash::fast::RandomState>;

pub struct Passage {
    pub event: EventNumber,
    /// Its place among the passages of its message.
    pub place: u32,
    pub source: Source,
    /// Redacted, and on one line.
    pub text: String,
    /// The question that it answers.
    pub question: Option<String>,
    /// The call or the plan that it refuses.
    pub refused: Option<String>,
    pub cues: Cues,
    /// The [`words::stem_hashes`] of its text.
    pub stems: Vec<u64>,
    /// Those of the heading or label that it stands under.
    pub heading: Cues,
    /// Whether it stands under a heading in the person's message, which they rather pasted than typed.
    pub is_in_document: bool,
    /// Whether it is the first of its paragraph or item.
    pub leads: bool,
    /// Whether its message ended the agent's turn.
    pub closes_turn: bool,
    /// How many of the person's messages came after it.
    pub turns_back: usize,
    /// Whether the person has set the agent to nothing new since, and the agent has said little.
    pub is_recent: bool,
}

/// A text that gives passages.
enum Quoted<'t> {
    Message(&'t Message<'t>),
    /// Of which only the first `bytes` count.
    Prose {
        event: EventNumber,
        text: Cow<'t, str>,
        source: Source,
        bytes: usize,
    },
}

impl Timeline<'_> {
    /// In order, from the events that are `wanted`. Another thread begins on them while this one does `other_work`.
    pub fn passages<T>(
        &self,
        clean: &(dyn Fn(&str) -> String + Sync),
        wanted: &(dyn Fn(EventNumber) -> bool + Sync),
        other_work: impl FnOnce() -> T,
    ) -> (T, Vec<Passage>) {
        let mut messages = Vec::new();
        let mut seen = Seen::default();
        let mut room = WINDOW_BYTES;
        for message in self.messages.iter().rev().filter(|message| wanted(message.event)) {
            let is_new = message.role == Role::Response || seen.insert(Cow::Borrowed(&message.text));
            if is_new && room > 0 && !matches!(message.role, Role::AboutHandoff | Role::Forked) {
                room = room.saturating_sub(message.text.len().clamp(WHOLE_MESSAGE, TEXT_BYTES));
                messages.push(message);
            }
        }
        let quoted = messages.into_iter().map(Quoted::Message).chain(self.agents_prose(seen, wanted));
        let (other_result, mut found) = platform::share_after(other_work, quoted, |quoted| match quoted {
            Quoted::Message(message) => self.of_message(message, clean),
            Quoted::Prose { event, text, source, bytes } => {
                self.of_units(event, units(&start(&text, bytes, clean)).into_iter().map(|unit| (source, unit)))
            }
        });
        sorting::by_key(&mut found, |passages| passages.first().map(|first| first.event));
        let mut passages = Vec::with_capacity(found.iter().map(Vec::len).sum());
        found.into_iter().for_each(|of_text| passages.extend(of_text));
        (other_result, passages)
    }

    /// The latest first, each loaded when its turn comes.
    fn agents_prose<'t>(
        &'t self,
        mut seen: Seen<'t>,
        wanted: &'t (dyn Fn(EventNumber) -> bool + Sync),
    ) -> impl Iterator<Item = Quoted<'t>> + Send {
        let (mut room, mut has_summary, mut has_plan) = (WINDOW_BYTES, false, false);
        let mut events = self.session.numbered().rev().filter(|(number, _)| number.index() < self.work_end);
        std::iter::from_fn(move || {
            while let Some((number, event)) = events.next().filter(|_| room > 0) {
                let is_first = |seen: &mut bool| !std::mem::replace(seen, true);
                let (text, source, bytes): (&Text, _, _) = match &event.kind {
                    _ if event.in_subagent || !wanted(number) => continue,
                    EventKind::Reply(text) => (text, Source::Agent, TEXT_BYTES),
                    // Each plan and each summary takes the place of the one before it.
                    EventKind::Plan(text) if is_first(&mut has_plan) => (text, Source::Plan, TEXT_BYTES),
                    EventKind::Compaction { summary: Some(text) } if is_first(&mut has_summary) => {
                        (text, Source::Summary, 2 * TEXT_BYTES)
                    }
                    EventKind::Tool(call)
                        if matches!(call.role, ToolRole::Subagent { running: false, .. }) && !call.failed =>
                    {
                        (&call.output, Source::Subagent, REPORT_BYTES)
                    }
                    _ => continue,
                };
                let text = text.load();
                room = room.saturating_sub(text.len().min(bytes));
                if seen.insert(text.clone()) {
                    return Some(Quoted::Prose { event: number, text, source, bytes });
                }
            }
            None
        })
    }

    fn of_message(&self, message: &Message, clean: Clean) -> Vec<Passage> {
        let text = start(&message.text, TEXT_BYTES, clean);
        // A command's text is the same for any work.
        if message.source == Source::Template && !message.is_request() {
            return Vec::new();
        }
        if message.source != Source::Person {
            return self.of_units(
                message.event,
                foreign_units(&text, message.source).into_iter().map(|it| (message.source, it)),
            );
        }
        let question =
            questions::answered_by(&text, message.occasion, &self.session.events[..message.event.index()], clean);
        // A yes to "Does this look right?" decides nothing.
        let question = question.filter(|it| {
            !matches!(message.occasion, Occasion::Prompt)
                || it.contains(" … ")
                || questions::chosen_option(it).is_some()
                || subject_stems(it).len() >= TELLING_QUESTION
        });
        let mut own = Vec::new();
        match message.role {
            // A step such as "commit" shows in the state of the repository.
            Role::Response | Role::Routine if question.is_none() && !self.is_latest_telling(message) => {}
            // The person broke off what they had said yes to.
            Role::Response if self.state_of(message) == RequestState::Replaced => {}
            _ if text.len() <= WHOLE_MESSAGE && !binding::may_hold_a_rule(&text) => {
                own.push((Source::Person, line(&text, true)))
            }
            _ if pastes::is_document(&text) => own.extend(units(&text).into_iter().map(|it| (Source::Person, it))),
            _ => {
                for (stretch, is_pasted) in pastes::stretches(&text) {
                    match is_pasted {
                        true => {
                            own.extend(foreign_units(stretch, Source::Paste).into_iter().map(|it| (Source::Paste, it)))
                        }
                        false => own
                            .extend(sentences(stretch).enumerate().map(|(at, it)| (Source::Person, line(it, at == 0)))),
                    }
                }
            }
        }
        let mut passages = self.of_units(message.event, own.into_iter());
        passages.first_mut().into_iter().for_each(|first| first.question.clone_from(&question));
        if message.role == Role::Refusal {
            let refused = self.refused_call(message.event, clean);
            passages.iter_mut().for_each(|passage| passage.refused.clone_from(&refused));
        }
        if let Some((event, paste)) = message.pasted {
            let units = foreign_units(&start(&paste.load(), REPORT_BYTES, clean), Source::Paste);
            passages.extend(self.of_units(event, units.into_iter().map(|unit| (Source::Paste, unit))));
        }
        passages
    }

    /// "Not that one" means nothing without the call that it turned down.
    pub fn refused_call(&self, refusal: EventNumber, clean: Clean) -> Option<String> {
        let call = match &self.session.events[..refusal.index()].last()?.kind {
            EventKind::Plan(_) => return Some("a plan".into()),
            EventKind::Command(command) => command.line.clone(),
            EventKind::Tool(call) => {
                let path = call.named_path(clean).unwrap_or_default();
                format!("{} {}", call.name, file_name(&path))
            }
            _ => return None,
        };
        Some(prose::code(&prose::shorten(&prose::one_line(&start(&call, TEXT_BYTES, clean)), CALL_CHARACTERS)))
    }

    /// Whether no later message is more than a few words.
    fn is_latest_telling(&self, message: &Message) -> bool {
        self.messages.iter().rfind(|it| it.text.len() >= SHORTEST_TELLING).is_some_and(|it| it.event == message.event)
    }

    fn of_units(&self, event: EventNumber, units: impl Iterator<Item = (Source, Unit)>) -> Vec<Passage> {
        let turns_back = self.messages.len() - self.messages.partition_point(|message| message.event <= event);
        // What a summary calls pending is history once the agent has gone on with it.
        let is_summary = matches!(self.session.events[event.index()].kind, EventKind::Compaction { .. });
        let goes_on = |(steps, (_, it)): (usize, (_, &Event))| match &it.kind {
            _ if steps == STEPS_PAST_A_SUMMARY => true,
            EventKind::Command(command) => !only_looks(&command.line),
            kind => matches!(kind, EventKind::Edit { .. }),
        };
        let is_recent = self.latest_prompt().is_none_or(|prompt| event >= prompt.event)
            && !(is_summary && self.work_from(event.index()).enumerate().any(goes_on));
        // In a long turn, the agent changes its mind without a word about it.
        let is_agents = matches!(self.session.events[event.index()].kind, EventKind::Reply(_) | EventKind::Tool(_));
        let later_replies = self.work_from(event.index() + 1).filter(|(_, it)| matches!(it.kind, EventKind::Reply(_)));
        let is_recent = is_recent && !(is_agents && later_replies.take(RECENT_REPLIES).count() == RECENT_REPLIES);
        let closes_turn = self.closes_turn(event);
        let passage = |((source, unit), place): ((Source, Unit), u32)| Passage {
            event,
            place,
            source,
            question: None,
            refused: None,
            cues: Cues::of(&unit.text),
            stems: words::stem_hashes(&unit.text),
            heading: Cues::of(&unit.under),
            is_in_document: source == Source::Person && !unit.under.is_empty(),
            leads: unit.leads,
            closes_turn: closes_turn && source == Source::Agent,
            turns_back,
            is_recent,
            text: unit.text,
        };
        units.zip(0..).map(passage).collect()
    }
}

/// Of a program's output, only the lines that tell what went wrong.
fn foreign_units(text: &str, source: Source) -> Vec<Unit> {
    match source {
        Source::Paste if pastes::is_output(text) => {
            pastes::telling_lines(text).into_iter().map(|it| line(it, true)).collect()
        }
        _ => units(text),
    }
}

fn line(text: &str, leads: bool) -> Unit {
    Unit { text: prose::shorten(&prose::one_line(text), 480), shape: Shape::Paragraph, leads, under: String::new() }
}

/// The whole lines in the first `bytes` of `text`, redacted.
fn start(text: &str, bytes: usize, clean: Clean) -> String {
    let mut text = clean(redact::with_margin(text, bytes));
    if text.len() > bytes {
        let end = text.floor_char_boundary(bytes);
        text.truncate(text[..end].rfind('\n').unwrap_or(end));
    }
    text
}
