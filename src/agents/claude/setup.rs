//! Where Claude Code keeps skills, hooks, its status line and MCP servers.

use serde_json::json;

use crate::agents::setup::{HOOK_SECONDS, Level, PLUGIN_ID, SettingsFile, Setup};
use crate::settings::{Environment, Project};

/// `PostToolBatch` comes once for all the calls of a reply, whether they failed or not.
const EVENTS: [&str; 7] =
    ["SessionStart", "UserPromptSubmit", "PostToolBatch", "PreCompact", "Stop", "StopFailure", "SessionEnd"];

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let folder = super::config_folder(env);
    // The hooks in a project's `settings.json` do not run when the client starts in a subfolder.
    let settings = SettingsFile::json(level.choose(folder.join("settings.json"), ".claude/settings.local.json"));
    let user_servers = env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| env.home.clone()).join(".claude.json");
    let servers = SettingsFile::json(level.choose(user_servers, ".mcp.json"));

    let mut entries = Vec::from(EVENTS.map(|event| settings.grouped_hook(event, HOOK_SECONDS)));
    let mut by_hand = Vec::new();
    match level {
        // In a project it would hide the person's own.
        Level::User => entries.push(settings.status_line()),
        Level::Project(_) => by_hand.push("Approve the project's `handoff` server when Claude Code asks."),
    }
    entries.push(servers.mcp_server("mcpServers", json!({ "type": "stdio" })));
    // Of these, the first that has the setting decides.
    let project = Project::around(&env.cwd).root.join(".claude");
    let layers = [project.join("settings.local.json"), project.join("settings.json"), folder.join("settings.json")];
    let deciding =
        layers.map(SettingsFile::json).into_iter().find(|file| file.current()["disableAllHooks"].is_boolean());
    let obstacles = Vec::from_iter(deciding.and_then(|file| file.hooks_off("/disableAllHooks", true)));
    Setup {
        skills: level.choose(folder.join("skills"), ".claude/skills"),
        client_folder: folder,
        entries,
        plugins: Vec::new(),
        has_our_plugin: level == Level::User && settings.current()["enabledPlugins"][PLUGIN_ID] == true,
        by_hand,
        obstacles,
    }
}
