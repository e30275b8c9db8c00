//! Starting Copilot CLI, and the records of `copilot -p --output-format json`.

use std::ffi::OsString;
use std::path::Path;

use super::record::{failure, in_subagent};
use super::results::was_denied;
use crate::agents::launching::{Headless, Launcher, RunEnding, Signal, arguments, as_argument};
use crate::agents::reading::json::Json;

pub struct Launch;

impl Launcher for Launch {
    fn program(&self) -> &'static str {
        "copilot"
    }

    fn installation(&self) -> &'static str {
        "npm install --global @github/copilot"
    }

    fn interactive(&self, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        arguments(&["-i", &as_argument(prompt)], extra)
    }

    fn resume(&self, id: &str, _transcript: &Path) -> Option<Vec<OsString>> {
        Some(vec![format!("--resume={id}").into()])
    }

    fn headless(&self, prompt: &str, extra: &[OsString]) -> Option<Headless> {
        let ours = ["-p", &as_argument(prompt), "--output-format", "json"];
        Some(Headless { arguments: arguments(&ours, extra), stdin: "".into() })
    }

    fn naming_arguments(&self, session: &str) -> Option<Vec<String>> {
        Some(vec![format!("--session-id={session}")])
    }

    fn resume_arguments(&self, session: &str) -> Option<Vec<String>> {
        Some(vec![format!("--resume={session}")])
    }

    fn permission_arguments(&self) -> Option<&'static str> {
        Some("--allow-all-tools")
    }

    fn session_variables(&self) -> &'static [&'static str] {
        &["COPILOT_AGENT_SESSION_ID", "COPILOT_CLI"]
    }

    fn signals(&self, record: Json<'_>) -> Option<Vec<Signal>> {
        let (kind, data) = (record.get("type").tag(), record.get("data"));
        if kind == "result" {
            let ending = match record.get("exitCode").number::<i32>()? {
                0 => RunEnding::Finished,
                code => RunEnding::Failed { message: format!("it ended with exit code {code}") },
            };
            return Some(vec![Signal::Session(record.get("sessionId").string()?), Signal::Ended(ending)]);
        }
        // The rest is the stream that also makes up the transcript.
        let signal = match kind {
            _ if !(kind.contains('.') && data.is_object() && record.get("id").exists()) => return None,
            "tool.execution_start" => Some(Signal::call(data.get("toolName"), data.get("arguments"))),
            "tool.execution_complete" if was_denied(data) => return Some(vec![Signal::Denied, Signal::ActivityEnded]),
            "tool.execution_complete" => Some(Signal::ActivityEnded),
            _ if in_subagent(record) => None,
            "assistant.message" => Some(Signal::Message(data.get("content").text())),
            "session.error" => Some(Signal::Ended(failure(data).into())),
            _ => None,
        };
        Some(signal.into_iter().collect())
    }
}
