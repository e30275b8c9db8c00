//! Mistral Vibe. A session is a folder: a snapshot and a journal since 3.0 (`store`), one JSON Lines file before (`messages`).

mod entry;
mod launch;
mod messages;
mod store;
#[cfg(test)]
mod tests;
mod tools;
mod transcripts;

use super::Agent;

pub static AGENT: Agent =
    Agent { launcher: Some(&launch::Launch), ..Agent::reader("vibe", "Mistral Vibe", &transcripts::Reader) };
