//! GitHub Copilot CLI. A session is a folder: its events, subagents' included, and a database of todos.
//!
//! `record` and `results` know the records' shapes, and `story` applies what one says about another.

mod hooks;
mod launch;
mod record;
mod results;
mod setup;
mod startup;
mod story;
#[cfg(test)]
mod tests;
mod transcripts;

use std::path::PathBuf;

use super::{Agent, Caller};
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    transcripts: &transcripts::Reader,
    folder_variable: Some("COPILOT_HOME"),
    caller: |env| Caller::told_by(env, &["COPILOT_AGENT_SESSION_ID"], &["COPILOT_CLI"]),
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::STARTUP),
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("COPILOT_HOME").unwrap_or_else(|| env.home.join(".copilot"))
}

/// With a folder of the person's choosing, the client no longer looks in `~/.agents/skills`.
fn reads_shared_skills(env: &Environment) -> bool {
    env.path("COPILOT_HOME").is_none()
}
