//! Starting Cline, and the records of `cline --json`.

use crate::agents::launching::{Launcher, PROMPT, RunEnding, Signal};
use crate::agents::reading::{Json, api_failure};

pub const LAUNCHER: Launcher = Launcher {
    headless: Some(&["--json", PROMPT]),
    prints_session: false,
    session_variables: &[super::OWN_VARIABLE],
    signals,
    ..Launcher::opening("cline", "npm install --global cline", &["--tui", PROMPT])
};

fn signals(record: Json<'_>) -> Option<Vec<Signal>> {
    record.get("ts").time()?;
    let (event, text) = (record.get("event"), record.get("text").text());
    Some(match (record.get("type").tag(), record.get("finishReason").tag()) {
        ("agent_event", _) if event.get("parentAgentId").exists() => Vec::new(),
        ("agent_event", _) => Vec::from_iter(activity(event)),
        ("run_result", "completed") => vec![Signal::Ended(RunEnding::Finished)],
        ("run_result", "error") => vec![Signal::Ended(api_failure(None, text).into())],
        ("run_result", reason) => vec![Signal::Ended(RunEnding::Failed { message: reason.into() })],
        _ => return None,
    })
}

fn activity(event: Json<'_>) -> Option<Signal> {
    let (tool, input) = (event.get("toolName"), event.get("input"));
    Some(match (event.get("type").tag(), event.get("contentType").tag(), tool.tag()) {
        ("content_end", "text", _) => Signal::Message(event.get("text").text()),
        // A headless run's last words are the input of this call.
        ("content_start", "tool", "submit_and_exit") => Signal::Message(input.get("summary").text()),
        ("content_start", "tool", "run_commands") => Signal::Activity(format!("$ {}", input.get("commands").text())),
        ("content_start", "tool", _) => Signal::call(tool, input),
        ("content_end", "tool", _) => Signal::ActivityEnded,
        _ => return None,
    })
}
