//! A session as a story: who asked for what, what became of it, and the sentences worth quoting.
//!
//! A [`Timeline`] is the person's [`Message`]s, each of which opens a [`Turn`]. `pieces` groups the turns into pieces
//! of work, `rules` finds what still binds, `passages` splits the prose into quotable units, and `title` names it all.
//! Only passages and rules are redacted here.

pub mod binding;
pub mod handoff_talk;
mod hearsay;
mod message;
mod passages;
pub mod pastes;
mod pieces;
mod promise;
mod prose_units;
pub mod questions;
pub mod rules;
mod subject;
mod title;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

pub use message::{Message, Role};
pub use passages::Passage;
use pieces::Piece;
use prose_units::announces_a_step;
pub use prose_units::{plain_sentences, quotable};
pub use subject::{subject_stems, topic};
pub use title::Title;

use crate::document::{RequestState, Source};
use crate::session::{Event, EventKind, EventNumber, Occasion, Relay, Session, Stop, Text};

/// Only this many of the latest messages can take back the one before them.
const MOST_RETRACTED: usize = 60;

/// Hides the secrets in a whole text.
pub type Clean<'a> = &'a dyn Fn(&str) -> String;

pub struct Timeline<'s> {
    pub session: &'s Session,
    pub messages: Vec<Message<'s>>,
    /// How many events are work. Those after them only write a handoff.
    pub work_end: usize,
    pieces: OnceLock<Vec<Piece>>,
}

/// A message of the person's, and what followed until the next. What came before their first, as after a pickup, is one too.
pub struct Turn<'t> {
    pub events: Range<usize>,
    pub message: Option<&'t Message<'t>>,
}

impl<'s> Timeline<'s> {
    pub fn of(session: &'s Session) -> Self {
        let mut messages: Vec<Message> = Vec::new();
        let (mut has_edited, mut handing_off) = (false, None);
        // The longest sessions are loops that send one prompt over and over.
        let mut prompts: HashMap<&str, Message, foldhash::fast::RandomState> = HashMap::default();
        for (number, event) in session.numbered() {
            match &event.kind {
                EventKind::Said { text, occasion } => {
                    let typed = || Message::typed(number, text, occasion);
                    let message = match occasion {
                        Occasion::Prompt => {
                            Message { event: number, ..prompts.entry(text).or_insert_with(typed).clone() }
                        }
                        _ => typed(),
                    };
                    handing_off = (message.role == Role::AboutHandoff).then(|| handing_off.unwrap_or(number));
                    messages.extend((!message.text.is_empty()).then_some(message));
                }
                EventKind::Relayed { text, origin: origin @ (Relay::Paste | Relay::Template) } => {
                    let source = if *origin == Relay::Paste { Source::Paste } else { Source::Template };
                    let before = session.events[..number.index()].iter().rev().map(|event| &event.kind);
                    let mut before = before.skip_while(|kind| matches!(kind, EventKind::Skill { .. }));
                    match (before.next(), messages.last_mut()) {
                        (Some(EventKind::Said { .. } | EventKind::Relayed { origin: Relay::Paste, .. }), last) => {
                            last.filter(|_| source == Source::Paste)
                                .into_iter()
                                .for_each(|last| last.attach(number, text));
                        }
                        _ => messages.extend(Message::relayed(number, text, source, skill_before(session, number))),
                    }
                }
                EventKind::Skill { name } if handoff_talk::without_plugin(name) == handoff_talk::HANDOFF_SKILL => {
                    handing_off = handing_off.or(Some(number))
                }
                EventKind::Command(command) if !has_edited && command.line.contains("handoff pickup") => {
                    let asked =
                        messages.iter_mut().filter(|it| it.is_request() && handoff_talk::asks_for_pickup(&it.text));
                    asked.for_each(|message| message.role = Role::AboutHandoff);
                }
                EventKind::Edit { path, .. } => {
                    has_edited = true;
                    handing_off = handing_off.filter(|_| path.ends_with(".md"));
                }
                _ => {}
            }
        }
        let latest = messages.len().saturating_sub(MOST_RETRACTED).max(1)..messages.len();
        let retractions: Vec<_> = latest.filter(|&place| messages[place].takes_back_the_last()).collect();
        retractions.into_iter().rev().for_each(|place| drop(messages.remove(place - 1)));
        Self {
            session,
            messages,
            work_end: handing_off.map_or(session.events.len(), EventNumber::index),
            pieces: OnceLock::new(),
        }
    }

    /// Gives the message at `event` another role, as when a fork took it over.
    pub fn recast(&mut self, event: EventNumber, role: Role) {
        self.messages.iter_mut().filter(|message| message.event == event).for_each(|message| message.role = role);
        self.pieces.take();
    }

