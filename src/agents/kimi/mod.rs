//! Kimi Code. A session is a folder, with one JSON Lines log for each agent in it.

mod record;
#[cfg(test)]
mod tests;
mod transcripts;

use super::Agent;
use super::launching::Launcher;

pub static AGENT: Agent =
    Agent { launcher: Some(&LAUNCHER), ..Agent::reader("kimi", "Kimi Code", &transcripts::Reader) };

/// `--prompt` would run headless and approve every tool.
const LAUNCHER: Launcher = Launcher::opening("kimi", "npm install --global @moonshot-ai/kimi-code", &[]);
