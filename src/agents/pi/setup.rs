//! Where pi keeps skills, extensions and MCP servers.

use serde_json::json;

use crate::agents::setup::{Level, Plugin, SettingsFile, Setup};
use crate::settings::Environment;

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let folder = level.choose(super::config_folder(env), ".pi");
    let servers = SettingsFile::json(folder.join("mcp.json"));
    Setup {
        client_folder: super::config_folder(env),
        skills: level.shared_skills(&env.home),
        // By default, a server's tools can be called only from a script.
        entries: vec![servers.mcp_server("mcpServers", json!({ "exposure": "direct" }))],
        plugins: vec![Plugin {
            path: folder.join("extensions/handoff.ts"),
            source: include_str!("extension.ts").into(),
        }],
        by_hand: match level {
            Level::User => Vec::new(),
            Level::Project(_) => vec!["Trust this folder in pi, which loads its extensions and skills only then."],
        },
        ..Setup::default()
    }
}