    pub fn message_at(&self, event: EventNumber) -> Option<&Message<'s>> {
        self.messages.binary_search_by_key(&event, |message| message.event).ok().map(|at| &self.messages[at])
    }

    pub fn turns(&self) -> Vec<Turn<'_>> {
        let mut turns = vec![Turn { events: 0..self.work_end, message: None }];
        for message in self.messages.iter().filter(|message| message.event.index() < self.work_end) {
            let start = message.event.index();
            turns.last_mut().into_iter().for_each(|turn| turn.events.end = start);
            turns.push(Turn { events: start..self.work_end, message: Some(message) });
        }
        turns.retain(|turn| !turn.events.is_empty());
        turns
    }

    /// The messages that ask for work of their own, rather than for a routine step.
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = &Message<'s>> {
        self.messages.iter().filter(|message| message.is_request())
    }

    /// The latest message that set the agent to do something, if only by a "yes".
    pub fn latest_prompt(&self) -> Option<&Message<'s>> {
        self.messages.iter().rfind(|message| self.sets_to_work(message))
    }

    /// So does a rule that the agent met with an edit, after its turn had ended: "Don't show the avatar."
    pub fn sets_to_work(&self, message: &Message) -> bool {
        let is_met = || {
            let before = self.session.events[..message.event.index()].iter().rfind(|event| is_work(event));
            let mut turn = self.work_from(message.event.index() + 1).take_while(|(_, it)| !opens_turn(&it.kind));
            before.is_some_and(|it| matches!(it.kind, EventKind::Reply(_)))
                && turn.any(|(_, it)| matches!(it.kind, EventKind::Edit { .. }))
        };
        match message.role {
            Role::Rule => *message.occasion == Occasion::Prompt && is_met(),
            role => matches!(role, Role::Request | Role::Routine | Role::Response),
        }
    }

    pub fn asked_after(&self, event: EventNumber) -> bool {
        self.messages
            .iter()
            .rfind(|it| matches!(it.role, Role::Request | Role::Routine))
            .is_some_and(|it| it.event > event)
    }

    /// Where the latest `count` requests begin.
    pub fn recent_since(&self, count: usize) -> EventNumber {
        self.requests().nth_back(count - 1).map_or(EventNumber::at(0), |request| request.event)
    }

    /// The main thread's events, without compactions, notices, the person's own commands and the writing of a handoff.
    pub fn work(&self) -> impl DoubleEndedIterator<Item = (EventNumber, &'s Event)> + Clone + use<'s> {
        self.work_from(0)
    }

    /// The work after `event`, the latest first.
    pub fn work_back_to(
        &self,
        event: Option<EventNumber>,
    ) -> impl Iterator<Item = (EventNumber, &'s Event)> + Clone + use<'s> {
        self.work_from(event.map_or(0, |event| event.index() + 1)).rev()
    }

    fn work_from(&self, start: usize) -> impl DoubleEndedIterator<Item = (EventNumber, &'s Event)> + Clone + use<'s> {
        let events = &self.session.events;
        (start..self.work_end).map(|index| (EventNumber::at(index), &events[index])).filter(|(_, event)| is_work(event))
    }

    /// The agent's replies, the latest first.
    pub fn replies(&self) -> impl Iterator<Item = (EventNumber, &'s Text)> + use<'s> {
        self.work().rev().filter_map(|(number, event)| match &event.kind {
            EventKind::Reply(text) => Some((number, text)),
            _ => None,
        })
    }

    /// Whether the agent handed the word back to the person with this reply.
    pub fn closes_turn(&self, reply: EventNumber) -> bool {
        self.work_from(reply.index() + 1).next().is_none_or(|(_, event)| opens_turn(&event.kind))
    }

    /// Whether the session's last reply was the end of its turn.
    pub fn ends_turn_with(&self, last_reply: &Text) -> bool {
        !self.session.ends_mid_turn && !announces_a_step(&last_reply.load())
    }

    /// The last that the agent proposed after `event`.
    pub fn plan_after(&self, event: Option<EventNumber>) -> Option<(EventNumber, &'s Text)> {
        self.work_back_to(event).find_map(|(number, event)| match &event.kind {
            EventKind::Plan(text) => Some((number, text)),
            _ => None,
        })
    }

    /// Whether a plan that is the session's last event was approved, so that the agent's turn went on.
    pub fn is_last_plan_approved(&self) -> bool {
        self.session.ends_mid_turn && !self.session.plan_mode
    }

    /// Whether the agent has not yet ended a turn since `event`.
    pub fn is_in_last_turn(&self, event: EventNumber) -> bool {
        let mut later = self.replies().take_while(|(reply, _)| *reply > event);
        !later.any(|(reply, _)| self.closes_turn(reply))
    }

    pub fn has_edited_after(&self, event: EventNumber) -> bool {
        self.work_from(event.index() + 1).any(|(_, event)| matches!(event.kind, EventKind::Edit { .. }))
    }

    pub fn state_of(&self, message: &Message) -> RequestState {
        let mut last: Option<&EventKind> = None;
        let mut was_stopped = false;
        for (number, event) in self.work_from(message.event.index() + 1) {
            // The agent delivered a plan, and the person took the work on from there.
            was_stopped |= matches!(event.kind, EventKind::Said { occasion: Occasion::PlanFeedback, .. });
            if opens_turn(&event.kind) {
                let is_new_request = || self.message_at(number).is_some_and(Message::stands_alone);
                match last {
                    Some(EventKind::Reply(_) | EventKind::Plan(_)) if !was_stopped => return RequestState::Done,
                    Some(EventKind::Reply(_) | EventKind::Plan(_)) => break,
                    Some(EventKind::Stop(Stop::Interrupted)) if is_new_request() => return RequestState::Replaced,
                    Some(_) => was_stopped |= is_new_request(),
                    None => {}
                }
            }
            last = Some(&event.kind);
        }
        match last {
            _ if was_stopped => RequestState::Unknown,
            Some(EventKind::Reply(text)) if self.ends_turn_with(text) => RequestState::Done,
            _ => RequestState::Open,
        }
    }
}

fn skill_before(session: &Session, event: EventNumber) -> Option<&str> {
    match &session.events[..event.index()].last()?.kind {
        EventKind::Skill { name } => Some(name),
        _ => None,
    }
}

fn is_work(event: &Event) -> bool {
    match &event.kind {
        EventKind::Compaction { .. } | EventKind::Relayed { origin: Relay::Notice, .. } => false,
        EventKind::Command(command) if command.by_person => false,
        _ => !event.in_subagent,
    }
}

fn opens_turn(kind: &EventKind) -> bool {
    matches!(
        kind,
        EventKind::Said { occasion: Occasion::Prompt | Occasion::ApprovedPlan, .. } | EventKind::Relayed { .. }
    )
}
