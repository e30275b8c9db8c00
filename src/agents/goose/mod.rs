//! Goose. Its sessions are rows in one SQLite database.

mod launch;
mod record;
#[cfg(test)]
mod tests;
mod transcripts;

use super::Agent;

pub static AGENT: Agent =
    Agent { launcher: Some(&launch::Launch), ..Agent::reader("goose", "Goose", &transcripts::Reader) };

const SESSION_VARIABLE: &str = "AGENT_SESSION_ID";
