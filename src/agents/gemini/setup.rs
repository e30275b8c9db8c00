//! Where Gemini CLI keeps skills, hooks and MCP servers.

use serde_json::json;

use crate::agents::setup::{CommandForm, HOOK_SECONDS, Level, SettingsFile, Setup};
use crate::settings::Environment;

const EVENTS: [&str; 6] = ["SessionStart", "BeforeAgent", "AfterTool", "PreCompress", "AfterAgent", "SessionEnd"];

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let folder = super::config_folder(env);
    let settings = SettingsFile::json(level.choose(folder.join("settings.json"), ".gemini/settings.json"));

    let mut entries = Vec::from(EVENTS.map(|event| settings.grouped_hook(event, HOOK_SECONDS * 1000)));
    entries.push(settings.mcp_server("mcpServers", CommandForm::ProgramAndArgs, json!({})));
    let by_hand = match level {
        Level::User => vec![],
        Level::Project(_) => vec!["Trust this folder in Gemini CLI, and start it here rather than in a subfolder."],
    };
    Setup {
        // A variable can move its whole idea of the home.
        skills: level.shared_skills(folder.parent().unwrap_or(&env.home)),
        client_folder: folder,
        entries,
        plugins: Vec::new(),
        by_hand,
        obstacles: Vec::from_iter(settings.hooks_off("/hooksConfig/enabled", false)),
    }
}
