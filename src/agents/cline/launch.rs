//! Starting Cline, and the records of `cline --json`.

use std::ffi::OsString;

use crate::agents::launching::{Headless, Launcher, RunEnding, Signal, arguments, as_argument};
use crate::agents::reading::failure::api_failure;
use crate::agents::reading::json::Json;

pub struct Launch;

impl Launcher for Launch {
    fn program(&self) -> &'static str {
        "cline"
    }

    fn installation(&self) -> &'static str {
        "npm install --global cline"
    }

    fn interactive(&self, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        arguments(&["--tui", &as_argument(prompt)], extra)
    }

    fn headless(&self, prompt: &str, extra: &[OsString]) -> Option<Headless> {
        Some(Headless { arguments: arguments(&["--json", &as_argument(prompt)], extra), stdin: "".into() })
    }

    fn prints_session(&self) -> bool {
        false
    }

    fn session_variables(&self) -> &'static [&'static str] {
        &[super::OWN_VARIABLE]
    }

    fn signals(&self, record: Json<'_>) -> Option<Vec<Signal>> {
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
