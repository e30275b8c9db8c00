//! Kiro. Its CLI and its editor each keep a session as a JSON Lines file, with the folder in a file beside it.

mod record;
#[cfg(test)]
mod tests;
mod transcripts;

use super::Agent;

pub static AGENT: Agent = Agent::reader("kiro", "Kiro", &transcripts::Reader);
