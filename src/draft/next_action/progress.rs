//! Where the agent had got to in a turn that was cut short.

use super::AGENT_CHARACTERS;
use crate::document::CheckAge;
use crate::draft::checks::{Checks, Run, rerun_after_change};
use crate::draft::material::Material;
use crate::draft::state;
use crate::session::{Event, EventKind, EventNumber, Exit, Occasion, ToolRole};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::text::sentences::sentences;
use crate::timeline::{Message, Role, Timeline, binding, quotable, topic};

pub const LATEST_REPLIES: usize = 6;
/// After more acts than this, the agent has gone past the step that it announced.
const ACTS_OF_A_STEP: usize = 7;
const COMMANDS_OF_A_STEP: usize = 3;
/// Last words with fewer on their topic, like "Let me look closer", come with the words before them.
const TELLING_WORDS: usize = 5;

pub struct Progress<'a> {
    /// What opened the turn.
    pub prompt: Option<&'a Message<'a>>,
    /// The last that the agent or the person said.
    pub last_said: Option<EventNumber>,
    /// The agent's, if it has spoken since the person did. Quoted, with their pointer.
    pub last_words: Option<String>,
    pub announced: Announced,
    /// Its last edit, command or subagent since `last_said`.
    pub last_act: Option<(EventNumber, &'a Event)>,
    /// A check of this turn that it has not moved on from.
    pub failing: Option<&'a Run>,
}

/// What became of the step that the last words announce.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Announced {
    InHand,
    /// It was only a look at something, and this is the look.
    Looked(EventNumber),
    /// The agent has ticked off a todo since, or done much else.
    Passed,
}

impl<'a> Progress<'a> {
    pub fn of(material: &'a Material, checks: &'a Checks) -> Self {
        let timeline = &material.timeline;
        let mut prompts = timeline.messages.iter().rev().filter(|it| *it.occasion != Occasion::MidTurn);
        let prompt = prompts.find(|it| matches!(it.role, Role::Request | Role::Routine));
        let persons = timeline.messages.last().map(|message| message.event);
        let last_said = timeline.replies().next().map(|(event, _)| event).max(persons);
        let mut acts = timeline.work_back_to(last_said).filter(|(_, event)| is_act(event));
        let last_act = acts.next();
        let announced = match last_act {
            _ if has_ticked_todo(material, last_said) || acts.nth(ACTS_OF_A_STEP - 1).is_some() => Announced::Passed,
            // Words that announce a command are behind once several have run.
            Some((_, Event { kind: EventKind::Command(_), .. }))
                if timeline
                    .work_back_to(last_said)
                    .filter(|(_, it)| matches!(it.kind, EventKind::Command(_)) && is_act(it))
                    .nth(COMMANDS_OF_A_STEP)
                    .is_some() =>
            {
                Announced::Passed
            }
            None if timeline.work_back_to(last_said).nth(ACTS_OF_A_STEP).is_some() => Announced::Passed,
            None if last_said > persons => announced_look(timeline).map_or(Announced::InHand, Announced::Looked),
            _ => Announced::InHand,
        };
        let is_of_this_turn = |run: &Run| Some(run.event) > prompt.map(|prompt| prompt.event);
        let failing = checks
            .failing()
            .find(|run| is_of_this_turn(run) && !has_moved_on(timeline, run) && !is_a_running_subagents(material, run));
        Self { prompt, last_said, last_words: last_words(material, persons), announced, last_act, failing }
    }

    pub fn is_begun(&self) -> bool {
        self.last_words.is_some() || self.last_act.is_some()
    }

    /// Whether all that the agent had in hand is behind it, so that only the request tells what to do.
    pub fn names_no_step(&self) -> bool {
        match self.last_act {
            Some((_, act)) => matches!(&act.kind, EventKind::Tool(call) if call.output.size() > 0),
            None => self.last_words.is_some() && self.announced != Announced::InHand,
        }
    }
}

/// A subagent's events follow the call that set it to work. Its failures are its own to mend until it reports.
pub fn is_a_running_subagents(material: &Material, run: &Run) -> bool {
    let mut back = material.session.events[..=run.event.index()].iter().rev().skip_while(|event| event.in_subagent);
    back.next().is_some_and(|call| matches!(&call.kind, EventKind::Tool(call) if matches!(call.role, ToolRole::Subagent { running: true, .. })))
}

