//! Where OpenCode keeps skills, plugins and MCP servers.

use serde_json::json;

use crate::agents::setup::{CommandForm, Entry, Level, Plugin, SettingsFile, Setup};
use crate::settings::Environment;

/// `name` is OpenCode's, or that of a fork which has renamed its files.
pub fn describe(name: &str, env: &Environment, level: Level<'_>) -> Setup {
    let (folder, file) = (env.xdg("XDG_CONFIG_HOME", ".config").join(name), format!("{name}.json"));
    let plain = level.choose(folder.join(&file), &file);
    let with_comments = plain.with_extension("jsonc");
    let settings = SettingsFile::json(if with_comments.exists() && !plain.exists() { with_comments } else { plain });
    let path = level.choose(folder.clone(), &format!(".{name}")).join("plugins/handoff.ts");
    let source = include_str!("plugin.ts").replacen("\"opencode\"", &format!("\"{name}\""), 1);
    Setup {
        skills: level.shared_skills(&env.home),
        client_folder: folder,
        entries: vec![Entry { command: CommandForm::Words, ..settings.mcp_server("mcp", json!({ "type": "local" })) }],
        plugins: vec![Plugin { path, source }],
        ..Setup::default()
    }
}
