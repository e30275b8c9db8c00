//! The pi coding agent. A session is one JSON Lines file, whose entries form a tree.

mod hooks;
mod launch;
pub(super) mod log;
mod record;
mod setup;
mod startup;
#[cfg(test)]
mod tests;
mod tools;
mod transcripts;

use std::path::PathBuf;

use super::{Agent, Caller};
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "pi",
    title: "pi",
    transcripts: &transcripts::Reader,
    folder_variable: Some("PI_CODING_AGENT_DIR"),
    caller: |env| Caller::told_by(env, &["PI_SESSION_ID"], &["PI_CODING_AGENT"]),
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::STARTUP),
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    folder_in(env, "PI_CODING_AGENT_DIR").unwrap_or_else(|| env.home.join(".pi/agent"))
}

/// The folder that a variable names. pi expands a leading `~` itself.
fn folder_in(env: &Environment, variable: &str) -> Option<PathBuf> {
    env.var(variable).and_then(|value| Some(env.home.join(value.strip_prefix("~/")?))).or_else(|| env.path(variable))
}
