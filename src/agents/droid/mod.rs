//! Factory's Droid. A session is one JSON Lines file, with its token counts in a file beside it.

mod launch;
mod record;
#[cfg(test)]
mod tests;
mod transcripts;

use super::Agent;

pub static AGENT: Agent =
    Agent { launcher: Some(&launch::Launch), ..Agent::reader("droid", "Droid", &transcripts::Reader) };
