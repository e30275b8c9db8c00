//! Qwen Code. A session is one JSON Lines file, with a file for each subagent beside its folder.

mod hooks;
mod record;
mod setup;
#[cfg(test)]
mod tests;
mod tools;
mod transcripts;

use std::path::PathBuf;

use super::launching::{Launcher, PROMPT};
use super::{Agent, Caller, claude};
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    caller,
    launcher: Some(&LAUNCHER),
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
    ..Agent::reader("qwen", "Qwen Code", &transcripts::Reader)
};

/// Headless, it prints Claude Code's records.
const LAUNCHER: Launcher = Launcher {
    headless: Some(&["--output-format", "stream-json"]),
    continuing: Some(&["--resume", "{id}"]),
    permission_arguments: Some("--yolo"),
    session_variables: &["QWEN_CODE", "QWEN_CODE_SESSION_ID", "QWEN_CODE_PROMPT_ID", "QWEN_CODE_PROJECT_DIR"],
    signals: claude::launch::LAUNCHER.signals,
    ..Launcher::opening("qwen", "npm install --global @qwen-code/qwen-code", &["--prompt-interactive", PROMPT])
};

/// The folder that holds the client's settings, and by default its transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("QWEN_HOME").unwrap_or_else(|| env.home.join(".qwen"))
}

fn caller(env: &Environment) -> Caller {
    match (env.var("QWEN_CODE"), env.var("QWEN_CODE_SESSION_ID")) {
        (Some(_), Some(id)) => Caller::Session(id.into()),
        (None, None) => Caller::NotThisClient,
        // An MCP server gets the id alone, and keeps it after `/clear`.
        _ => Caller::Unnamed,
    }
}
