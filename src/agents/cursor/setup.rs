//! Where Cursor keeps skills, hooks and MCP servers.

use serde_json::json;

use crate::agents::setup::{HOOK_SECONDS, Level, SettingsFile, Setup};
use crate::settings::Environment;

/// Nothing can be delivered at a prompt or at the end of a turn.
const EVENTS: [&str; 4] = ["sessionStart", "postToolUse", "preCompact", "sessionEnd"];

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let path = |name: &str| level.choose(env.home.join(name), name);
    let hooks = SettingsFile::versioned_json(path(".cursor/hooks.json"));
    let mut entries =
        Vec::from(EVENTS.map(|event| hooks.listed_hook(event, &["command"], json!({ "timeout": HOOK_SECONDS }))));
    entries.push(SettingsFile::json(path(".cursor/mcp.json")).mcp_server("mcpServers", json!({})));
    Setup {
        client_folder: env.home.join(".cursor"),
        skills: level.shared_skills(&env.home),
        entries,
        ..Setup::default()
    }
}
