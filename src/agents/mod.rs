//! The coding agents. Each has a folder, and nothing outside this module knows a client's shapes.
//!
//! `select` chooses a session among those that each agent's [`Transcripts`] can find. The readers
//! share `lines` and `json` to get at records, and `timeline` or `steps` to make events of them.

mod claude;
mod codex;
mod copilot;
mod failure;
mod folders;
mod gemini;
pub mod hooking;
mod installed_skills;
mod json;
mod launching;
mod lines;
mod look_back;
mod markup;
mod opencode;
mod pi;
mod select;
pub mod setup;
mod sqlite;
mod startup;
mod steps;
#[cfg(test)]
mod tests;
mod timeline;
mod transcripts;

pub use hooking::StatusLine;
pub use installed_skills::has_skill;
pub use launching::{Headless, Launcher, RunEnding, RunOutput, author_of_log, is_session_variable};
pub use select::{Selected, calling_session, project_sessions, select, session_in_file, sessions};
pub use startup::{Allowance, Cut, Loaded, Role, Startup, Unloaded};
pub use transcripts::*;

use crate::error::{Error, Result};
use crate::settings::Environment;

/// One client and what it can do.
pub struct Agent {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its name in prose.
    pub title: &'static str,
    pub transcripts: &'static dyn Transcripts,
    pub launcher: &'static dyn Launcher,
    pub startup: &'static dyn Startup,
    /// `None` for a client without hooks.
    pub hooking: Option<&'static dyn hooking::Hooking>,
    pub setup: fn(&Environment, setup::Level<'_>) -> setup::Setup,
}

pub static ALL: &[&Agent] =
    &[&claude::AGENT, &codex::AGENT, &copilot::AGENT, &gemini::AGENT, &opencode::AGENT, &pi::AGENT];

pub fn named(name: &str) -> Result<&'static Agent> {
    ALL.iter().copied().find(|agent| agent.name == name).ok_or_else(|| {
        let names: Vec<_> = ALL.iter().map(|agent| agent.name).collect();
        Error::new(format!("no agent is called `{name}`")).hint(format!("the agents are {}", names.join(", ")))
    })
}
