//! Starting pi, and the records of `pi --mode json -p`.

use std::ffi::OsString;
use std::path::Path;

use super::record::stop;
use crate::agents::launching::{Headless, Launcher, RunEnding, Signal, arguments, as_argument};
use crate::agents::reading::json::Json;

pub struct Launch;

impl Launcher for Launch {
    fn program(&self) -> &'static str {
        "pi"
    }

    fn installation(&self) -> &'static str {
        "npm install --global @earendil-works/pi-coding-agent"
    }

    fn interactive(&self, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        arguments(&[&as_argument(prompt)], extra)
    }

    fn resume(&self, _id: &str, transcript: &Path) -> Option<Vec<OsString>> {
        Some(vec!["--session".into(), transcript.into()])
    }

    fn headless(&self, prompt: &str, extra: &[OsString]) -> Option<Headless> {
        Some(Headless {
            arguments: arguments(&["--mode", "json", "-p", &as_argument(prompt)], extra),
            stdin: "".into(),
        })
    }

    fn resume_arguments(&self, session: &str) -> Option<Vec<String>> {
        Some(vec!["--session".into(), session.into()])
    }

    fn permission_arguments(&self) -> Option<&'static str> {
        None
    }

    fn session_variables(&self) -> &'static [&'static str] {
        &["PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE"]
    }

    fn signals(&self, record: Json<'_>) -> Option<Vec<Signal>> {
        let message = record.get("message");
        match record.get("type").tag() {
            "session" if record.get("cwd").exists() => Some(vec![Signal::Session(record.get("id").string()?)]),
            "message_end" if message.get("role").tag() == "assistant" => {
                let calls = message.get("content").items().filter(|block| block.get("type").tag() == "toolCall");
                let mut signals = vec![Signal::Message(message.get("content").text())];
                signals.extend(calls.map(|call| Signal::call(call.get("name"), call.get("arguments"))));
                // In this mode pi exits 0 even after a failure.
                let finished = (message.get("stopReason").tag() == "stop").then_some(RunEnding::Finished);
                signals.extend(stop(message).map(RunEnding::from).or(finished).map(Signal::Ended));
                Some(signals)
            }
            "tool_execution_end" => Some(vec![Signal::ActivityEnded]),
            _ => None,
        }
    }
}
