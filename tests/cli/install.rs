//! `install` and `uninstall`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sealed::{Done, Sealed};

const AGENTS: [&str; 6] = ["claude", "codex", "copilot", "gemini", "opencode", "pi"];

const COMMENTED: &str = r#"// My settings.
{
    "model": "opus", // the big one
    "hooks": {
        /* Mine. */
        "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }],
        "PreCompact": [ ],
    },
    "statusLine": { "type": "command", "command": "my-status" }
}
"#;

/// With `handoff` alone on the path.
pub fn machine() -> Sealed {
    let mut sealed = Sealed::with_git();
    // A client that this machine has must not count as found.
    sealed.set("PATH", sealed.home.join("bin"));
    symlink(env!("CARGO_BIN_EXE_handoff"), sealed.home.join("bin/handoff")).unwrap();
    sealed
}

/// Every file's bytes, link's target and folder in the home.
fn tree(sealed: &Sealed) -> BTreeMap<PathBuf, String> {
    let entries = ignore::WalkBuilder::new(&sealed.home).standard_filters(false).build().map(Result::unwrap);
    let describe = |path: &Path| match fs::read_link(path) {
        Ok(target) => format!("link to {}", target.display()),
        Err(_) => fs::read(path).map_or("folder".into(), |bytes| bytes.escape_ascii().to_string()),
    };
    let paths = entries.map(ignore::DirEntry::into_path).filter(|path| !path.starts_with(sealed.project.join(".git")));
    paths.map(|path| (path.strip_prefix(&sealed.home).unwrap().into(), describe(&path))).collect()
}

fn install_all(sealed: &Sealed, flags: &[&str]) -> Done {
    sealed.run(&[&["install"], flags, &AGENTS].concat())
}

fn settings(sealed: &Sealed, path: &str) -> Value {
    jsonc_parser::parse_to_serde_value(&sealed.read(sealed.home.join(path)), &Default::default()).unwrap()
}

#[test]
fn uninstalling_leaves_no_trace_and_installing_twice_changes_nothing() {
    for flags in [&[][..], &["--project"]] {
        let sealed = machine();
        let before = tree(&sealed);
        install_all(&sealed, flags).ok();
        let installed = tree(&sealed);
        assert!(install_all(&sealed, flags).ok().ends_with("Nothing changed.\n"));
        assert_eq!(tree(&sealed), installed);
        sealed.run(&[&["uninstall"], flags].concat()).ok();
        assert_eq!(tree(&sealed), before);
    }
}

#[test]
fn it_reports_each_part_and_what_is_left_to_the_person() {
    let sealed = machine();
    sealed.write(sealed.home.join(".claude/settings.json"), COMMENTED);
    fs::create_dir(sealed.home.join(".codex")).unwrap();
    insta::assert_snapshot!(sealed.run(&["install"]).ok(), @r#"
    Claude Code
      added   skill        ~/.claude/skills/handoff/SKILL.md
      added   skill        ~/.claude/skills/handoff-pickup/SKILL.md
      added   hooks        ~/.claude/settings.json
      kept    status line  ~/.claude/settings.json (you have your own)
      added   MCP server   ~/.claude.json

    Codex
      added   skill        ~/.agents/skills/handoff/SKILL.md
      added   skill        ~/.agents/skills/handoff-pickup/SKILL.md
      added   hooks        ~/.codex/hooks.json
      added   MCP server   ~/.codex/config.toml
      to do   Start `codex` and trust the hooks at "Hooks need review". Until then it skips them.

    In an agent's next session, say "hand this off". `handoff doctor` checks the setup.
    "#);
    let claude = settings(&sealed, ".claude/settings.json");
    assert_eq!(claude["statusLine"]["command"], "my-status");
    assert_eq!(claude["hooks"]["Stop"][0]["hooks"][0]["command"], "say done");
    let ours = format!("{}/bin/handoff hook claude", sealed.home.display());
    assert_eq!(claude["hooks"]["Stop"][1]["hooks"][0]["command"], ours);
}

#[test]
fn settings_come_back_byte_for_byte_however_they_were_saved() {
    let utf16 = |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let savings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.trim_end().into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{FEFF}{text}").into(),
        utf16,
    ];
    let contents = [
        (COMMENTED, "# Mine.\nmodel = 'o'\n\n[mcp_servers.mine]\ncommand = 'x' # why\n"),
        ("{\"hooks\":{},\"mcpServers\":{\"mine\":{\"command\":\"x\"}}}\n", "[mcp_servers]\n"),
        ("{}\n", "\n"),
        ("{\n}\n", "# Nothing yet.\n"),
        ("// Nothing yet.\n", "a = 1\n\n\n"),
        ("", ""),
    ];
    for ((json, toml), save) in contents.iter().flat_map(|content| savings.map(|save| (content, save))) {
        let sealed = machine();
        for path in [".claude/settings.json", ".gemini/settings.json", ".config/opencode/opencode.jsonc"] {
            sealed.write(sealed.home.join(path), save(json));
        }
        sealed.write(sealed.home.join(".codex/config.toml"), save(toml));
        let before = tree(&sealed);
        sealed.run(&["install"]).ok();
        let installed = tree(&sealed);
        for (path, old) in before.iter().filter(|(path, _)| path.extension().is_some()) {
            let new = &installed[path];
            assert_ne!(new, old, "{path:?}");
            if old.contains(r"\r\n") {
                assert_eq!(new.matches(r"\n").count(), new.matches(r"\r\n").count(), "{new}");
            }
        }
        sealed.run(&["uninstall"]).ok();
        assert_eq!(tree(&sealed), before);
    }
}

