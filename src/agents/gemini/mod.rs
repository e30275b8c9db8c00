//! Gemini CLI. A session is a log of operations on a list of messages, or in older releases that list.
//!
//! `find` locates the files, `record` and `shell` know their shapes, and `replay` applies the log.

mod find;
mod hooks;
mod launch;
mod record;
mod replay;
mod setup;
mod shell;
mod startup;
#[cfg(test)]
mod tests;
mod transcripts;

use std::path::PathBuf;

use super::Agent;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    transcripts: &transcripts::Reader,
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::Rules),
    hooking: Some(&hooks::Hooks),
    setup: Some(setup::describe),
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("GEMINI_CLI_HOME").unwrap_or_else(|| env.home.clone()).join(".gemini")
}
