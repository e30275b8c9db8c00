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

use super::Agent;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    transcripts: &transcripts::Reader,
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::Rules),
    hooking: Some(&hooks::Hooks),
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
