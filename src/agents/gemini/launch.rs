//! Starting Gemini CLI, and the records of `gemini -o stream-json` or `json`.

use crate::agents::launching::{Launcher, PROMPT, RunEnding, Signal};
use crate::agents::reading::{Json, api_failure};

pub const LAUNCHER: Launcher = Launcher {
    resume: Some(&["--resume", "{id}"]),
    headless: Some(&["-o", "stream-json", "-p", PROMPT]),
    continuing: Some(&["--resume", "{id}"]),
    undoes_a_stopped_turn: true,
    permission_arguments: Some("--yolo"),
    session_variables: &[
        "GEMINI_CLI",
        "GEMINI_CLI_IN_SHELL",
        "GEMINI_CWD",
        "GEMINI_PLANS_DIR",
        "GEMINI_PROJECT_DIR",
        "GEMINI_SESSION_ID",
    ],
    signals,
    ..Launcher::opening("gemini", "npm install --global @google/gemini-cli", &["-i", PROMPT])
};

fn signals(record: Json<'_>) -> Option<Vec<Signal>> {
    let (session, error) = (record.get("session_id").string().map(Signal::Session), record.get("error"));
    Some(match record.get("type").tag() {
        "init" => vec![session?],
        "message" if record.get("role").tag() == "assistant" => {
            vec![Signal::MessagePiece(record.get("content").string()?)]
        }
        "tool_use" if record.get("tool_name").exists() => {
            vec![Signal::call(record.get("tool_name"), record.get("parameters"))]
        }
        // Without leave to use a tool, a headless run is not offered it at all.
        "tool_result" if matches!(error.get("type").tag(), "tool_not_registered" | "policy_violation") => {
            vec![Signal::Denied, Signal::ActivityEnded]
        }
        "tool_result" if record.get("tool_id").exists() => vec![Signal::ActivityEnded],
        "result" if error.is_object() => vec![failure(error)],
        "result" => match record.get("status").string()? {
            status if status == "success" => vec![Signal::Ended(RunEnding::Finished)],
            message => vec![Signal::Ended(RunEnding::Failed { message })],
        },
        // The one object of `-o json` has no type, and goes to standard error on a failure.
        "" if error.is_object() => vec![session?, failure(error)],
        "" => vec![session?, Signal::Message(record.get("response").str()?.into()), Signal::Ended(RunEnding::Finished)],
        _ => return None,
    })
}

fn failure(error: Json<'_>) -> Signal {
    let message = error.get("message").text();
    Signal::Ended(match error.get("type").tag().starts_with("Fatal") {
        true => RunEnding::Failed { message },
        false => api_failure(error.get("code").number(), message).into(),
    })
}
