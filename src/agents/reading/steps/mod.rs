//! From a client's records to a [`Session`], for the clients whose records can be read one by one.
//!
//! A reader turns each record into [`Step`]s. Here calls meet their results and become
//! events. The same steps, taken from either end of a transcript, give its head and its tail.

mod list;

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use jiff::Timestamp;
pub use list::StepList;

use super::event_log::EventLog;
use super::lines::{JsonLines, Record};
use super::look_back::LookBack;
use super::message;
use super::question::{self, Asked};
use crate::agents::ends::{Ending, Tail};
use crate::error::Result;
use crate::session::{Change, Command, Event, EventKind, Exit, Occasion, Session, Text, Todo, ToolCall, ToolRole};

/// How far back a tail looks for earlier turns, once it knows the context size.
const TAIL_BYTES: u64 = 192 << 10;

pub struct Step {
    /// The record's id; for a call and its result, the call's.
    pub id: String,
    pub time: Option<Timestamp>,
    pub in_subagent: bool,
    pub kind: StepKind,
}

pub enum StepKind {
    Event(EventKind),
    Call(Call),
    /// It belongs to the latest call with its id, and replaces any earlier result.
    Result(CallResult),
    /// The context size after a reply.
    Size(u64),
    /// The client's guess at the context size. It counts while no reply since the last compaction has told it.
    Estimate(u64),
    /// The whole todo list, from elsewhere than a call's arguments.
    Todos(Vec<Todo>),
}

pub struct Call {
    pub tool: String,
    pub input: Text,
    pub purpose: Purpose,
}

pub enum Purpose {
    Shell {
        line: String,
        cwd: Option<Arc<str>>,
        by_person: bool,
    },
    /// The files that the call names. Its result may know better.
    Edit(Vec<(String, Change)>),
    Read {
        path: String,
        whole: bool,
    },
    Skill(String),
    Todos(Vec<Todo>),
    Questions(Vec<Asked>),
    /// It puts this plan to the person.
    Plan(Text),
    /// It sets a subagent to the work so described. Its result is the report, or `Exit::Running`.
    Subagent(String),
    Other,
}

pub struct CallResult {
    pub output: Text,
    pub failed: bool,
    pub exit: Exit,
    pub edits: Vec<(String, Change)>,
    /// The person's answers, in the order of the call's questions.
    pub answers: Vec<String>,
    /// The reason that the person gave for rejecting the call or its plan.
    pub rejection: Option<String>,
}

impl Step {
    pub fn new(id: &str, time: Option<Timestamp>, kind: StepKind) -> Self {
        Self { id: id.to_owned(), time, in_subagent: false, kind }
    }

    /// Whether it tells the context size, or makes every earlier one useless.
    pub fn settles_size(&self) -> bool {
        !self.in_subagent && matches!(self.kind, StepKind::Size(_) | StepKind::Event(EventKind::Compaction { .. }))
    }

    pub fn request(&self) -> Option<&str> {
        match &self.kind {
            StepKind::Event(kind) if !self.in_subagent => message::request(kind),
            _ => None,
        }
    }
}

impl CallResult {
    pub fn new(output: Text, failed: bool, exit: Exit) -> Self {
        Self { output, failed, exit, edits: Vec::new(), answers: Vec::new(), rejection: None }
    }
}

impl Call {
    /// The events of a call. Without a result it has changed and read nothing, as far as anyone knows.
    fn events(self, result: Option<CallResult>, todos: &mut Option<Vec<Todo>>) -> Vec<EventKind> {
        let succeeded = result.as_ref().is_some_and(|result| !result.failed);
        let CallResult { output, failed, exit, edits, answers, rejection } =
            result.unwrap_or_else(|| CallResult::new(Text::default(), false, Exit::Unrecorded));
        let in_role = |output, role| {
            EventKind::Tool(Box::new(ToolCall {
                name: self.tool.clone(),
                input: self.input.clone(),
                output,
                failed,
                role,
            }))
        };
        let tool = |output| in_role(output, ToolRole::Other);
        let occasion =
            if matches!(self.purpose, Purpose::Plan(_)) { Occasion::PlanFeedback } else { Occasion::Rejection };
        let edited = |files: Vec<_>| files.into_iter().map(|(path, change)| EventKind::Edit { path, change }).collect();
        let mut events = match self.purpose {
            Purpose::Shell { line, cwd, by_person } => {
                let in_powershell = self.tool.eq_ignore_ascii_case("powershell");
                vec![Command { line, cwd, exit, output, by_person, in_powershell }.into()]
            }
            Purpose::Plan(plan) => vec![EventKind::Plan(plan)],
            Purpose::Subagent(description) => {
                let running = !failed && (!succeeded || exit == Exit::Running);
                vec![in_role(output, ToolRole::Subagent { description, running })]
            }
            Purpose::Questions(questions) => {
                let (role, said) = question::settle(&questions, answers);
                std::iter::once(in_role(output, role)).chain(said).collect()
            }
            _ if !succeeded => vec![tool(output)],
            _ if !edits.is_empty() => edited(edits),
            Purpose::Edit(files) if !files.is_empty() => edited(files),
            Purpose::Read { path, whole } => vec![EventKind::Read { path, whole, output }],
            Purpose::Skill(name) => vec![EventKind::Skill { name }],
            Purpose::Todos(list) => {
                *todos = Some(list);
                vec![tool(output)]
            }
            Purpose::Edit(_) | Purpose::Other => vec![tool(output)],
        };
        events.extend(rejection.map(|text| EventKind::Said { text, occasion }));
        events
    }
}

