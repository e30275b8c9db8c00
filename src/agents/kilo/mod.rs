//! Kilo, a fork of OpenCode 1. It keeps that client's database, plugins and settings, under its own name.

#[cfg(test)]
mod tests;

use super::Agent;
use super::launching::Launcher;
use super::opencode::{hooks, launch, setup, transcripts};

pub static AGENT: Agent = Agent {
    folder_variable: Some("XDG_DATA_HOME"),
    caller: |env| READER.caller(env),
    launcher: Some(&Launcher {
        program: "kilo",
        installation: "npm install --global @kilocode/cli",
        permission_arguments: Some("--auto"),
        session_variables: &["KILO", "KILO_PID", "KILO_RUN_ID", "KILO_PROCESS_ROLE", "KILO_SESSION_ID"],
        ..launch::LAUNCHER
    }),
    hooking: Some(&hooks::HOOKING),
    setup: Some(|env, level| setup::describe("kilo", env, level)),
    ..Agent::reader("kilo", "Kilo", &READER)
};

static READER: transcripts::Reader = transcripts::Reader { agent: &AGENT, forks: &[] };
