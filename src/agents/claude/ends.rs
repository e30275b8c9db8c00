//! What the two ends of a transcript tell, without reading what lies between.

use std::ops::ControlFlow;
use std::path::Path;

use super::record::{Fact, Part};
use crate::agents::reading::{JsonLines, LookBack, message};
use crate::agents::{Ending, Head, Tail};
use crate::error::Result;
use crate::session::EventKind;

pub fn head(path: &Path) -> Result<Head> {
    let mut part = Part::default();
    let mut first_request = None;
    JsonLines::open(path)?.read_start(|record| {
        part.add(record);
        let mut has_replied = false;
        for entry in part.entries.drain(..).filter(|entry| !entry.in_subagent) {
            match entry.fact {
                Fact::Event(ref kind) if let Some(text) = message::request(kind) => {
                    first_request = Some(text.to_owned());
                    return ControlFlow::Break(());
                }
                Fact::Event(EventKind::Skill { name }) => first_request = Some(format!("/{name}")),
                Fact::Event(EventKind::Plan(plan)) => first_request = Some(plan.load().into_owned()),
                Fact::Context { .. } => has_replied = true,
                _ => {}
            }
        }
        if has_replied && first_request.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let headless = part.start.as_ref().is_some_and(|start| start.headless);
    Ok(Head { cwd: part.start.map(|start| start.cwd), branch: part.branch, headless, first_request })
}

pub fn tail(path: &Path, mut look: LookBack) -> Result<Tail> {
    JsonLines::open(path)?.read_back(|record| {
        let json = record.json;
        // The client notes a call here before it writes the reply that holds it.
        if json.get("type").tag() == "call-started" {
            look.ending(Ending::MidTurn);
            look.command(json.get("input").get("command").text());
        }
        let mut part = Part::default();
        part.add(record);
        look.tail.branch = look.tail.branch.take().or(part.branch);
        for entry in part.entries.into_iter().rev() {
            look.time(entry.time);
            match entry.fact {
                Fact::Call(_, call) => look.event(&call.kind, entry.in_subagent),
                _ if entry.in_subagent => {}
                Fact::Event(kind) => look.event(&kind, false),
                Fact::Reply(..) | Fact::LedOn => look.ending(Ending::MidTurn),
                Fact::Context { tokens, .. } => look.context(tokens),
                _ => {}
            }
        }
        look.passed(&record)
    })?;
    Ok(look.finish())
}
