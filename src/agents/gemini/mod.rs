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

use super::{Agent, Caller};
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    transcripts: &transcripts::Reader,
    folder_variable: Some("GEMINI_CLI_HOME"),
    caller: |env| Caller::told_by(env, &["GEMINI_SESSION_ID"], &["GEMINI_CLI"]),
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::STARTUP),
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("GEMINI_CLI_HOME").unwrap_or_else(|| env.home.clone()).join(".gemini")
}
