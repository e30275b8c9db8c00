//! The JSON keys and MCP tools that later releases must keep. A snapshot may gain lines, and never loses one.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::compatibility::history;
use crate::mcp::Client;
use crate::sealed::Sealed;

const LOG: &str = "# Log\n## 2026-01-01\n[Gone](gone.md)\n## 2026-01-02\nSecond.\n## 2026-01-03\nThird.\n";

/// Paths such as `commands[].outcome`.
fn keys(value: &Value, path: &str) -> BTreeSet<String> {
    match value {
        Value::Object(members) if !members.is_empty() => {
            members.iter().flat_map(|(key, value)| keys(value, &format!("{path}.{key}"))).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().flat_map(|item| keys(item, &format!("{path}[]"))).collect()
        }
        Value::Array(_) => [format!("{path}[]")].into(),
        _ => [path.to_owned()].into(),
    }
}

#[test]
fn json_keys() {
    let mut sealed = Sealed::with_git();
    let [successor, fork] = history(&sealed);
    sealed.write("cart.py", "changed since");
    sealed.write("log.md", LOG);
    sealed.write("CLAUDE.md", "See [the log](log.md).\n");
    sealed.write("task.md", "## Goal\nRound once.\n## Next action\nRead `log.md`.\n## Verify\n- `true`\n");
    sealed.write("notes.md", "## Verified facts\n- It builds (passed: `make`)\n");
    sealed
        .install_program("claude", r#"echo '{"type":"result","subtype":"success","is_error":false,"result":"Done."}'"#);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_handoff"), sealed.home.join("bin/handoff")).unwrap();
    let calls = format!(
        "sessions; status --session 00000001; inspect --session 00000001; draft; list --all; show {successor}; store; \
         pickup {successor}; export {successor}; pickup task.md; recall {successor}:e1; recall cart --session 00000001; check notes.md; \
         write --notes notes.md; write --notes notes.md --into task.md --dry-run; fork cart --notes notes.md; \
         return --to {fork} --notes notes.md; verify {successor}; launch claude {successor} --print; \
         run claude task.md --folder ../run; pickup ../run; close {successor}; gc; \
         search cart; board; rules; forget 00000001; \
         docs outline log.md; docs outline .; docs read log.md#log; docs cost task.md; docs cost --session 00000001; \
         docs budget --agent claude; docs lint; docs move log.md#2026-01-03 new.md --dry-run; docs rotate log.md --keep 1; \
         install codex; doctor; uninstall codex"
    );
    let mut snapshot = String::new();
    for call in calls.split("; ") {
        if call.starts_with("install") {
            // A client that this machine has must not count as found.
            sealed.set("PATH", sealed.home.join("bin"));
        }
        let printed = sealed.run(&call.split(' ').chain(["--json"]).collect::<Vec<_>>()).json();
        let call = call.replace(&successor, "REF").replace(&fork, "REF");
        snapshot += &format!("handoff {call}\n");
        snapshot.extend(keys(&printed, "").iter().map(|key| format!("  {key}\n")));
    }
    let reference = include_str!("../../docs/commands.md");
    for command in reference.split("\n## ").filter(|command| command.contains("  --json")) {
        let name = command.lines().next().unwrap();
        assert!(snapshot.contains(name), "add a call of `{name}`");
    }
    insta::assert_snapshot!(snapshot);
}

#[test]
fn mcp_tools() {
    let sealed = Sealed::new();
    let listed = Client::initialized(&sealed).request("tools/list", json!({}));
    let mut snapshot = String::new();
    for tool in listed["tools"].as_array().unwrap() {
        snapshot += &format!("{} {}\n", tool["name"].as_str().unwrap(), tool["annotations"]);
        let schema = &tool["inputSchema"];
        for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
            let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            snapshot += &format!("  {name}: {}{}\n", argument["type"], if is_required { ", required" } else { "" });
        }
    }
    insta::assert_snapshot!(snapshot);
}
