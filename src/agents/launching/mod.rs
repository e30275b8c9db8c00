//! Starting a client, and reading what it printed when it ran headless.
//!
//! No launcher adds a flag that widens what its client may do: only the person's own arguments can.

use std::ffi::OsString;
use std::path::Path;

use serde::de::IgnoredAny;

use super::reading::json::{Json, Tape};
use crate::session::Stop;

/// How a client is started. In its arguments, `{prompt}`, `{id}` and `{transcript}` are filled in.
pub struct Launcher {
    /// The name that the client has on `PATH`.
    pub program: &'static str,
    /// How to install it, as a hint.
    pub installation: &'static str,
    /// Opens the client on a first prompt. Without one, the person has to paste that.
    pub interactive: Arguments,
    /// Opens the client on one of its own sessions.
    pub resume: Option<Arguments>,
    /// Works with no terminal and prints one JSON record a line. A prompt that is no argument goes to standard input.
    pub headless: Option<Arguments>,
    /// Last in a headless call, gives its session an id, for a client that names it only at the end.
    pub naming: Option<Arguments>,
    /// Last in a headless call, goes on in an earlier session.
    pub continuing: Option<Arguments>,
    /// Whether it takes the turn back out of its transcript when it is asked to end, as it cannot when it is killed.
    pub undoes_a_stopped_turn: bool,
    /// The arguments that let a headless run edit files and run commands, where it may not by default.
    /// They are for a hint: passing them is the person's decision.
    pub permission_arguments: Option<&'static str>,
    /// The variables by which this client tells its commands which session they run in.
    pub session_variables: &'static [&'static str],
    /// Whether a headless run prints its session's id. If not, the session is told by its prompt.
    pub prints_session: bool,
    /// What one JSON record of a headless run says. `None` unless it is in this client's format.
    pub signals: fn(Json<'_>) -> Option<Vec<Signal>>,
}

type Arguments = &'static [&'static str];
pub(super) const PROMPT: &str = "{prompt}";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Headless {
    pub arguments: Vec<OsString>,
    /// What to write before closing standard input. Close it in any case: some clients wait for its end.
    pub stdin: String,
}

/// One thing that a record of a headless run says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Signal {
    Session(String),
    /// A whole message of the main agent's.
    Message(String),
    /// The next piece of a streamed message.
    MessagePiece(String),
    /// A tool call or a retry, in a few words.
    Activity(String),
    /// One of those is over.
    ActivityEnded,
    /// The client refused a call for want of permission.
    Denied,
    Ended(RunEnding),
}

/// What a headless run's output says about it. Nothing here is redacted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RunOutput {
    pub session_id: Option<String>,
    /// The last thing that the main agent said.
    pub final_message: Option<String>,
    pub ending: RunEnding,
    /// How many tool calls the client refused for want of permission.
    pub denied_calls: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum RunEnding {
    /// The agent ended its turn. That says nothing about its work.
    Finished,
    UsageLimit {
        message: String,
    },
    ApiError {
        message: String,
    },
    /// The client gave up for a reason of its own, such as a turn limit.
    Failed {
        message: String,
    },
    /// The output stops in the middle of a turn: still running, killed, or stopped by a refusal.
    #[default]
    Unfinished,
}

/// Where a headless run stands while its output comes in.
#[derive(Debug, Clone, Copy, Default)]
pub struct RunPace {
    under_way: usize,
    has_ended: bool,
}

impl RunPace {
    pub fn follow(&mut self, launcher: &Launcher, line: &str) {
        for signal in launcher.signals_in(line).unwrap_or_default() {
            match signal {
                Signal::Activity(_) => *self = Self { under_way: self.under_way + 1, has_ended: false },
                Signal::ActivityEnded => self.under_way = self.under_way.saturating_sub(1),
                Signal::Ended(ending) => self.has_ended = ending != RunEnding::Unfinished,
                _ => {}
            }
        }
    }

    /// Whether the agent waits for its model, so that stopping it would leave no call half done.
    pub fn is_between_steps(self) -> bool {
        self.under_way == 0 && !self.has_ended
    }
}

impl From<Stop> for RunEnding {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::UsageLimit { message } => Self::UsageLimit { message },
            Stop::ApiError { message } => Self::ApiError { message },
            Stop::Interrupted => Self::Unfinished,
        }
    }
}

impl Launcher {
    /// For a client that we can only open.
    pub const fn opening(program: &'static str, installation: &'static str, interactive: Arguments) -> Self {
        Self {
            program,
            installation,
            interactive,
            resume: None,
            headless: None,
            naming: None,
            continuing: None,
            undoes_a_stopped_turn: false,
            permission_arguments: None,
            session_variables: &[],
            prints_session: true,
            signals: |_| None,
        }
    }