/// The agent edited, ran the check again and spoke of something else, or it called the failure unrelated to its work.
fn has_moved_on(timeline: &Timeline, failure: &Run) -> bool {
    let again = rerun_after_change(&failure.recorded);
    let mut later = timeline.replies().take_while(|(reply, _)| *reply > failure.event).take(LATEST_REPLIES);
    failure.check.age == CheckAge::PassedBy
        || later.any(|(_, reply)| calls_it_unrelated(&reply.load()))
        || again.is_some_and(|again| timeline.replies().next().is_some_and(|(it, _)| it > again))
}

/// "It is not a flaky test" does not.
fn calls_it_unrelated(reply: &str) -> bool {
    let mut clauses = sentences(reply).flat_map(binding::clauses).map(Cues::of);
    clauses.any(|it| it.places(Cue::Unrelated).any(|cue| it.places(Cue::Negation).all(|not| not.start >= cue.start)))
}

fn has_ticked_todo(material: &Material, since: Option<EventNumber>) -> bool {
    let changed = material.session.todos_changed;
    let has_acted = || material.timeline.work_back_to(since).any(|(number, it)| Some(number) <= changed && is_act(it));
    // It may only have marked the step that it announced as begun.
    changed > since && (material.todos.iter().all(|todo| !todo.in_progress) || has_acted())
}

fn announced_look(timeline: &Timeline) -> Option<EventNumber> {
    let (reply, text) = timeline.replies().next()?;
    let cues = Cues::of(&quotable(&text.load()).pop()?);
    let is_look = |step: std::ops::Range<usize>| {
        step.len() <= "now".len() || cues.places(Cue::Looking).any(|look| look.start == step.start)
    };
    if !cues.has(Cue::Looking) || cues.has(Cue::Later) || !cues.places(Cue::Narration).all(is_look) {
        return None;
    }
    let shows_something = |(_, event): &(_, &Event)| match &event.kind {
        EventKind::Command(command) => command.output.size() > 0,
        EventKind::Tool(call) => call.output.size() > 0 && !call.failed,
        kind => matches!(kind, EventKind::Read { .. }),
    };
    timeline.work_back_to(Some(reply)).find(shows_something).map(|(look, _)| look)
}

fn last_words(material: &Material, after: Option<EventNumber>) -> Option<String> {
    let replies = material.timeline.replies().take_while(|(event, _)| Some(*event) > after);
    let mut said = replies.map(|(event, text)| (event, last_sentences(&material.clean(&text.load()))));
    let tells = |(_, words): &(_, String)| topic(words).len() >= TELLING_WORDS;
    let last = said.next()?;
    let is_same_step = |(event, _): &(EventNumber, String)| {
        let mut between = material.timeline.work_back_to(Some(*event)).filter(|(number, _)| *number < last.0);
        !between.any(|(_, it)| matches!(it.kind, EventKind::Edit { .. }))
    };
    let before = said.take(2).take_while(is_same_step).find(tells).filter(|_| !tells(&last));
    let before = before.map(|(event, words)| format!(", after \"{words}\" [{event}]")).unwrap_or_default();
    Some(format!("\"{}\" [{}]{before}", last.1, last.0))
}

fn is_act(event: &Event) -> bool {
    match &event.kind {
        EventKind::Command(command) => {
            command.exit != Exit::NeverRan && !command.line.contains("handoff ") && !state::only_looks(&command.line)
        }
        EventKind::Tool(call) => matches!(call.role, ToolRole::Subagent { .. }),
        kind => matches!(kind, EventKind::Edit { .. }),
    }
}

/// As many as fit, since the step that the agent was on comes last.
pub fn last_sentences(reply: &str) -> String {
    let mut words = String::new();
    for sentence in quotable(reply).into_iter().rev() {
        if words.len() > AGENT_CHARACTERS / 4 && words.len() + sentence.len() > AGENT_CHARACTERS {
            break;
        }
        words = format!("{} {words}", prose::shorten(&sentence, AGENT_CHARACTERS));
    }
    words.trim_end().into()
}
