//! Cline's CLI. A session is a folder with a manifest, and its messages as one document that is written again and again.

mod hooks;
mod launch;
mod message;
mod setup;
#[cfg(test)]
mod tests;
mod transcripts;

use std::path::PathBuf;

use super::{Agent, Caller};
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    caller: |env| Caller::told_by(env, &[], &[OWN_VARIABLE]),
    launcher: Some(&launch::LAUNCHER),
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
    ..Agent::reader("cline", "Cline", &transcripts::Reader)
};

/// The one variable that Cline gives its commands and MCP servers.
const OWN_VARIABLE: &str = "CLINE_CONNECTOR_CLI_LAUNCH";

fn config_folder(env: &Environment) -> PathBuf {
    env.path("CLINE_DIR").unwrap_or_else(|| env.home.join(".cline"))
}

fn data_folder(env: &Environment) -> PathBuf {
    env.path("CLINE_DATA_DIR").unwrap_or_else(|| config_folder(env).join("data"))
}
