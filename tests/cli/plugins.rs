//! The plugins' files are made from what `install` writes, and the two get along.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::install::machine;
use crate::sealed::{Done, Sealed};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// `settings`' hooks, through the launcher in the plugin's `folder`.
///
/// A manifest has one line for every system. A POSIX shell never gets past `exec`. PowerShell has no `exec`, which
/// the trap hides, and goes on to the program.
fn hooks(mut settings: Value, agent: &str, folder: &str) -> Value {
    let line = format!("exec sh \"{folder}/hook.sh\" {agent}; trap {{ continue }}; handoff hook {agent}");
    for groups in settings["hooks"].as_object_mut().unwrap().values_mut() {
        groups[0]["hooks"][0]["command"] = json!(line);
    }
    settings["hooks"].take()
}

/// By their paths in the repository. Gemini CLI wants its extension at the root; the other two share `plugin/`.
fn plugin_files() -> BTreeMap<String, String> {
    let sealed = machine();
    sealed.run(&["install", "--project", "claude", "codex", "gemini"]).ok();
    let read = |path| serde_json::from_str::<Value>(&sealed.read(path)).unwrap();
    let (name, description) = ("handoff", env!("CARGO_PKG_DESCRIPTION"));
    let manifest = |mut fields: Value| {
        (fields["name"], fields["description"]) = (json!(name), json!(description));
        fields["version"] = json!(env!("CARGO_PKG_VERSION"));
        fields
    };
    let author = json!({ "name": "The handoff contributors" });
    let (gemini, codex) = (read(".gemini/settings.json"), toml::from_str::<Value>(&sealed.read(".codex/config.toml")));
    let manifests = [
        (
            ".claude-plugin/marketplace.json",
            json!({
                "name": name, "owner": author, "description": description,
                "plugins": [{ "name": name, "source": "./plugin", "description": description }],
            }),
        ),
        (
            "plugin/.claude-plugin/plugin.json",
            manifest(json!({
                "author": author,
                "license": env!("CARGO_PKG_LICENSE"),
                "hooks": hooks(read(".claude/settings.local.json"), "claude", "${CLAUDE_PLUGIN_ROOT}"),
                "mcpServers": read(".mcp.json")["mcpServers"],
            })),
        ),
        (
            ".agents/plugins/marketplace.json",
            json!({ "name": name, "plugins": [{
                "name": name,
                "source": { "source": "local", "path": "./plugin" },
                "policy": { "installation": "AVAILABLE" },
            }] }),
        ),
        (
            "plugin/.codex-plugin/plugin.json",
            manifest(json!({
                "skills": "./skills/",
                "hooks": { "hooks": hooks(read(".codex/hooks.json"), "codex", "${PLUGIN_ROOT}") },
                "mcpServers": codex.unwrap()["mcp_servers"],
            })),
        ),
        ("gemini-extension.json", manifest(json!({ "mcpServers": gemini["mcpServers"] }))),
        ("hooks/hooks.json", json!({ "hooks": hooks(gemini, "gemini", "${extensionPath}/plugin") })),
    ];
    let mut files = BTreeMap::from(manifests.map(|(path, value)| (path.to_owned(), format!("{value:#}\n"))));
    for (path, stamped) in sealed.files_in(&sealed.project.join(".agents/skills")) {
        let (skill, _stamp) = stamped.rsplit_once("\n<!--").unwrap();
        files.extend(["skills", "plugin/skills"].map(|folder| (format!("{folder}/{path}"), skill.to_owned())));
    }
    files
}

#[test]
fn the_files_match_their_reference_which_is_install() {
    for (name, text) in plugin_files() {
        let path = Path::new(ROOT).join(&name);
        if std::env::var_os("UPDATE_REFERENCE").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, &text).unwrap();
        }
        assert!(fs::read_to_string(path).unwrap() == text, "{name}: run `UPDATE_REFERENCE=1 cargo test reference`");
    }
}

#[test]
fn a_missing_program_is_told_at_startup_alone() {
    let sealed = Sealed::new();
    let told = |payload: Value| {
        let mut launcher = sealed.program("sh");
        Done::of(launcher.args([&format!("{ROOT}/plugin/hook.sh"), "claude"]), payload.to_string().as_bytes())
    };
    let notice = told(json!({ "hook_event_name": "SessionStart", "source": "startup" })).json();
    assert!(notice["systemMessage"].as_str().unwrap().contains("cargo install"), "{notice}");
    assert_eq!(told(json!({ "hook_event_name": "SessionStart", "source": "clear" })).ok(), "");
    assert_eq!(told(json!({ "hook_event_name": "UserPromptSubmit", "prompt": r#""source":"startup""# })).ok(), "");
}

#[test]
fn install_takes_out_what_the_plugin_brings_and_puts_it_back_once_that_is_off() {
    let sealed = machine();
    let (settings, skill) = (sealed.home.join(".claude/settings.json"), sealed.home.join(".claude/skills/handoff"));
    let turn_plugin = |on: bool| {
        let mut now: Value = serde_json::from_str(&sealed.read(&settings)).unwrap();
        now["enabledPlugins"] = json!({ "handoff@handoff": on });
        sealed.write(&settings, now.to_string());
    };
    sealed.run(&["install", "claude"]).ok();
    turn_plugin(true);
    assert!(sealed.run(&["doctor"]).ok().contains("the plugin has it too"));

    sealed.run(&["install", "claude"]).ok();
    let left = sealed.read(&settings);
    assert!(left.contains("--statusline") && !left.contains("hook claude") && !skill.exists(), "{left}");
    assert!(!sealed.home.join(".claude.json").exists());
    assert!(!sealed.run(&["doctor"]).ok().contains("the plugin has it too"));

    turn_plugin(false);
    assert_eq!(sealed.run(&["doctor"]).code, 1);
    sealed.run(&["install", "claude"]).ok();
    assert!(sealed.read(&settings).contains("hook claude") && skill.exists());
}

#[test]
fn skills_that_another_agent_needs_stay_beside_the_plugin() {
    let sealed = machine();
    sealed.write(sealed.home.join(".gemini/extensions/handoff/gemini-extension.json"), "{}");
    assert!(sealed.run(&["doctor"]).ok().contains("the plugin is on"));
    sealed.run(&["install", "pi"]).ok();
    assert!(sealed.run(&["install", "gemini"]).ok().contains("pi uses it too"));
    assert!(sealed.home.join(".agents/skills/handoff/SKILL.md").exists());
    assert!(!sealed.home.join(".gemini/settings.json").exists());
}
