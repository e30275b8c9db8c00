//! Starting Codex, and the records of `codex exec --json`.

use crate::agents::launching::{Launcher, PROMPT, RunEnding, Signal};
use crate::agents::reading::{Json, api_failure};

pub const LAUNCHER: Launcher = Launcher {
    resume: Some(&["resume", "{id}"]),
    headless: Some(&["exec", "--json"]),
    continuing: Some(&["resume", "{id}", "-"]),
    permission_arguments: Some("--sandbox workspace-write"),
    session_variables: &["CODEX_PERMISSION_PROFILE", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_VERSION"],
    signals,
    ..Launcher::opening("codex", "npm install --global @openai/codex", &[PROMPT])
};

/// `error` records and items are passed over: they also report warnings and retries, and a fatal
/// one is repeated in `turn.failed`.
fn signals(record: Json<'_>) -> Option<Vec<Signal>> {
    let item = record.get("item");
    let signal = match (record.get("type").tag(), item.get("type").tag()) {
        ("thread.started", _) => Some(Signal::Session(record.get("thread_id").string()?)),
        ("turn.started", _) => Some(Signal::Ended(RunEnding::Unfinished)),
        ("item.started", _) => activity(item).map(Signal::Activity),
        ("item.completed", "agent_message") => Some(Signal::Message(item.text())),
        ("item.completed", _) => {
            let denied = (item.get("status").tag() == "declined").then_some(Signal::Denied);
            return Some(activity(item).map(|_| Signal::ActivityEnded).into_iter().chain(denied).collect());
        }
        ("turn.completed", _) => Some(Signal::Ended(RunEnding::Finished)),
        ("turn.failed", _) => Some(Signal::Ended(api_failure(None, record.get("error").get("message").text()).into())),
        _ => return None,
    };
    Some(signal.into_iter().collect())
}

fn activity(item: Json<'_>) -> Option<String> {
    match item.get("type").tag() {
        "command_execution" => {
            let command = item.get("command").text();
            Some(match shlex::split(&command).as_deref() {
                Some([_shell, flag, line]) if flag == "-lc" || flag == "-c" => format!("$ {line}"),
                _ => format!("$ {command}"),
            })
        }
        "file_change" => {
            let paths: Vec<_> = item.get("changes").items().map(|change| change.get("path").text()).collect();
            Some(format!("edit {}", paths.join(", ")))
        }
        "mcp_tool_call" => item.get("tool").string(),
        _ => None,
    }
}
