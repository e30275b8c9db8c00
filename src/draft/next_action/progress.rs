//! Where the agent had got to in a turn that was cut short.

use std::fmt;

use super::change::Change;
use super::last_sentences;
use crate::document::CheckAge;
use crate::draft::checks::{Checks, ToldCheck, rerun_after_change};
use crate::draft::material::Material;
use crate::draft::state::is_act;
use crate::evidence::CheckKind;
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
    /// The agent's, if it has spoken since the person did.
    pub last_words: Option<LastWords>,
    pub announced: Announced,
    /// Its last edit, command or subagent since `last_said`.
    pub last_act: Option<(EventNumber, &'a Event)>,
    /// A check of this turn that it has not moved on from.
    pub failing: Option<&'a ToldCheck>,
    pub change: Option<Change<'a>>,
}

/// How the agent's last reply ends.
pub struct LastWords {
    last: (EventNumber, String),
    /// How an earlier reply ends, where the last one says little alone.
    earlier: Option<(EventNumber, String)>,
}

impl LastWords {
    pub fn each(&self) -> impl Iterator<Item = &str> {
        [&self.last].into_iter().chain(&self.earlier).map(|(_, words)| words.as_str())
    }
}

/// Quoted, with their pointers.
impl fmt::Display for LastWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" [{}]", self.last.1, self.last.0)?;
        self.earlier.iter().try_for_each(|(event, words)| write!(f, ", after \"{words}\" [{event}]"))
    }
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

impl Announced {
    /// Of what was `said` last, which the agent did if it `has_spoken`.
    fn of(material: &Material, said: Option<EventNumber>, has_spoken: bool) -> Self {
        let since = material.timeline.work_back_to(said).map(|(_, event)| event);
        let acts: Vec<_> = since.clone().filter(|event| is_act(event)).take(ACTS_OF_A_STEP + 1).collect();
        let is_command = |event: &Event| matches!(event.kind, EventKind::Command(_));
        let look = if has_spoken { announced_look(&material.timeline) } else { None };
        let has_gone_on = match acts.first() {
            None => since.clone().nth(ACTS_OF_A_STEP).is_some(),
            // Words that announce a command are behind once several have run, and those that announce a look once it is taken.
            Some(last) if is_command(last) => {
                acts.iter().filter(|act| is_command(act)).count() > COMMANDS_OF_A_STEP
                    || matches!(look, Some(Self::Look(Some(_)))) && since.last().is_some_and(|first| !is_act(first))
            }
            Some(_) => false,
        };
        if has_gone_on
            || acts.len() > ACTS_OF_A_STEP
            || has_ticked_todo(material, said)
            || has_spoken && has_had_notice(material, said)
        {
            return Self::Passed;
        }
        look.filter(|_| acts.is_empty()).unwrap_or(Self::InHand)
    }
}

