//! Copilot Chat in VS Code. A session is one JSON object, kept as a log of changes to it (`state`).

mod hooks;
mod request;
mod response;
mod setup;
mod state;
#[cfg(test)]
mod tests;
mod transcripts;

use std::path::PathBuf;

use super::Agent;
use super::reading::editor;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    hooking: Some(&hooks::HOOKING),
    setup: Some(setup::describe),
    ..Agent::reader("vscode", "VS Code", &transcripts::Reader)
};

/// The folder of each build of the editor, the usual one first.
fn user_folders(env: &Environment) -> [PathBuf; 3] {
    ["Code", "Code - Insiders", "VSCodium"].map(|product| editor::user_folder(env, product))
}