#[test]
fn what_the_person_changed_meanwhile_stays() {
    let sealed = machine();
    sealed.run(&["install", "claude", "codex"]).ok();
    let mut claude = settings(&sealed, ".claude/settings.json");
    let mine = json!({ "type": "command", "command": "say done" });
    claude["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(mine.clone());
    claude["hooks"]["PreCompact"][0]["matcher"] = "auto".into();
    claude["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = 99.into();
    claude["model"] = "opus".into();
    sealed.write(sealed.home.join(".claude/settings.json"), format!("{claude:#}"));
    let (config, skill) = (sealed.home.join(".codex/config.toml"), sealed.home.join(".claude/skills/handoff/SKILL.md"));
    sealed.write(&config, sealed.read(&config) + "startup_timeout_sec = 5\n\n[tui]\ntheme = 'dark'\n");
    sealed.write(&skill, sealed.read(&skill).replace("# Hand off", "# My way"));

    assert!(sealed.run(&["install", "claude", "codex"]).ok().ends_with("Nothing changed.\n"));
    assert!(sealed.run(&["uninstall"]).ok().contains("SKILL.md (you have edited it)"));
    let left = json!({ "hooks": { "Stop": [{ "hooks": [mine] }] }, "model": "opus" });
    assert_eq!(settings(&sealed, ".claude/settings.json"), left);
    assert_eq!(sealed.read(&config), "[tui]\ntheme = 'dark'\n");
    assert!(sealed.read(&skill).contains("# My way"));
    assert!(!sealed.home.join(".claude/skills/handoff-pickup").exists());
}

#[test]
fn the_persons_skill_and_server_of_the_same_name_stay() {
    let sealed = machine();
    sealed.write(sealed.home.join(".claude/skills/handoff/SKILL.md"), "My own handoff skill.\n");
    sealed
        .write(sealed.home.join(".claude.json"), r#"{"mcpServers": {"handoff": {"command": "npx", "args": ["mcp"]}}}"#);
    let before = tree(&sealed);
    assert_eq!(sealed.run(&["install"]).ok().matches("(you have your own)").count(), 2);
    sealed.run(&["uninstall"]).ok();
    assert_eq!(tree(&sealed), before);
}

#[test]
fn entries_that_the_person_made_by_hand_stay() {
    let sealed = machine();
    let hook = json!([{"hooks": [{"type": "command", "command": "\"$HOME/bin/handoff\" hook claude"}]}]);
    let line = json!({"type": "command", "command": "handoff status --statusline", "padding": 2});
    sealed.write(
        sealed.home.join(".claude/settings.json"),
        json!({"hooks": {"Stop": hook}, "statusLine": line}).to_string(),
    );
    let server = json!({"command": "handoff", "args": ["mcp"], "env": {"HANDOFF_DIR": "/x"}});
    sealed.write(sealed.home.join(".claude.json"), json!({"mcpServers": {"handoff": server}}).to_string());
    let before = tree(&sealed);
    for agent in ["claude", "codex"] {
        sealed.run(&["install", agent]).ok();
        assert!(sealed.run(&["install", agent]).ok().ends_with("Nothing changed.\n"));
        assert_eq!(settings(&sealed, ".claude/settings.json")["hooks"]["Stop"], hook);
        assert!(sealed.run(&["uninstall"]).ok().contains("~/.claude.json (`install` did not add it)"));
        assert_eq!(tree(&sealed), before);
    }
}

#[test]
fn shared_skills_stay_until_their_last_agent_goes() {
    let sealed = machine();
    fs::create_dir_all(sealed.home.join(".agents/skills")).unwrap();
    fs::create_dir(sealed.home.join(".claude")).unwrap();
    symlink("../.agents/skills", sealed.home.join(".claude/skills")).unwrap();
    let before = tree(&sealed);
    sealed.run(&["install", "claude", "codex", "pi"]).ok();
    assert!(sealed.run(&["uninstall", "codex"]).ok().contains("(Claude Code uses it too)"));
    assert!(sealed.run(&["uninstall", "claude"]).ok().contains("(pi uses it too)"));
    assert!(sealed.home.join(".agents/skills/handoff/SKILL.md").exists());
    assert!(sealed.run(&["uninstall"]).ok().starts_with("pi\n  removed skill"));
    assert_eq!(tree(&sealed), before);
}

#[test]
fn a_linked_file_stays_linked_and_private() {
    let sealed = machine();
    let real = sealed.write(sealed.home.join("dot files/claude.json"), COMMENTED);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(sealed.home.join(".claude")).unwrap();
    symlink(&real, sealed.home.join(".claude/settings.json")).unwrap();
    let before = tree(&sealed);
    sealed.run(&["install"]).ok();
    assert!(sealed.read(&real).contains("hook claude"));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
    sealed.run(&["uninstall"]).ok();
    assert_eq!(tree(&sealed), before);
}

#[test]
fn a_file_that_cannot_be_edited_is_left_alone_and_the_rest_is_done() {
    let cases: [(&str, &[u8], u32, &str); 7] = [
        (".claude/settings.json", b"{\"a\": 1 \"b\": 2}", 0o644, "does not parse"),
        (".claude/settings.json", b"{\"hooks\": []}", 0o644, "unexpected form at `hooks.SessionStart`"),
        (".claude/settings.json", b"{\"a\": \"\xE9\"}", 0o644, "is not valid Unicode"),
        (".claude/settings.json", b"{}", 0o444, "is read-only"),
        (".claude.json", b"[]", 0o644, "unexpected form"),
        (".codex/config.toml", b"a = 1\nb = \n", 0o644, "on line 2"),
        (".codex/config.toml", b"mcp_servers = { mine = { command = 'x' } }\n", 0o644, "[mcp_servers.NAME]"),
    ];
    for (path, content, mode, reason) in cases {
        let sealed = machine();
        let path = sealed.write(sealed.home.join(path), content);
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        let refusal = sealed.run(&["install", "claude", "codex"]).refusal();
        assert!(refusal.contains(reason) && refusal.contains(path.to_str().unwrap()), "{refusal}");
        assert!(sealed.home.join(".codex/hooks.json").exists());
        sealed.run(&["uninstall"]).ok();
        assert_eq!(fs::read(&path).unwrap(), content);
    }
}

#[test]
fn a_moved_program_is_followed_even_to_a_path_with_spaces() {
    let mut sealed = machine();
    let before = tree(&sealed);
    install_all(&sealed, &[]).ok();
    let (old, new) = (sealed.home.join("bin"), sealed.home.join("it's my bin"));
    fs::rename(&old, &new).unwrap();
    sealed.set("PATH", &new);
    assert_eq!(install_all(&sealed, &[]).ok().matches("updated").count(), 14);

    let program = new.join("handoff").display().to_string();
    let gemini = settings(&sealed, ".gemini/settings.json");
    assert_eq!(gemini["hooks"]["AfterTool"].as_array().unwrap().len(), 1);
    let line = gemini["hooks"]["AfterTool"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(shlex::split(line).unwrap(), [&program, "hook", "gemini"]);
    assert_eq!(
        settings(&sealed, ".config/opencode/opencode.json")["mcp"]["handoff"]["command"],
        json!([program, "mcp"])
    );
    let codex: Value = toml::from_str(&sealed.read(sealed.home.join(".codex/config.toml"))).unwrap();
    assert_eq!(codex["mcp_servers"]["handoff"]["command"], program);

    sealed.run(&["uninstall"]).ok();
    fs::rename(&new, &old).unwrap();
    assert_eq!(tree(&sealed), before);
}

#[test]
fn a_dry_run_shows_a_redacted_diff_and_changes_nothing() {
    let sealed = machine();
    let key = format!("sk-ant-api03-{}", "aB3dE6gH9j".repeat(9));
    sealed.write(sealed.home.join(".gemini/settings.json"), format!("{{\n  \"apiKey\": \"{key}\"\n}}\n"));
    let before = tree(&sealed);
    let shown = sealed.run(&["install", "gemini", "pi", "--dry-run"]).ok();
    assert!(shown.contains("\n+  \"mcpServers\": {\n") && shown.contains("apiKey") && !shown.contains(&key), "{shown}");
    assert_eq!(shown.matches("+name: handoff-pickup").count(), 1);
    assert_eq!(tree(&sealed), before);

    sealed.run(&["install"]).ok();
    let installed = tree(&sealed);
    let report = sealed.run(&["uninstall", "--dry-run", "--json"]).json();
    assert!(report["diff"].as_str().unwrap().contains("\n-  \"mcpServers\": {\n"));
    assert_eq!(tree(&sealed), installed);
}

#[test]
fn a_projects_files_name_no_path_and_a_colleague_can_remove_them() {
    let sealed = machine();
    install_all(&sealed, &["--project"]).ok();
    let home = sealed.home.to_str().unwrap();
    let mut outside = tree(&sealed);
    assert!(outside.extract_if(.., |path, _| path.starts_with("project")).all(|(_, text)| !text.contains(home)));
    assert!(!outside.contains_key(Path::new(".claude")));

    fs::remove_dir_all(sealed.home.join(".local")).unwrap();
    sealed.run(&["uninstall", "--project"]).ok();
    assert!(tree(&sealed).iter().all(|(path, kind)| !path.starts_with("project") || kind == "folder"));
}

#[test]
fn a_projects_link_cannot_lead_the_edit_out_of_it() {
    let sealed = machine();
    let outside = sealed.write(sealed.home.join("other.json"), "{}");
    symlink(&outside, sealed.project.join(".mcp.json")).unwrap();
    assert!(sealed.run(&["install", "claude", "--project"]).refusal().contains("leads out of the project"));
    assert_eq!(sealed.read(&outside), "{}");
}

#[test]
fn the_clients_variables_move_their_folders() {
    let mut sealed = machine();
    for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"] {
        sealed.set(name, sealed.home.join(name));
    }
    install_all(&sealed, &[]).ok();
    let expected = [
        "CLAUDE_CONFIG_DIR/.claude.json",
        "CLAUDE_CONFIG_DIR/skills/handoff/SKILL.md",
        "CODEX_HOME/hooks.json",
        "COPILOT_HOME/hooks/handoff.json",
        "GEMINI_CLI_HOME/.gemini/settings.json",
        "XDG_CONFIG_HOME/opencode/plugins/handoff.ts",
    ];
    assert_eq!(expected.iter().find(|path| !sealed.home.join(path).exists()), None);
}

#[test]
fn with_no_agent_in_sight_it_asks_for_a_name() {
    let sealed = machine();
    assert!(sealed.run(&["install"]).refusal().contains("found no agent"));
    assert!(sealed.run(&["install", "clippy"]).refusal().contains("no agent is called `clippy`"));
}
