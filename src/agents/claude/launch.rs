//! Starting Claude Code, and the records of `claude -p --output-format stream-json` or `json`.

use crate::agents::launching::{Launcher, PROMPT, RunEnding, Signal};
use crate::agents::reading::{Json, api_failure};

pub const LAUNCHER: Launcher = Launcher {
    resume: Some(&["--resume", "{id}"]),
    headless: Some(&["-p", "--output-format", "stream-json", "--verbose"]),
    continuing: Some(&["--resume", "{id}"]),
    permission_arguments: Some("--permission-mode acceptEdits --allowedTools Bash"),
    session_variables: &[
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_ENV_FILE",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
    ],
    signals,
    ..Launcher::opening("claude", "npm install --global @anthropic-ai/claude-code", &[PROMPT])
};

fn signals(record: Json<'_>) -> Option<Vec<Signal>> {
    let mut signals = vec![Signal::Session(record.get("session_id").string()?)];
    match (record.get("type").tag(), record.get("subtype").tag()) {
        ("system", "api_retry") => {
            signals.extend([Signal::Activity("retrying after an API error".into()), Signal::ActivityEnded]);
        }
        ("system", _) => {}
        ("user", _) => {
            let blocks = record.get("message").get("content").items();
            signals.extend(blocks.filter(|it| it.get("type").tag() == "tool_result").map(|_| Signal::ActivityEnded));
        }
        ("assistant", _) => {
            let reply = record.get("message");
            let is_main = !record.get("parent_tool_use_id").exists() && reply.get("model").tag() != "<synthetic>";
            signals.extend(reply.get("content").items().filter_map(|block| match block.get("type").tag() {
                "tool_use" => Some(Signal::call(block.get("name"), block.get("input"))),
                "text" if is_main => Some(Signal::Message(block.text())),
                _ => None,
            }));
        }
        ("result", _) => {
            signals.extend(record.get("permission_denials").items().map(|_| Signal::Denied));
            signals.extend(closing(record));
        }
        _ => return None,
    }
    Some(signals)
}

/// An API failure keeps the subtype `success`, and puts its message where the answer would be.
fn closing(record: Json<'_>) -> Vec<Signal> {
    let result = record.get("result").text();
    match (record.get("subtype").tag(), record.get("is_error").is_true()) {
        ("success", false) => vec![Signal::Message(result), Signal::Ended(RunEnding::Finished)],
        ("success", true) => vec![Signal::Ended(api_failure(record.get("api_error_status").number(), result).into())],
        // Qwen Code prints these records too, and gives the reason here.
        _ if record.get("error").get("message").tag().starts_with("[API Error") => {
            vec![Signal::Ended(api_failure(None, record.get("error").get("message").text()).into())]
        }
        (subtype, _) => {
            let message = record.get("errors").items().find_map(Json::string).unwrap_or_else(|| subtype.into());
            vec![Signal::Ended(RunEnding::Failed { message })]
        }
    }
}
