//! Where Cline keeps skills, hooks and MCP servers.

use serde_json::json;

use super::hooks::EVENTS;
use crate::agents::setup::{Level, Plugin, SettingsFile, Setup};
use crate::settings::Environment;

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let hooks = level.choose(super::config_folder(env), ".cline").join("hooks");
    let hook = |event| Plugin {
        path: hooks.join(format!("{event}.mjs")),
        source: include_str!("hook.mjs").replacen("PostToolUse", event, 1),
    };
    let servers = env.path("CLINE_MCP_SETTINGS_PATH");
    let servers = servers.unwrap_or_else(|| super::data_folder(env).join("settings/cline_mcp_settings.json"));
    let server = SettingsFile::json(servers).mcp_server("mcpServers", json!({}));
    Setup {
        client_folder: super::config_folder(env),
        skills: level.shared_skills(&env.home),
        // It has no MCP settings for a project.
        entries: if level == Level::User { vec![server] } else { Vec::new() },
        plugins: EVENTS.map(hook).into(),
        ..Setup::default()
    }
}
