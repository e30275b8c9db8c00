//! Where Codex keeps skills, hooks and MCP servers, and whether it trusts our hooks.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::agents::setup::{HOOK_SECONDS, Level, Obstacle, PLUGIN_ID, SettingsFile, Setup, Syntax};
use crate::settings::Environment;

/// Each event, its name in a record of trust, and its timeout. Changing an entry revokes its trust.
const EVENTS: [(&str, &str, u32); 6] = [
    ("SessionStart", "session_start", HOOK_SECONDS),
    ("UserPromptSubmit", "user_prompt_submit", HOOK_SECONDS),
    ("PostToolUse", "post_tool_use", HOOK_SECONDS),
    ("PreCompact", "pre_compact", HOOK_SECONDS),
    ("Stop", "stop", HOOK_SECONDS),
    // The most that it allows.
    ("SessionEnd", "session_end", 3),
];

const TRUST_HOOKS: &str = "Start `codex` and trust the hooks at \"Hooks need review\". Until then it skips them.";

const HOOKS_IN_BOTH: &str = "Codex warns at every start while hooks stand in both config.toml and hooks.json. \
    To stop that, move those of config.toml into hooks.json.";

/// Codex clears a server's environment. Without these, ours would miss the person's sessions, store and settings.
#[rustfmt::skip]
const SERVER_VARIABLES: &[&str] = &[
    "CLAUDE_CONFIG_DIR", "CLINE_DATA_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "GOOSE_PATH_ROOT",
    "HANDOFF_DIR", "HANDOFF_ZONE_HEADS_UP", "HANDOFF_ZONE_SMART", "KILO_DB", "KIMI_CODE_HOME", "KIRO_HOME",
    "OPENCODE_DB", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR", "QWEN_HOME", "QWEN_RUNTIME_DIR", "VIBE_HOME",
    "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME",
];

pub fn describe(env: &Environment, level: Level<'_>) -> Setup {
    let folder = super::config_folder(env);
    let hooks = SettingsFile::json(level.choose(folder.join("hooks.json"), ".codex/hooks.json"));
    let servers = toml(level.choose(folder.join("config.toml"), ".codex/config.toml"));

    let mut entries = Vec::from(EVENTS.map(|(event, _, timeout)| hooks.grouped_hook(event, timeout)));
    entries.push(servers.mcp_server("mcp_servers", json!({ "env_vars": SERVER_VARIABLES })));
    let mut by_hand = vec![TRUST_HOOKS];
    if level != Level::User {
        by_hand.insert(0, "Trust this folder in Codex, which reads its settings only then.");
    }
    // Beside the events, that table holds the records of trust.
    if servers.current()["hooks"].as_object().is_some_and(|table| table.values().any(Value::is_array)) {
        by_hand.push(HOOKS_IN_BOTH);
    }
    let config = toml(folder.join("config.toml")).current();
    let has_our_plugin = level == Level::User && config["plugins"][PLUGIN_ID]["enabled"] == true;
    let is_skipped = if has_our_plugin { !trusts_plugin(&config) } else { has_untrusted(&hooks, &config) };
    let obstacles = is_skipped.then(|| Obstacle {
        problem: "Codex skips the hooks until you trust them".into(),
        fix: "start `codex` and trust them at \"Hooks need review\", or under /hooks".into(),
    });
    Setup {
        skills: level.shared_skills(&env.home),
        client_folder: folder,
        entries,
        plugins: Vec::new(),
        has_our_plugin,
        by_hand,
        obstacles: obstacles.into_iter().chain(servers.hooks_off("/features/hooks", false)).collect(),
    }
}

fn toml(path: PathBuf) -> SettingsFile {
    SettingsFile { path, syntax: Syntax::Toml, blank: "" }
}

fn trusts_plugin(config: &Value) -> bool {
    let mut records = config["hooks"]["state"].as_object().into_iter().flatten();
    records.any(|(place, state)| place.starts_with(PLUGIN_ID) && state["trusted_hash"].is_string())
}

/// Trust is recorded by a hook's file, event and position.
fn has_untrusted(hooks: &SettingsFile, config: &Value) -> bool {
    let listed = |value: &Value| value.as_array().cloned().unwrap_or_default().into_iter().enumerate();
    let installed = hooks.current();
    let file = crate::files::paths::real(&hooks.path);
    let is_trusted = |place: &str| {
        [&hooks.path, &file].iter().any(|path| {
            let state = &config["hooks"]["state"][format!("{}:{place}", path.display())];
            state["trusted_hash"].is_string() && state["enabled"] != false
        })
    };
    let is_skipped = |&(event, name, _): &(&str, &str, u32)| {
        listed(&installed["hooks"][event]).any(|(group_index, group)| {
            listed(&group["hooks"]).any(|(index, hook)| {
                hook["command"].as_str().is_some_and(|line| line.contains("handoff") && line.ends_with(" hook codex"))
                    && !is_trusted(&format!("{name}:{group_index}:{index}"))
            })
        })
    };
    EVENTS.iter().any(is_skipped)
}
