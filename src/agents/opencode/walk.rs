//! From a session's messages to steps, with each subagent's after the call that started it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::Timestamp;

use super::message::{Message, Part, Role, SessionInfo, ToolPart};
use super::storage::{self, Source};
use crate::agents::Located;
use crate::agents::reading::{Message as Spoken, Purpose, Step, StepKind};
use crate::agents::stepwise::{Extent, Reading};
use crate::error::Result;
use crate::session::{EventKind, Exit, Occasion, Relay};

/// How many messages a head or a tail looks at.
const FEW_MESSAGES: usize = 24;
const MAX_SUBAGENT_DEPTH: usize = 8;

pub struct Walk {
    pub reading: Reading,
    pub unknown_kinds: Vec<String>,
    source: Box<dyn Source>,
    info: SessionInfo,
    follows_finished_subagents: bool,
    /// A subagent can be resumed by a later call, which must not repeat what it did before.
    seen_messages: HashSet<String>,
    calls_of_jobs: HashMap<String, String>,
    shell_is_persons: bool,
}

impl Walk {
    pub fn over(located: &Located, extent: Extent<'_>) -> Result<Self> {
        let (info, source) = storage::open(&located.path, &located.id)?;
        let mut keys = source.message_keys(&info.id)?;
        keys.truncate(keys.iter().position(|key| Some(key) == info.undone_from.as_ref()).unwrap_or(keys.len()));
        let session = info.id.clone();
        let mut walk = Self {
            reading: Reading {
                cwd: Some(info.directory.clone()),
                title: info.title.clone().filter(|title| !title.starts_with("New session - ")),
                headless: info.headless,
                ..Reading::default()
            },
            unknown_kinds: Vec::new(),
            source,
            info,
            follows_finished_subagents: extent.is_whole(),
            seen_messages: HashSet::new(),
            calls_of_jobs: HashMap::new(),
            shell_is_persons: false,
        };
        match extent {
            Extent::Whole(_) => {
                walk.messages(&session, &keys, 0, None)?;
                for (id, words) in walk.source.queued(&session)? {
                    let queued = Spoken::typed(&words).events(Occasion::MidTurn);
                    queued.for_each(|kind| walk.push(&id, None, 0, StepKind::Event(kind)));
                }
            }
            Extent::End => walk.messages(&session, &keys[keys.len().saturating_sub(FEW_MESSAGES)..], 0, None)?,
            Extent::Start => {
                for key in keys.chunks(1).take(FEW_MESSAGES) {
                    if walk.reading.steps.iter().all(|step| step.request().is_none()) {
                        walk.messages(&session, key, 0, None)?;
                    }
                }
            }
        }
        Ok(walk)
    }

    fn push(&mut self, id: &str, time: Option<Timestamp>, depth: usize, kind: StepKind) {
        self.reading.steps.push(Step { in_subagent: depth > 0, ..Step::new(id, time, kind) });
    }

    fn messages(&mut self, session: &str, keys: &[String], depth: usize, until: Option<Timestamp>) -> Result<()> {
        for key in keys {
            if self.seen_messages.contains(key) {
                continue;
            }
            let message = self.source.message(session, key)?;
            if until.is_some() && message.as_ref().is_some_and(|message| message.created > until) {
                break;
            }
            self.seen_messages.insert(key.clone());
            match message {
                Some(message) => self.message(message, depth)?,
                None => self.reading.skipped_records += 1,
            }
        }
        Ok(())
    }

