//! GitHub Copilot CLI. A session is a folder: its events, subagents' included, and a database of todos.

mod launch;
mod record;
mod startup;
mod transcripts;

use std::path::PathBuf;

use super::Agent;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    transcripts: &transcripts::Reader,
    launcher: &launch::Launch,
    startup: &startup::Rules,
};

fn home(env: &Environment) -> PathBuf {
    env.path("COPILOT_HOME").unwrap_or_else(|| env.home.join(".copilot"))
}

#[cfg(test)]
mod tests;
