//! Where the agent had got to in a turn that was cut short.

use super::change::Change;
use super::last_sentences;
use crate::document::CheckAge;
use crate::draft::checks::{Checks, Run, rerun_after_change};
use crate::draft::material::Material;
use crate::draft::state::is_act;
use crate::session::{Event, EventKind, EventNumber, Occasion, Relay, ToolRole};
use crate::text::cues::{Cue, Cues};
use crate::text::sentences::sentences;
use crate::timeline::{Message, Role, Timeline, binding, quotable, topic};

pub const LATEST_REPLIES: usize = 6;
const MOST_LATER: usize = 40;
/// After more acts than this, the agent has gone past the step that it announced.
const ACTS_OF_A_STEP: usize = 7;
const REPLIES_OF_A_STEP: usize = 4;
const COMMANDS_OF_A_STEP: usize = 3;
/// A command that the agent waited for was started within this many steps.
const AWAITED_STEPS: usize = 40;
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
    pub change: Option<Change<'a>>,
}

/// What became of the step that the last words announce.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Announced {
    InHand,
    /// It was only a look at something. With the look, if that was taken.
    Look(Option<EventNumber>),
    /// The agent has ticked off a todo since, or done much else.
    Passed,
}

impl<'a> Progress<'a> {
    pub fn of(material: &'a Material, checks: &'a Checks) -> Self {
        let timeline = &material.timeline;
        let mut prompts = timeline.messages.iter().rev().filter(|it| *it.occasion != Occasion::MidTurn);
        let prompt = prompts.find(|it| it.role != Role::Response && timeline.sets_to_work(it));
        let persons = timeline.messages.last().map(|message| message.event);
        let last_reply = timeline.replies().next().map(|(event, _)| event);
        let mut since = timeline.work_back_to(last_reply.max(persons));
        let plan = since.find(|(_, it)| matches!(it.kind, EventKind::Plan(_))).map(|(event, _)| event);
        // What came before a plan only prepared it.
        let (persons, last_said) = (persons.max(plan), last_reply.max(persons).max(plan));
        let mut acts = timeline.work_back_to(last_said).filter(|(_, event)| is_act(event));
        let last_act = acts.next();
        let awaited = if last_act.is_none() && last_said > persons { awaited_command(material) } else { None };
        let announced = match last_act {
            _ if awaited.is_some() || last_said > persons && has_had_notice(material, last_said) => Announced::Passed,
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
            Some((_, Event { kind: EventKind::Command(_), .. }))
                if last_said > persons && has_looked_first(timeline, last_said) =>
            {
                Announced::Passed
            }
            None if timeline.work_back_to(last_said).nth(ACTS_OF_A_STEP).is_some() => Announced::Passed,
            None if last_said > persons => announced_look(timeline).unwrap_or(Announced::InHand),
            _ => Announced::InHand,
        };
        let is_of_this_turn = |run: &Run| Some(run.event) > prompt.map(|prompt| prompt.event);
        let failing = checks
            .failing()
            .find(|run| is_of_this_turn(run) && !has_moved_on(timeline, run) && is_to_be_mended(material, run));
        let last_check = checks.runs.iter().map(|run| run.event).max();
        let last_commit = material.activity.commits.last().map(|commit| commit.event);
        let change = Change::since(material, last_check.max(last_commit).max(plan).max(prompt.map(|it| it.event)));
        let (last_words, last_act) = (last_words(material, persons), last_act.or(awaited));
        Self { prompt, last_said, last_words, announced, last_act, failing, change }
    }

    pub fn is_begun(&self) -> bool {
        self.last_words.is_some() || self.last_act.is_some()
    }
}

/// A command that ended after the agent's last words, which were said while it ran.
fn awaited_command<'a>(material: &'a Material) -> Option<(EventNumber, &'a Event)> {
    let (reply, _) = material.timeline.replies().next()?;
    let said_at = material.session.event(reply)?.time?;
    let mut before = material.timeline.work().rev().skip_while(|(event, _)| *event >= reply).take(AWAITED_STEPS);
    before.find(|(_, it)| it.time > Some(said_at) && matches!(it.kind, EventKind::Command(_)) && is_act(it))
}