    fn message(&mut self, mut message: Message, depth: usize) -> Result<()> {
        let by_person = std::mem::take(&mut self.shell_is_persons);
        let time = message.completed.or(message.created);
        // A prompt or a summary is whole only with all its parts.
        let (mut texts, mut events) = (Vec::new(), Vec::new());
        for (id, part) in std::mem::take(&mut message.parts) {
            match part {
                Part::Text(text) if message.role == Role::Model => {
                    self.push(&id, message.created, depth, StepKind::Event(EventKind::Reply(text)));
                }
                Part::Text(text) => texts.push(text.load().into_owned()),
                Part::ShellByPerson => self.shell_is_persons = true,
                Part::Tool(tool) => self.call(&id, *tool, &message, by_person, depth)?,
                Part::Event(kind) => events.push(kind),
                Part::JobEnded { job, result } => {
                    if let Some(call) = self.calls_of_jobs.remove(&job) {
                        self.push(&call, time, depth, StepKind::Result(*result));
                    }
                }
                Part::Ignored => {}
                Part::Unknown(kind) => self.unknown_kinds.push(kind),
                Part::Broken => self.reading.skipped_records += 1,
            }
        }
        let (text, has_ended) = (texts.join("\n"), message.completed.is_some() || message.stop.is_some());
        match message.role {
            Role::Person => drop(events.splice(..0, self.prompt(&text).events(Occasion::Prompt))),
            Role::Summary if message.stop.is_none() && has_ended => {
                events.push(EventKind::Compaction { summary: Some(text.into()) });
            }
            Role::Model => {
                message.tokens.into_iter().for_each(|size| self.push(&message.id, time, depth, StepKind::Size(size)))
            }
            Role::Summary | Role::Client => {}
        }
        if depth == 0 && message.role != Role::Client {
            self.reading.in_flight = message.role != Role::Person && !has_ended;
            self.reading.plan_mode = message.in_plan_mode;
        }
        // Version 2 records a stop with the reply, and again with the end of the turn.
        let last = self.reading.steps.last().map(|step| &step.kind);
        let is_repeat = message.role == Role::Client && matches!(last, Some(StepKind::Event(EventKind::Stop(_))));
        events.extend(message.stop.filter(|_| !is_repeat).map(EventKind::Stop));
        for kind in events {
            self.push(&message.id, time, depth, StepKind::Event(kind));
        }
        Ok(())
    }

    fn prompt(&self, text: &str) -> Spoken {
        match &self.info {
            SessionInfo { is_subagents: true, .. } => Spoken::relayed(Relay::Template, text),
            SessionInfo { headless: true, .. } => Spoken::typed(&unquoted(text.trim())),
            SessionInfo { .. } => Spoken::typed(text),
        }
    }

    fn call(
        &mut self,
        part: &str,
        mut tool: ToolPart,
        message: &Message,
        is_persons: bool,
        depth: usize,
    ) -> Result<()> {
        if let Purpose::Shell { cwd, by_person, .. } = &mut tool.call.purpose {
            *by_person |= is_persons;
            let base = message.cwd.as_deref().map_or(self.info.directory.as_path(), Path::new);
            let chosen = cwd.take().map(|chosen| base.join(&*chosen).to_string_lossy().into());
            *cwd = chosen.or_else(|| message.cwd.clone());
        }
        let (id, time) = (tool.id.as_deref().unwrap_or(part), tool.started.or(message.created));
        let in_background = tool.result.as_ref().is_some_and(|result| result.exit == Exit::Running);
        if in_background {
            self.calls_of_jobs.extend(tool.shell.or(tool.subagent.clone()).map(|job| (job, id.to_owned())));
        }
        let follows = depth < MAX_SUBAGENT_DEPTH && (self.follows_finished_subagents || tool.result.is_none());
        for kind in std::iter::once(StepKind::Call(tool.call)).chain(tool.result.map(StepKind::Result)) {
            self.push(id, time, depth, kind);
        }
        let until = tool.ended.filter(|_| !in_background);
        match tool.subagent.filter(|_| follows) {
            Some(child) => self.messages(&child, &self.source.message_keys(&child)?, depth + 1, until),
            None => Ok(()),
        }
    }
}

/// `opencode run` puts quotation marks around an argument that has spaces, and escapes those inside.
fn unquoted(prompt: &str) -> String {
    match prompt.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if inside.contains(' ') && !inside.replace("\\\"", "").contains('"') => {
            inside.replace("\\\"", "\"")
        }
        _ => prompt.into(),
    }
}
