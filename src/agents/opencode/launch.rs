//! Starting OpenCode, and the records of `opencode run --format json`.

use super::tools::{stop, was_denied};
use crate::agents::launching::{Launcher, PROMPT, RunEnding, Signal};
use crate::agents::reading::Json;

pub const LAUNCHER: Launcher = Launcher {
    resume: Some(&["--session", "{id}"]),
    // As an argument, the prompt would reach the model inside quotation marks.
    headless: Some(&["run", "--format", "json"]),
    continuing: Some(&["--session", "{id}"]),
    session_variables: &["AGENT", "OPENCODE", "OPENCODE_PID", "OPENCODE_SESSION_ID"],
    signals,
    ..Launcher::opening("opencode", "npm install --global @opencode/cli", &["--prompt", PROMPT])
};

fn signals(record: Json<'_>) -> Option<Vec<Signal>> {
    let mut signals = vec![Signal::Session(record.get("sessionID").string()?)];
    let (part, state) = (record.get("part"), record.get("part").get("state"));
    match record.get("type").tag() {
        "text" => signals.push(Signal::Message(part.text())),
        "tool_use" => {
            // A call is printed when it is over.
            signals.extend([Signal::call(part.get("tool"), state.get("input")), Signal::ActivityEnded]);
            signals.extend(was_denied(state).then_some(Signal::Denied));
        }
        // There is no closing record, and a turn that a refusal stops still exits 0.
        "step_finish" if part.get("reason").tag() == "stop" => signals.push(Signal::Ended(RunEnding::Finished)),
        "error" => signals.push(Signal::Ended(stop(record.get("error"))?.into())),
        "step_start" | "step_finish" | "reasoning" => {}
        _ => return None,
    }
    Some(signals)
}
