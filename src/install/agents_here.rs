//! Which agents can be connected, and which of them are on this machine.

use super::program;
use crate::agents::setup::{Level, Setup};
use crate::agents::{self, Agent};
use crate::settings::Environment;

/// The agents that `install` can connect, each with its setup at `level`.
pub fn connectable(env: &Environment, level: Level<'_>) -> Vec<(&'static Agent, Setup)> {
    agents::ALL.iter().filter_map(|&agent| Some((agent, agent.setup?(env, level)))).collect()
}

/// Those of them that are in use here: their folder exists, or their program is on the path.
pub fn found(env: &Environment) -> Vec<&'static Agent> {
    let in_use =
        |(agent, setup): &(&Agent, Setup)| setup.client_folder.is_dir() || program::locate(env, agent.name).is_some();
    connectable(env, Level::User).into_iter().filter(in_use).map(|(agent, _)| agent).collect()
}
