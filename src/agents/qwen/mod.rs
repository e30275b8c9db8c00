//! Qwen Code. A session is one JSON Lines file, with a file for each subagent beside its folder.

mod hooks;
mod launch;
mod record;
mod setup;
#[cfg(test)]
mod tests;
mod tools;
mod transcripts;

use std::path::PathBuf;

use super::Agent;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    launcher: Some(&launch::Launch),
    hooking: Some(&hooks::Hooks),
    setup: Some(setup::describe),
    ..Agent::reader("qwen", "Qwen Code", &transcripts::Reader)
};

/// The folder that holds the client's settings, and by default its transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("QWEN_HOME").unwrap_or_else(|| env.home.join(".qwen"))
}