/// What the agent was waiting for has come.
fn has_had_notice(material: &Material, said: Option<EventNumber>) -> bool {
    let mut later = material.session.events.iter().skip(said.map_or(0, EventNumber::index));
    later.any(|it| matches!(it.kind, EventKind::Relayed { origin: Relay::Notice, .. }))
}

/// Not so a failure that the agent called unrelated, that a review only came across, or that a subagent still works on.
pub fn is_to_be_mended(material: &Material, failure: &Run) -> bool {
    let timeline = &material.timeline;
    let later: Vec<_> = timeline.replies().take_while(|(reply, _)| *reply > failure.event).take(MOST_LATER).collect();
    let mut right_after = later.iter().rev().take(LATEST_REPLIES).chain(later.iter().take(LATEST_REPLIES));
    let only_reviews = timeline.requests().next_back().is_some_and(|request| {
        let cues = Cues::of(request.opening());
        cues.has(Cue::Review) && !cues.has(Cue::Mending) && material.last_edit().is_none()
    });
    !only_reviews
        && !is_a_running_subagents(material, failure)
        && !right_after.any(|(_, it)| calls_it_unrelated(&it.load()))
}

/// A subagent's events follow the call that set it to work.
fn is_a_running_subagents(material: &Material, run: &Run) -> bool {
    let mut back = material.session.events[..=run.event.index()].iter().rev().skip_while(|event| event.in_subagent);
    back.next().is_some_and(|call| matches!(&call.kind, EventKind::Tool(call) if matches!(call.role, ToolRole::Subagent { running: true, .. })))
}

/// The agent edited, ran the check again and spoke of something else.
fn has_moved_on(timeline: &Timeline, failure: &Run) -> bool {
    let again = rerun_after_change(&failure.recorded);
    failure.check.age == CheckAge::PassedBy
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

fn announced_look(timeline: &Timeline) -> Option<Announced> {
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
    Some(Announced::Look(timeline.work_back_to(Some(reply)).find(shows_something).map(|(look, _)| look)))
}

/// The last words announce only a look, and that was taken before the agent did anything else.
fn has_looked_first(timeline: &Timeline, said: Option<EventNumber>) -> bool {
    let first_step = timeline.work_back_to(said).last();
    matches!(announced_look(timeline), Some(Announced::Look(Some(_)))) && first_step.is_some_and(|(_, it)| !is_act(it))
}

fn last_words(material: &Material, after: Option<EventNumber>) -> Option<String> {
    let replies = material.timeline.replies().take_while(|(event, _)| Some(*event) > after);
    let mut said = replies.map(|(event, text)| (event, last_sentences(&material.clean(&text.load()))));
    let last = said.next()?;
    let is_same_step = |(event, _): &(EventNumber, String)| {
        let mut between = material.timeline.work_back_to(Some(*event)).filter(|(number, _)| *number < last.0);
        !between.any(|(_, it)| matches!(it.kind, EventKind::Edit { .. }))
    };
    let earlier: Vec<_> = said.take(REPLIES_OF_A_STEP).take_while(is_same_step).collect();
    let telling = earlier.iter().take(2).find(|(_, words)| tells(words)).filter(|_| !tells(&last.1));
    // "Now item 3" says what the looks after it are for.
    let has_only_looked = |since| !material.timeline.work_back_to(Some(since)).any(|(_, it)| is_act(it));
    let opens_a_step =
        |it: Cues| it.opens_with(Cue::Preamble) && it.opens_with(Cue::Narration) && !it.has(Cue::Looking);
    let opening = earlier.iter().find(|(event, words)| {
        Cues::of(&last.1).has(Cue::Looking)
            && has_only_looked(*event)
            && sentences(words).map(Cues::of).any(opens_a_step)
    });
    let before = opening.or(telling);
    let before = before.map(|(event, words)| format!(", after \"{words}\" [{event}]")).unwrap_or_default();
    Some(format!("\"{}\" [{}]{before}", last.1, last.0))
}

fn tells(words: &str) -> bool {
    topic(words).len() >= TELLING_WORDS
}