impl<'a> Progress<'a> {
    pub fn of(material: &'a Material, checks: &'a Checks) -> Self {
        let timeline = &material.timeline;
        let mut prompts = timeline.messages.iter().rev().filter(|it| *it.occasion != Occasion::MidTurn);
        let prompt = prompts.find(|it| it.role != Role::Response && timeline.sets_to_work(it));
        let last_message = timeline.messages.last().map(|message| message.event);
        let last_reply = timeline.replies().next().map(|(event, _)| event);
        let plan = timeline.plan_after(last_reply.max(last_message)).map(|(event, _)| event);
        // An approved plan is the person's word, and what came before it only prepared it.
        let persons = last_message.max(plan);
        let (last_said, has_spoken) = (last_reply.max(persons), last_reply > persons);
        let last_act = timeline.work_back_to(last_said).find(|(_, event)| is_act(event));
        let awaited = if last_act.is_none() && has_spoken { awaited_command(material) } else { None };
        let announced = match awaited {
            Some(_) => Announced::Passed,
            None => Announced::of(material, last_said, has_spoken),
        };
        let is_of_this_turn = |run: &ToldCheck| Some(run.event) > prompt.map(|prompt| prompt.event);
        let failing = checks
            .failing()
            .find(|run| is_of_this_turn(run) && !has_moved_on(timeline, run) && is_to_be_mended(material, run));
        let last_check = checks.runs.iter().map(|run| run.event).max();
        let last_commit = material.activity.last_commit();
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
pub fn is_to_be_mended(material: &Material, failure: &ToldCheck) -> bool {
    let timeline = &material.timeline;
    // The person may have disputed it, or asked for the fix all the same.
    let mut said = timeline.messages.iter().rev().take(LATEST_REPLIES).take_while(|it| it.event > failure.event);
    let insists = |it: &&Message| {
        let asks_for_a_fix = |sentence| Cues::of(sentence).has(Cue::Mending) && !binding::has_reserve(sentence);
        sentences(it.opening()).any(asks_for_a_fix)
            || Cues::of(it.opening()).has(Cue::Unrelated) && unrelated_clauses(it.opening()).next().is_none()
    };
    let since = said.find(insists).map_or(failure.event, |it| it.event);
    let later: Vec<_> = timeline.replies().take_while(|(reply, _)| *reply > since).take(MOST_LATER).collect();
    let mut first_and_last = later.iter().rev().take(LATEST_REPLIES).chain(later.iter().take(LATEST_REPLIES));
    let only_reviews =
        timeline.requests().next_back().is_some_and(Message::asks_for_review) && material.last_edit().is_none();
    // "The lint warning is pre-existing" says nothing of a test that failed.
    let run = &failure.recorded;
    let shows_failing_tests = run.names_failing_tests || run.kind == CheckKind::Test && run.failures.is_empty();
    let is_about_it = |clause: Cues| {
        !shows_failing_tests || clause.has(Cue::Tests) || !clause.has(Cue::Linter) && !clause.has(Cue::TypeCheck)
    };
    !only_reviews
        && !is_a_running_subagents(material, failure)
        && !first_and_last.any(|(_, it)| unrelated_clauses(&it.load()).any(is_about_it))
}

/// A subagent's events follow the call that set it to work.
fn is_a_running_subagents(material: &Material, run: &ToldCheck) -> bool {
    let mut back = material.session.events[..=run.event.index()].iter().rev().skip_while(|event| event.in_subagent);
    back.next().is_some_and(|call| matches!(&call.kind, EventKind::Tool(call) if matches!(call.role, ToolRole::Subagent { running: true, .. })))
}

/// The agent edited, ran the check again and spoke of something else.
fn has_moved_on(timeline: &Timeline, failure: &ToldCheck) -> bool {
    let again = rerun_after_change(&failure.recorded);
    failure.check.age == CheckAge::PassedBy
        || again.is_some_and(|again| timeline.replies().next().is_some_and(|(it, _)| it > again))
}

/// Those that call a failure unrelated or flaky. "It is not a flaky test" does not.
fn unrelated_clauses(text: &str) -> impl Iterator<Item = Cues> {
    let clauses = sentences(text).flat_map(binding::clauses).map(Cues::of);
    clauses.filter(|it| it.places(Cue::Unrelated).any(|cue| it.places(Cue::Negation).all(|not| not.start >= cue.start)))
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
    Some(Announced::Look(timeline.work_back_to(Some(reply)).find(|(_, it)| shows_something(it)).map(|(look, _)| look)))
}

pub fn shows_something(event: &Event) -> bool {
    match &event.kind {
        EventKind::Command(command) => command.output.size() > 0,
        EventKind::Tool(call) => call.output.size() > 0 && !call.failed,
        kind => matches!(kind, EventKind::Read { .. }),
    }
}

fn last_words(material: &Material, after: Option<EventNumber>) -> Option<LastWords> {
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
    Some(LastWords { earlier: opening.or(telling).cloned(), last })
}

fn tells(words: &str) -> bool {
    topic(words).len() >= TELLING_WORDS
}
