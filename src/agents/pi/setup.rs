//! pi has neither hooks nor an MCP client, so it gets the skills alone.

use crate::agents::setup::{Level, Setup};
use crate::settings::Environment;

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    Setup { client_folder: super::config_folder(env), skills: level.shared_skills(&env.home), ..Setup::default() }
}
