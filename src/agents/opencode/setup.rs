//! Where OpenCode keeps skills, plugins and MCP servers.

use serde_json::json;

use crate::agents::setup::{CommandForm, Level, Plugin, SettingsFile, Setup};
use crate::settings::Environment;

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let folder = env.xdg("XDG_CONFIG_HOME", ".config").join("opencode");
    let plain = level.choose(folder.join("opencode.json"), "opencode.json");
    let with_comments = plain.with_extension("jsonc");
    let settings = SettingsFile::json(if with_comments.exists() && !plain.exists() { with_comments } else { plain });
    let plugins = level.choose(folder.join("plugins"), ".opencode/plugins");
    Setup {
        skills: level.shared_skills(&env.home),
        client_folder: folder,
        entries: vec![settings.mcp_server("mcp", CommandForm::Words, json!({ "type": "local" }))],
        plugin: Some(Plugin { path: plugins.join("handoff.ts"), source: include_str!("plugin.ts") }),
        ..Setup::default()
    }
}
