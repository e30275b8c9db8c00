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

use super::Agent;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    transcripts: &transcripts::Reader,
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::Rules),
    hooking: Some(&hooks::Hooks),
    setup: Some(setup::describe),
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("CODEX_HOME").unwrap_or_else(|| env.home.join(".codex"))
}
