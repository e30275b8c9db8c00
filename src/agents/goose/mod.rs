//! Goose. Its sessions are rows in one SQLite database.

mod record;
#[cfg(test)]
mod tests;
mod transcripts;

use super::launching::{Launcher, PROMPT};
use super::{Agent, Caller};

pub static AGENT: Agent = Agent {
    caller: |env| Caller::told_by(env, &[SESSION_VARIABLE], &[]),
    launcher: Some(&LAUNCHER),
    ..Agent::reader("goose", "Goose", &transcripts::Reader)
};

const LAUNCHER: Launcher = Launcher {
    session_variables: &[SESSION_VARIABLE],
    ..Launcher::opening(
        "goose",
        "https://block.github.io/goose says how to install it",
        &["run", "--interactive", "--text", PROMPT],
    )
};

const SESSION_VARIABLE: &str = "AGENT_SESSION_ID";
