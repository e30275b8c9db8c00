//! Where Qwen Code keeps skills, hooks and MCP servers.

use serde_json::json;

use crate::agents::setup::{Entry, HOOK_SECONDS, Level, SettingsFile, Setup};
use crate::settings::Environment;

/// The prompt's hook also follows each batch of tools.
const EVENTS: [&str; 6] = ["SessionStart", "UserPromptSubmit", "PreCompact", "Stop", "StopFailure", "SessionEnd"];

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let folder = super::config_folder(env);
    let settings = SettingsFile::json(level.choose(folder.clone(), ".qwen").join("settings.json"));
    // Every release takes a timeout this large for milliseconds.
    let hook = |event| settings.grouped_hook(event, HOOK_SECONDS * 1000);
    // It hands `cmd` each quote with a backslash before it.
    let field_for_quotes = cfg!(windows).then_some(("shell", "powershell"));
    let mut entries = Vec::from(EVENTS.map(|event| Entry { field_for_quotes, ..hook(event) }));
    entries.push(settings.mcp_server("mcpServers", json!({})));
    Setup {
        client_folder: folder,
        skills: level.shared_skills(&env.home),
        entries,
        obstacles: Vec::from_iter(settings.hooks_off("/disableAllHooks", true)),
        ..Setup::default()
    }
}
