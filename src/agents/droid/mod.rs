//! Factory's Droid. A session is one JSON Lines file, with its token counts in a file beside it.

mod record;
#[cfg(test)]
mod tests;
mod transcripts;

use super::Agent;
use super::launching::{Launcher, PROMPT};

pub static AGENT: Agent = Agent { launcher: Some(&LAUNCHER), ..Agent::reader("droid", "Droid", &transcripts::Reader) };

const LAUNCHER: Launcher = Launcher::opening("droid", "npm install --global @factory/cli", &[PROMPT]);
