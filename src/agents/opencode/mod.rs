//! OpenCode. All its sessions are rows of one SQLite database, or in older releases a file a record.
//!
//! `storage` gets records from there or from an export. `version_one` and `version_two` make a `message` of each,
//! with `tools` for the calls, and `walk` makes steps of the messages.

pub(super) mod hooks;
pub(super) mod launch;
mod message;
pub(super) mod setup;
mod startup;
mod storage;
#[cfg(test)]
mod tests;
mod tools;
pub(super) mod transcripts;
mod version_one;
mod version_two;
mod walk;

use std::path::PathBuf;

use super::Agent;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    transcripts: &READER,
    folder_variable: Some("XDG_DATA_HOME"),
    caller: |env| READER.caller(env),
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::STARTUP),
    hooking: Some(&hooks::HOOKING),
    setup: Some(|env, level| setup::describe("opencode", env, level)),
};

static READER: transcripts::Reader = transcripts::Reader { agent: &AGENT, forks: &["kilo"] };

fn config_folder(env: &Environment) -> PathBuf {
    env.xdg("XDG_CONFIG_HOME", ".config").join("opencode")
}
