//! Where Gemini CLI keeps skills, hooks and MCP servers.

use std::path::Path;

use serde_json::json;

use crate::agents::setup::{HOOK_SECONDS, Level, SettingsFile, Setup};
use crate::settings::Environment;

const EVENTS: [&str; 6] = ["SessionStart", "BeforeAgent", "AfterTool", "PreCompress", "AfterAgent", "SessionEnd"];

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let folder = super::config_folder(env);
    let settings = SettingsFile::json(level.choose(folder.join("settings.json"), ".gemini/settings.json"));

    let mut entries = Vec::from(EVENTS.map(|event| settings.grouped_hook(event, HOOK_SECONDS * 1000)));
    entries.push(settings.mcp_server("mcpServers", json!({})));
    let by_hand = match level {
        Level::User => vec![],
        Level::Project(_) => vec!["Trust this folder in Gemini CLI, and start it here rather than in a subfolder."],
    };
    Setup {
        // A variable can move its whole idea of the home.
        skills: level.shared_skills(folder.parent().unwrap_or(&env.home)),
        has_our_plugin: level == Level::User && has_our_extension(&folder.join("extensions")),
        client_folder: folder,
        entries,
        plugins: Vec::new(),
        by_hand,
        obstacles: Vec::from_iter(settings.hooks_off("/hooksConfig/enabled", false)),
    }
}

/// It is on unless a rule that starts with `!` turns it off for some folders.
fn has_our_extension(extensions: &Path) -> bool {
    let rules = SettingsFile::json(extensions.join("extension-enablement.json")).current();
    let mut rules = rules["handoff"]["overrides"].as_array().into_iter().flatten().filter_map(|rule| rule.as_str());
    extensions.join("handoff").is_dir() && !rules.any(|rule| rule.starts_with('!'))
}
