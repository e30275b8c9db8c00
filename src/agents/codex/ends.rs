//! What the two ends of a rollout tell, without reading what lies between.

use std::ops::ControlFlow;
use std::path::Path;

use jiff::Timestamp;

use super::record::{self, Fact, Part};
use super::rollouts::{Header, Relatives};
use super::tools::Intent;
use crate::agents::reading::{JsonLines, LookBack, Record, message};
use crate::agents::{Ending, Head, Tail};
use crate::error::Result;

fn facts(record: Record<'_>) -> impl DoubleEndedIterator<Item = Fact> {
    let mut part = Part::default();
    part.add(record);
    part.entries.into_iter().map(|entry| entry.fact)
}

pub fn head(path: &Path) -> Result<Head> {
    let own = JsonLines::open(path)?;
    let header = Header::of_file(path).unwrap_or_default();
    let history: Vec<_> = Relatives::of(path, None).history(&header).flatten().collect();
    let (mut cwd, mut first_request) = (header.cwd, None);
    for lines in history.iter().rev().chain([&own]) {
        lines.read_start(|record| {
            for fact in facts(record) {
                match fact {
                    Fact::Folder(folder) if cwd.is_none() => cwd = Some(folder),
                    Fact::Message { events, .. } if first_request.is_none() => {
                        first_request = events.iter().find_map(message::request).map(str::to_owned);
                    }
                    Fact::Goal(text) => _ = first_request.get_or_insert(text),
                    _ => {}
                }
            }
            if first_request.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
    }
    Ok(Head { cwd: cwd.map(Into::into), branch: header.branch, headless: header.headless, first_request })
}

pub fn tail(path: &Path) -> Result<Tail> {
    let mut look = LookBack::default();
    look_back(&JsonLines::open(path)?, &mut look)?;
    let header = Header::of_file(path).unwrap_or_default();
    // A fresh fork or rewind has no count of its own yet.
    if !look.knows_context()
        && let Some(Ok(earlier)) = Relatives::of(path, None).history(&header).next()
    {
        look_back(&earlier, &mut look)?;
    }
    Ok(Tail { branch: header.branch, ..look.finish() })
}

pub fn last_time(path: &Path) -> Result<Option<Timestamp>> {
    let mut time = None;
    JsonLines::open(path)?.read_back(|record| {
        time = record.json.get("timestamp").time().filter(|_| facts(record).any(|fact| is_work(&fact)));
        if time.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    time.map_or_else(|| Ok(tail(path)?.last_time), |time| Ok(Some(time)))
}

/// Opening an old session, or naming it, is none.
fn is_work(fact: &Fact) -> bool {
    !matches!(fact, Fact::Label(_) | Fact::Folder(_) | Fact::Usage(_))
}

fn look_back(lines: &JsonLines, look: &mut LookBack) -> Result<()> {
    let mut ended_unanswered = false;
    lines.read_back(|record| {
        for fact in facts(record).rev() {
            if is_work(&fact) {
                look.time(record.json.get("timestamp").time());
            }
            match fact {
                Fact::Event(kind) | Fact::Shown(kind) | Fact::Sent(kind) => look.event(&kind, false),
                Fact::Message { events, .. } => events.iter().for_each(|kind| look.event(kind, false)),
                Fact::Call(call) => {
                    look.ending(Ending::MidTurn);
                    match call.intent {
                        Intent::Run { line, .. } => look.command(line),
                        Intent::Script(script) => script.lines().rev().for_each(|line| look.command(line)),
                        _ => {}
                    }
                }
                Fact::Ran(command) => look.command(command.line),
                Fact::Context { tokens, window } => {
                    look.context(tokens);
                    look.tail.context_window = look.tail.context_window.or(window);
                }
                Fact::Usage(usage) => {
                    look.tail.usage.get_or_insert(usage);
                    if let Some(stop) = record::silent_limit(Some(usage)).filter(|_| ended_unanswered) {
                        look.ending(Ending::Stopped(stop));
                    }
                }
                Fact::TurnEnded { has_answer: true } => look.ending(Ending::Answered),
                Fact::TurnEnded { has_answer: false } => ended_unanswered = true,
                Fact::TurnStarted | Fact::Output(_) if !ended_unanswered => look.ending(Ending::MidTurn),
                _ => {}
            }
        }
        look.passed(&record)
    })
}
