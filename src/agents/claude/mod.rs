//! Claude Code.
//!
//! A transcript is a tree of records in one file. Reading it takes three steps: `record` turns each
//! line into a few facts, on all cores; `branch` tells which records a rewind abandoned; `replay`
//! goes through the facts of the others in order and makes the events. `speech` knows whose words
//! a "user" message holds, and `notice` what the client reports in one. `tools` and `results` know the
//! calls, `tasks` follows those that go on in the background, and `labels` has what names the session.

mod branch;
mod ends;
mod find;
mod hooks;
mod kinds;
mod labels;
pub(super) mod launch;
mod notice;
mod queue;
mod record;
mod replay;
mod results;
mod setup;
mod speech;
mod startup;
mod status_line;
mod subagents;
mod tasks;
#[cfg(test)]
mod tests;
mod tools;
mod transcripts;

use std::path::PathBuf;

use super::{Agent, Caller};
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    transcripts: &transcripts::Reader,
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    caller: |env| Caller::told_by(env, &["CLAUDE_CODE_SESSION_ID"], &["CLAUDECODE"]),
    launcher: Some(&launch::LAUNCHER),
    startup: Some(&startup::STARTUP),
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| env.home.join(".claude"))
}
