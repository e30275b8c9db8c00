//! Where VS Code keeps skills, hooks and MCP servers.

use serde_json::json;

use crate::agents::setup::{HOOK_SECONDS, Level, SettingsFile, Setup};
use crate::settings::Environment;

const EVENTS: [&str; 5] = ["SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact", "Stop"];

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let [usual, others @ ..] = super::user_folders(env);
    let folder = others.into_iter().find(|other| !usual.is_dir() && other.is_dir()).unwrap_or(usual);
    let hooks = level.choose(env.home.join(".copilot/hooks/handoff-vscode.json"), ".github/hooks/handoff-vscode.json");
    // Copilot CLI reads the file too, and wants a version in it.
    let hooks = SettingsFile::versioned_json(hooks);
    let servers = SettingsFile::json(level.choose(folder.join("mcp.json"), ".vscode/mcp.json"));

    let mut entries =
        Vec::from(EVENTS.map(|event| {
            hooks.listed_hook(event, &["command"], json!({ "type": "command", "timeout": HOOK_SECONDS }))
        }));
    let server = json!({ "type": "stdio", "cwd": "${workspaceFolder}" });
    entries.push(servers.mcp_server("servers", server));
    Setup { client_folder: folder, skills: level.shared_skills(&env.home), entries, ..Setup::default() }
}
