//! Where Copilot CLI keeps skills, hooks, its status line and MCP servers.

use serde_json::json;

use crate::agents::setup::{HOOK_SECONDS, Level, SettingsFile, Setup};
use crate::settings::Environment;

/// Capitalised, so that payloads name their event. Nothing can be delivered at the end of a turn.
const EVENTS: [&str; 5] = ["SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact", "SessionEnd"];

const SHELLS: &[&str] = if cfg!(windows) { &["powershell", "bash"] } else { &["bash", "powershell"] };

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let folder = super::config_folder(env);
    let hooks =
        SettingsFile::versioned_json(level.choose(folder.join("hooks/handoff.json"), ".github/hooks/handoff.json"));
    let settings = SettingsFile::json(folder.join("settings.json"));
    let servers = SettingsFile::json(level.choose(folder.join("mcp-config.json"), ".github/mcp.json"));

    let mut entries = Vec::from(
        EVENTS.map(|event| hooks.listed_hook(event, SHELLS, json!({ "type": "command", "timeoutSec": HOOK_SECONDS }))),
    );
    let mut by_hand = Vec::new();
    match level {
        Level::User => entries.push(settings.status_line()),
        Level::Project(_) => by_hand.push("Trust this folder in Copilot CLI, which runs its hooks only then."),
    }
    let server = json!({ "type": "local", "tools": ["*"] });
    entries.push(servers.mcp_server("mcpServers", server));
    Setup {
        skills: match level {
            Level::User if !super::reads_shared_skills(env) => folder.join("skills"),
            _ => level.shared_skills(&env.home),
        },
        client_folder: folder,
        entries,
        plugins: Vec::new(),
        has_our_plugin: false,
        by_hand,
        obstacles: Vec::from_iter(settings.hooks_off("/disableAllHooks", true)),
    }
}
