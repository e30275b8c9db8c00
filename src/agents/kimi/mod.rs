//! Kimi Code. A session is a folder, with one JSON Lines log for each agent in it.

mod launch;
mod record;
#[cfg(test)]
mod tests;
mod transcripts;

use super::Agent;

pub static AGENT: Agent =
    Agent { launcher: Some(&launch::Launch), ..Agent::reader("kimi", "Kimi Code", &transcripts::Reader) };
