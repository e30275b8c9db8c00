//! The Codex CLI.
//!
//! A transcript is a "rollout": a log whose format has had several generations, and which may
//! continue a prefix of another (`rollouts`). `record` turns each line of any generation into facts,
//! with `speech` for messages, `tools` for calls and their output, and `script` and `printed` for the
//! JavaScript of code mode. `live` drops what is recorded twice or was taken back, and `replay` makes
//! the events, leaving it to `commands` and `subagents` to follow what outlasts its call.

mod commands;
mod directives;
mod ends;
mod find;
mod hooks;
mod kinds;
mod launch;
mod live;
mod printed;
mod record;
mod replay;
mod rollouts;
mod script;
mod setup;
mod speech;
mod startup;
mod subagents;
#[cfg(test)]
mod tests;
mod tools;
mod transcripts;

use std::path::PathBuf;

use super::{Agent, Caller};
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    transcripts: &transcripts::Reader,
    folder_variable: Some("CODEX_HOME"),
    caller,
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::STARTUP),
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("CODEX_HOME").unwrap_or_else(|| env.home.join(".codex"))
}

fn caller(env: &Environment) -> Caller {
    // The first names the root thread, also inside a subagent.
    Caller::told_by(env, &["CODEX_SESSION_ID", "CODEX_THREAD_ID"], &["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"])
}