/// A session with the events, todos and context sizes of `steps`, and nothing else set.
pub fn session_of(steps: Vec<Step>) -> Session {
    let (mut event_log, mut todos, mut estimate) = (EventLog::default(), None, None);
    let mut last_slot = None;
    for (Step { id, time, in_subagent, kind }, result) in with_results(steps) {
        let (mut kinds, mut new_todos) = (Vec::new(), None);
        match kind {
            StepKind::Call(call) if in_subagent => kinds = call.events(result, &mut None),
            StepKind::Call(call) => kinds = call.events(result, &mut new_todos),
            _ if in_subagent => {}
            StepKind::Event(kind) => {
                if matches!(kind, EventKind::Compaction { .. }) {
                    estimate = None;
                }
                kinds.push(kind);
            }
            StepKind::Size(tokens) => event_log.sample(tokens, false),
            StepKind::Estimate(tokens) => estimate = Some(tokens),
            StepKind::Todos(list) => (todos, event_log.todos_changed) = (Some(list), last_slot),
            StepKind::Result(_) => {}
        }
        for kind in kinds {
            // The person answers a subagent's calls too.
            let in_subagent = in_subagent && !matches!(kind, EventKind::Said { .. });
            let slot = event_log.push(Event { id: id.as_str().into(), time, in_subagent, kind });
            last_slot = Some(slot);
            if new_todos.is_some() {
                (todos, event_log.todos_changed) = (new_todos.take(), Some(slot));
            }
        }
    }
    let session = event_log.finish();
    Session { todos: todos.unwrap_or_default(), context_tokens: session.context_tokens.or(estimate), ..session }
}

/// Each step, and for a call its result. They are moved out one by one, which saves a second copy of a long session.
fn with_results(mut steps: Vec<Step>) -> impl Iterator<Item = (Step, Option<CallResult>)> {
    let mut result_places = vec![None; steps.len()];
    let mut calls = HashMap::new();
    for (place, step) in steps.iter().enumerate() {
        let key = (step.in_subagent, step.id.as_str());
        match (&step.kind, calls.get(&key)) {
            (StepKind::Call(_), _) => _ = calls.insert(key, place),
            (StepKind::Result(_), Some(&call)) => result_places[call] = Some(place),
            _ => {}
        }
    }
    drop(calls);
    let no_ones_result = || StepKind::Result(CallResult::new(Text::default(), false, Exit::Unrecorded));
    let mut take = move |place: usize| std::mem::replace(&mut steps[place], Step::new("", None, no_ones_result()));
    result_places.into_iter().enumerate().map(move |(place, result_place)| {
        let result = result_place.map(|later| take(later).kind);
        (take(place), if let Some(StepKind::Result(result)) = result { Some(result) } else { None })
    })
}

/// What the last `steps` of a session say about its state.
pub fn tail_of(steps: Vec<Step>) -> Tail {
    let (mut back, mut estimate) = (LookBack::default(), None);
    for step in steps.into_iter().rev() {
        back.time(step.time);
        match step.kind {
            StepKind::Call(Call { purpose: Purpose::Shell { line, by_person, .. }, .. }) => {
                back.command(line);
                if !by_person {
                    back.ending(Ending::MidTurn);
                }
            }
            _ if step.in_subagent => {}
            StepKind::Call(_) => back.ending(Ending::MidTurn),
            StepKind::Event(kind) => back.event(&kind, false),
            StepKind::Size(tokens) => back.context(tokens),
            StepKind::Estimate(tokens) if !back.knows_context() => estimate = estimate.or(Some(tokens)),
            StepKind::Estimate(_) | StepKind::Todos(_) | StepKind::Result(_) => {}
        }
    }
    back.tail.context_tokens = back.tail.context_tokens.or(estimate);
    back.finish()
}

/// What `parse` makes of every record, in order, and the count of lines that were no records.
pub fn all_records<T: Send>(
    lines: &JsonLines,
    parse: impl Fn(Record<'_>) -> Option<T> + Sync,
) -> Result<(Vec<T>, usize)> {
    let (parts, skipped) = lines.read_parts(|part: &mut Vec<T>, record| part.extend(parse(record)))?;
    Ok((parts.into_iter().flatten().collect(), skipped))
}

/// What `parse` makes of the last records, oldest first: back to one that `suffices`, and a few turns.
pub fn last_records<T>(
    lines: &JsonLines,
    parse: impl Fn(Record<'_>) -> Option<T>,
    mut suffices: impl FnMut(&T) -> bool,
) -> Result<Vec<T>> {
    let (mut found, mut end, mut enough) = (Vec::new(), None, false);
    lines.read_back(|record| {
        let distance = *end.get_or_insert(record.offset) - record.offset;
        found.extend(parse(record).inspect(|parsed| enough |= suffices(parsed)));
        if enough && distance > TAIL_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    found.reverse();
    Ok(found)
}

#[cfg(test)]
mod tests;
