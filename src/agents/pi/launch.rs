//! Starting pi, and the records of `pi --mode json -p`.

use super::record::stop;
use crate::agents::launching::{Launcher, PROMPT, RunEnding, Signal};
use crate::agents::reading::Json;

pub const LAUNCHER: Launcher = Launcher {
    resume: Some(&["--session", "{transcript}"]),
    headless: Some(&["--mode", "json", "-p", PROMPT]),
    continuing: Some(&["--session", "{id}"]),
    session_variables: &["PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE"],
    signals,
    ..Launcher::opening("pi", "npm install --global @earendil-works/pi-coding-agent", &[PROMPT])
};

fn signals(record: Json<'_>) -> Option<Vec<Signal>> {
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
