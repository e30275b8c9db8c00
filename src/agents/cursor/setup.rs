//! Where Cursor keeps skills, hooks and MCP servers.

use serde_json::json;

use crate::agents::setup::{CommandForm, Entry, Feature, HOOK_SECONDS, Level, SettingsFile, Setup, Slot};
use crate::settings::Environment;

/// Nothing can be delivered at a prompt or at the end of a turn.
const EVENTS: [&str; 4] = ["sessionStart", "postToolUse", "preCompact", "sessionEnd"];

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let file = |name: &str| SettingsFile::json(level.choose(env.home.join(name), name));
    let hooks = SettingsFile { blank: "{\n  \"version\": 1\n}\n", ..file(".cursor/hooks.json") };
    let mut entries = Vec::from(EVENTS.map(|event| Entry {
        feature: Feature::Hooks,
        file: hooks.clone(),
        keys: vec!["hooks", event],
        slot: Slot::List,
        command: CommandForm::ShellLine("command"),
        fields: json!({ "timeout": HOOK_SECONDS }),
    }));
    entries.push(file(".cursor/mcp.json").mcp_server("mcpServers", CommandForm::ProgramAndArgs, json!({})));
    Setup {
        client_folder: env.home.join(".cursor"),
        skills: level.shared_skills(&env.home),
        entries,
        ..Setup::default()
    }
}
