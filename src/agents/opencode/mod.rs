//! OpenCode. All its sessions are rows of one SQLite database, or in older releases a file a record.
//!
//! `storage` hides which, `record` knows the shapes that both hold, and `transcripts` walks them.

mod hooks;
mod launch;
mod record;
mod setup;
mod startup;
mod storage;
#[cfg(test)]
mod tests;
mod transcripts;

use super::Agent;

pub static AGENT: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    transcripts: &transcripts::Reader,
    launcher: Some(&launch::Launch),
    startup: Some(&startup::Rules),
    hooking: Some(&hooks::Hooks),
    setup: Some(setup::describe),
};

/// OpenCode tells commands no session id, but a plugin can.
const SESSION_VARIABLE: &str = "OPENCODE_SESSION_ID";
