//! Mistral Vibe. A session is a folder: a snapshot and a journal since 3.0 (`store`), one JSON Lines file before (`messages`).

mod entry;
mod messages;
mod store;
#[cfg(test)]
mod tests;
mod tools;
mod transcripts;

use super::Agent;
use super::launching::{Launcher, PROMPT};

pub static AGENT: Agent =
    Agent { launcher: Some(&LAUNCHER), ..Agent::reader("vibe", "Mistral Vibe", &transcripts::Reader) };

const LAUNCHER: Launcher = Launcher::opening("vibe", "uv tool install mistral-vibe", &[PROMPT]);
