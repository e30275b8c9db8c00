//! The coding agents. Each has a folder, and nothing outside this module knows a client's shapes.
//!
//! An [`Agent`] is five things, each defined beside the agents' folders: `transcripts`, `launching`,
//! `startup`, `hooking` and `setup`. `select` chooses a session among those that the agents can find,
//! and `reading` holds what their readers share.

mod claude;
mod codex;
mod copilot;
mod gemini;
pub mod hooking;
mod launching;
mod opencode;
mod pi;
mod reading;
mod select;
pub mod setup;
mod startup;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod transcripts;

pub use hooking::StatusLine;
pub use launching::{Launcher, RunEnding, RunOutput, author_of_log, is_session_variable};
pub use select::{calling_session, is_called_by_session, project_sessions, select, session_in_file, sessions};
pub use startup::{Allowance, Cut, Loaded, Role, Startup, Unloaded, has_skill, import_names};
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
