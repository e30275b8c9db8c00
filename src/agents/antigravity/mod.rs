//! Antigravity, the editor and the `agy` CLI. We read the log that it keeps beside its own protobuf store.

mod record;
#[cfg(test)]
mod tests;
mod transcripts;
mod workspace;

use super::Agent;

pub static AGENT: Agent = Agent::reader("antigravity", "Antigravity", &transcripts::Reader);
