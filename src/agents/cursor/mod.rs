//! Cursor, the editor and its CLI. One conversation can lie in up to three places, under one id.
//!
//! `editor_store` and `cli_store` read the two databases, which have the results of calls. `transcript` reads the
//! JSON Lines file that both write, which has none. `message` and `tools` hold what the three share.

mod bubble;
mod cli_store;
mod editor_index;
mod editor_store;
mod hooks;
mod message;
mod setup;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod transcripts;
mod vault;

use super::{Agent, Caller};

pub static AGENT: Agent = Agent {
    caller: |env| Caller::told_by(env, &["CURSOR_CONVERSATION_ID"], &["CURSOR_AGENT"]),
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
    ..Agent::reader("cursor", "Cursor", &transcripts::Reader)
};
