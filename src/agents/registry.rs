//! The list of agents, and the questions that are put to all of them.

use std::ffi::OsStr;
use std::path::PathBuf;

use serde_json::{Map, Value};

use super::agent::Agent;
use super::hooking::StatusLine;
use super::launching::{self, Launcher};
use super::startup;
use crate::error::{Error, Result};
use crate::settings::{Context, Environment};

pub static ALL: &[&Agent] = &[
    &super::claude::AGENT,
    &super::codex::AGENT,
    &super::copilot::AGENT,
    &super::gemini::AGENT,
    &super::opencode::AGENT,
    &super::pi::AGENT,
    &super::omp::AGENT,
    &super::qwen::AGENT,
    &super::cline::AGENT,
    &super::kilo::AGENT,
    &super::cursor::AGENT,
    &super::vscode::AGENT,
    &super::goose::AGENT,
    &super::droid::AGENT,
    &super::kimi::AGENT,
    &super::vibe::AGENT,
    &super::antigravity::AGENT,
    &super::kiro::AGENT,
];

pub fn named(name: &str) -> Result<&'static Agent> {
    ALL.iter().copied().find(|agent| agent.name == name).ok_or_else(|| {
        let names: Vec<_> = ALL.iter().map(|agent| agent.name).collect();
        Error::new(format!("no agent is called `{name}`")).hint(format!("the agents are {}", names.join(", ")))
    })
}

/// The agents that can be started, each with its launcher.
pub fn launchable() -> impl Iterator<Item = (&'static Agent, &'static Launcher)> {
    ALL.iter().filter_map(|&agent| Some((agent, agent.launcher?)))
}

/// The client whose headless output `log` is, if it is any client's.
pub fn author_of_log(log: &str) -> Option<(&'static Agent, &'static Launcher)> {
    launching::documents(log)
        .find_map(|document| launchable().find(|(_, launcher)| launcher.signals_in(document).is_some()))
}

/// Whether a variable ties a process to the client session that started it. A client that inherits
/// one takes itself for a part of that session, and so would the `handoff` calls in it.
pub fn is_session_variable(name: &OsStr) -> bool {
    launchable().flat_map(|(_, launcher)| launcher.session_variables).any(|variable| name == *variable)
}

/// What a status line's `payload` says, whichever client sent it.
pub fn status_line(payload: &str) -> Option<StatusLine> {
    ALL.iter().find_map(|agent| (agent.hooking?.status_line)(payload))
}

/// The agent and session behind an MCP call, where the call tells. This beats the server's own
/// variables, which go stale after `/clear`.
pub fn mcp_caller(env: &Environment, meta: &Map<String, Value>) -> Option<(&'static Agent, String)> {
    ALL.iter().find_map(|&agent| Some((agent, (agent.hooking?.mcp_session)(env, meta)?)))
}

/// The project of an MCP server whose client starts it somewhere else.
pub fn mcp_folder(env: &Environment) -> Option<PathBuf> {
    ALL.iter().find_map(|agent| (agent.hooking?.mcp_folder)(env)).filter(|folder| folder.is_dir())
}

/// Whether any agent on this machine could offer the skill called `name`.
pub fn has_skill(context: &Context, name: &str) -> bool {
    let client_folders = ALL.iter().filter_map(|agent| Some((agent.startup?.folder)(&context.env)));
    startup::is_skill_installed(context, client_folders, name)
}
