//! Gathers a [`Tail`] from what a reader meets on its way back from the end of a transcript.

use std::ops::ControlFlow;

use jiff::Timestamp;

use super::lines::Record;
use crate::agents::ends::{Ending, Tail};
use crate::session::{EventKind, Occasion, Relay, Session};

const TURNS: usize = 6;
const COMMANDS: usize = 8;
/// How many bytes to go on for more turns once the context size is known.
const PATIENCE: usize = 512 << 10;

/// The tail of a session that has been read whole.
pub fn over_session(session: &Session) -> Tail {
    let mut back = LookBack::default();
    let mut samples = session.context_history.iter().rev().peekable();
    for (index, event) in session.events.iter().enumerate().rev() {
        while let Some(sample) = samples.next_if(|sample| sample.events_before > index) {
            back.context(sample.tokens);
        }
        back.time(event.time);
        back.event(&event.kind, event.in_subagent);
    }
    back.tail.turn_sizes.truncate(TURNS);
    Tail { branch: session.branch.clone(), context_tokens: session.context_tokens, ..back.finish() }
}

/// For each of its facts, the first that it is told counts.
#[derive(Default)]
pub struct LookBack {
    pub tail: Tail,
    ending: Option<Ending>,
    compacted: bool,
    /// Whether the turn that is being passed has given its size.
    turn_measured: bool,
    bytes: usize,
    wants_context_only: bool,
}

impl LookBack {
    /// Stops as soon as the context size is known.
    pub fn for_context() -> Self {
        Self { wants_context_only: true, ..Self::default() }
    }

    pub fn time(&mut self, time: Option<Timestamp>) {
        self.tail.last_time = self.tail.last_time.max(time);
    }

    pub fn ending(&mut self, ending: Ending) {
        self.ending.get_or_insert(ending);
    }

    pub fn command(&mut self, line: String) {
        let commands = &mut self.tail.recent_commands;
        if commands.len() < COMMANDS && !line.is_empty() && commands.last() != Some(&line) {
            commands.push(line);
        }
    }

    pub fn context(&mut self, tokens: u64) {
        if !self.compacted && !std::mem::replace(&mut self.turn_measured, true) {
            self.tail.context_tokens.get_or_insert(tokens);
            self.tail.turn_sizes.push(tokens);
        }
    }

    pub fn event(&mut self, kind: &EventKind, in_subagent: bool) {
        let ending = match kind {
            EventKind::Command(command) => {
                self.command(command.line.clone());
                Ending::MidTurn
            }
            EventKind::Said { occasion: Occasion::Prompt, .. }
            | EventKind::Skill { .. }
            | EventKind::Relayed { origin: Relay::Paste | Relay::Template, .. } => {
                self.turn_measured = false;
                Ending::MidTurn
            }
            // A notice that reached an idle agent does not reopen its turn.
            EventKind::Relayed { origin: Relay::Notice, .. } => return,
            EventKind::Compaction { .. } => {
                self.compacted = true;
                Ending::Compacted
            }
            EventKind::Reply(_) => Ending::Answered,
            EventKind::Stop(stop) => Ending::Stopped(stop.clone()),
            _ => Ending::MidTurn,
        };
        if !in_subagent {
            self.ending(ending);
        }
    }

    /// Whether the context size is known, or known to be unknown.
    pub fn knows_context(&self) -> bool {
        self.compacted || self.tail.context_tokens.is_some()
    }

    /// Whether to go on after `record`.
    pub fn passed(&mut self, record: &Record<'_>) -> ControlFlow<()> {
        self.bytes += record.json.raw().len();
        let has_enough = self.compacted || self.tail.turn_sizes.len() >= TURNS || self.bytes >= PATIENCE;
        if self.knows_context() && (has_enough || self.wants_context_only) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn finish(mut self) -> Tail {
        self.tail.turn_sizes.reverse();
        self.tail.recent_commands.reverse();
        Tail { ending: self.ending.unwrap_or_default(), ..self.tail }
    }
}
