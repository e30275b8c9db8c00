//! Starting Copilot CLI, and the records of `copilot -p --output-format json`.

use super::record::{failure, in_subagent};
use super::results::was_denied;
use crate::agents::launching::{Launcher, PROMPT, RunEnding, Signal};
use crate::agents::reading::Json;

pub const LAUNCHER: Launcher = Launcher {
    resume: Some(&["--resume={id}"]),
    headless: Some(&["-p", PROMPT, "--output-format", "json"]),
    naming: Some(&["--session-id={id}"]),
    continuing: Some(&["--resume={id}"]),
    permission_arguments: Some("--allow-all-tools"),
    session_variables: &["COPILOT_AGENT_SESSION_ID", "COPILOT_CLI"],
    signals,
    ..Launcher::opening("copilot", "npm install --global @github/copilot", &["-i", PROMPT])
};

fn signals(record: Json<'_>) -> Option<Vec<Signal>> {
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