    pub fn opens_on_prompt(&self) -> bool {
        self.interactive.contains(&PROMPT)
    }

    /// `extra` are the person's own arguments.
    pub fn interactive_arguments(&self, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        with_prompt(self.interactive, prompt, extra)
    }

    pub fn headless_call(&self, prompt: &str, extra: &[OsString]) -> Option<Headless> {
        let stdin = if self.headless?.contains(&PROMPT) { "" } else { prompt };
        Some(Headless { arguments: with_prompt(self.headless?, prompt, extra), stdin: stdin.into() })
    }

    pub fn resume_arguments(&self, id: &str, transcript: &Path) -> Option<Vec<OsString>> {
        let filled = |word: String| if word == "{transcript}" { transcript.into() } else { word.into() };
        Some(with_id(self.resume?, id).into_iter().map(filled).collect())
    }

    pub fn naming_arguments(&self, id: &str) -> Option<Vec<String>> {
        Some(with_id(self.naming?, id))
    }

    pub fn continuing_arguments(&self, id: &str) -> Option<Vec<String>> {
        Some(with_id(self.continuing?, id))
    }

    /// Reads the output of a headless run. Standard error may be mixed in, and one client reports there.
    pub fn read_run(&self, log: &str) -> RunOutput {
        let mut run = RunOutput::default();
        let mut streaming = false;
        for signal in documents(log).filter_map(|document| self.signals_in(document)).flatten() {
            let continues = std::mem::replace(&mut streaming, matches!(signal, Signal::MessagePiece(_)));
            match signal {
                Signal::Session(id) => run.session_id = Some(id),
                Signal::MessagePiece(piece) if continues => run.final_message.get_or_insert_default().push_str(&piece),
                Signal::Message(text) if text.trim().is_empty() => {}
                Signal::Message(text) | Signal::MessagePiece(text) => run.final_message = Some(text),
                Signal::Activity(_) => run.ending = RunEnding::Unfinished,
                Signal::ActivityEnded => {}
                Signal::Denied => run.denied_calls += 1,
                // A closing record that only says "failed" must not hide the reason given before it.
                Signal::Ended(RunEnding::Failed { .. })
                    if matches!(run.ending, RunEnding::UsageLimit { .. } | RunEnding::ApiError { .. }) => {}
                Signal::Ended(ending) => run.ending = ending,
            }
        }
        run
    }

    /// What one line of a headless run's output shows the agent doing. Redact it, then shorten it.
    pub fn progress(&self, line: &str) -> Option<String> {
        self.signals_in(line)?.into_iter().rev().find_map(|signal| match signal {
            Signal::Activity(text) | Signal::Message(text) => Some(text).filter(|text| !text.trim().is_empty()),
            _ => None,
        })
    }

    /// The signals of a record, or of an array of them.
    pub(super) fn signals_in(&self, document: &str) -> Option<Vec<Signal>> {
        let mut tape = Tape::default();
        let json = tape.parse(document.as_bytes())?;
        let mut understood = json.items().chain([json]).filter_map(self.signals).peekable();
        understood.peek().is_some().then(|| understood.flatten().collect())
    }
}

/// `ours`, then the person's: in that order no list flag of theirs can swallow the prompt.
fn with_prompt(ours: Arguments, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
    // After a space, no client takes it for a flag, a file to attach or a subcommand.
    let is_plain = prompt.contains(char::is_whitespace) && !prompt.starts_with(['-', '@']);
    let prompt = format!("{}{prompt}", if is_plain { "" } else { " " });
    ours.iter().map(|&word| if word == PROMPT { &prompt } else { word }.into()).chain(extra.iter().cloned()).collect()
}

fn with_id(ours: Arguments, id: &str) -> Vec<String> {
    ours.iter().map(|word| word.replace("{id}", id)).collect()
}

impl Signal {
    /// A call of `tool`, as "$ cargo test" or "edit src/pay.rs".
    pub(super) fn call(tool: Json<'_>, input: Json<'_>) -> Self {
        let subjects = ["pattern", "path", "file_path", "filePath", "description"];
        Self::Activity(match (input.get("command").string(), subjects.iter().find_map(|key| input.get(key).string())) {
            (Some(command), _) => format!("$ {command}"),
            (None, Some(subject)) => format!("{} {subject}", tool.text()),
            (None, None) => tool.text(),
        })
    }
}

/// The lines of a log, where an indented object that opens with a lone `{` counts as one.
pub(super) fn documents(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line = rest.split_inclusive('\n').next()?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let is_indented = line.trim_end() == "{" && values.next().is_some_and(|value| value.is_ok());
        let (document, after) = rest.split_at(if is_indented { values.byte_offset() } else { line.len() });
        rest = after;
        Some(document)
    })
}

#[cfg(test)]
mod tests;
