//! Inside Cursor and VS Code, which run other clients' hooks beside their own, and the agents that can only be opened.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::scripted::Script;
use crate::sealed::Sealed;

fn user_folder(sealed: &Sealed, product: &str) -> PathBuf {
    let base = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    sealed.home.join(base).join(product).join("User")
}

/// A chat in the project's window, whose last request has this size. Gives the window's storage.
fn vscode_chat(sealed: &Sealed, version: u32, tokens: u64) -> PathBuf {
    let window = user_folder(sealed, "Code").join("workspaceStorage/hash");
    sealed.write(
        window.join("workspace.json"),
        json!({"folder": format!("file://{}", sealed.project.display())}).to_string(),
    );
    let request = json!({"message": {"text": "Port the shop. Never push."}, "response": [{"value": "On it."}], "promptTokens": tokens});
    let whole = json!({"kind": 0, "v": {"version": version, "creationDate": 1, "requests": [request]}});
    sealed.write(window.join("chatSessions/chat-1.jsonl"), format!("{whole}\n"));
    window
}

fn cursor_transcript(sealed: &Sealed) {
    let project = sealed.project.to_str().unwrap()[1..].replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let line = |role: &str, block: Value| format!("{}\n", json!({"role": role, "message": {"content": [block]}}));
    let lines = [
        line("user", json!({"type": "text", "text": "<user_query>\nPort the shop. Never push.\n</user_query>"})),
        line(
            "assistant",
            json!({"type": "tool_use", "name": "Write", "input": {"path": sealed.project.join("cart.py")}}),
        ),
        line("assistant", json!({"type": "tool_use", "name": "Shell", "input": {"command": "pytest"}})),
        line("assistant", json!({"type": "text", "text": "All tests pass."})),
    ];
    sealed.write(
        sealed.home.join(format!(".cursor/projects/{project}/agent-transcripts/talk-1/talk-1.jsonl")),
        lines.concat(),
    );
}

/// What the hooks in the settings of `agents` print for one `payload`, without those that are silent.
fn answers(sealed: &Sealed, agents: &[&str], payload: &Value) -> Vec<Value> {
    let run = |agent: &&str| {
        let mut command = sealed.command(&["hook", agent]);
        crate::sealed::Done::of(command.current_dir(&sealed.home), payload.to_string().as_bytes()).ok()
    };
    let printed: Vec<_> = agents.iter().map(run).filter(|text| !text.is_empty()).collect();
    assert!(!sealed.home.join(".local/state/handoff/hook-faults.log").exists());
    printed.iter().map(|text| serde_json::from_str(text).unwrap()).collect()
}

fn leave_handoff(sealed: &Sealed) {
    let script = Script::claude(sealed, 1);
    script.said("Port the shop.").reply("Half done.");
    sealed.run(&["write", "--session", &script.id]).ok();
}

#[test]
fn cursor_is_greeted_once_in_its_own_form_whichever_hook_it_runs() {
    let sealed = Sealed::new();
    leave_handoff(&sealed);
    for (id, agents) in [("a", ["claude", "cursor"]), ("b", ["cursor", "claude"])] {
        let payload = json!({
            "hook_event_name": "sessionStart", "conversation_id": id, "session_id": id, "cursor_version": "3.27.0",
            "workspace_roots": [sealed.project], "transcript_path": null,
        });
        let [answer] = &answers(&sealed, &agents, &payload)[..] else { panic!("not one answer") };
        assert_eq!(answer.as_object().unwrap().len(), 1);
        assert!(answer["additional_context"].as_str().unwrap().contains("A handoff is waiting"));
    }
}

#[test]
fn a_draft_that_claude_codes_hook_saves_in_cursor_is_cursors() {
    let sealed = Sealed::new();
    cursor_transcript(&sealed);
    for event in ["beforeSubmitPrompt", "stop", "preCompact", "sessionEnd"] {
        let payload = json!({"hook_event_name": event, "conversation_id": "talk-1", "cursor_version": "3", "workspace_roots": [sealed.project]});
        assert_eq!(answers(&sealed, &["claude", "cursor"], &payload), [] as [Value; 0]);
    }
    let [draft] = &sealed.handoffs()[..] else { panic!("not one draft") };
    assert_eq!(draft["agent"], "cursor");
}

#[test]
fn vscode_is_warned_once_under_either_spelling_of_its_payload() {
    for (event_key, session_key) in [("hookEventName", "sessionId"), ("hook_event_name", "session_id")] {
        let sealed = Sealed::new();
        let second_log = vscode_chat(&sealed, 3, 130_000).join("GitHub.copilot-chat/transcripts/chat-1.jsonl");
        let fire = |event: &str| {
            let payload = json!({event_key: event, session_key: "chat-1", "timestamp": "2026-12-01T00:00:00Z", "cwd": sealed.project, "transcript_path": second_log});
            answers(&sealed, &["claude", "copilot", "vscode"], &payload)
        };
        let [at_prompt] = &fire("UserPromptSubmit")[..] else { panic!("not one answer") };
        assert!(
            at_prompt["systemMessage"].as_str().unwrap().contains("130,000")
                && at_prompt["hookSpecificOutput"].is_null()
        );
        let [at_tool] = &fire("PostToolUse")[..] else { panic!("not one answer") };
        assert!(at_tool["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("130,000"));
        assert!(at_tool["systemMessage"].is_null() && fire("PostToolUse").is_empty());
    }
}

#[test]
fn copilot_cli_gets_no_answer_from_vscodes_hook() {
    let mut sealed = Sealed::new();
    leave_handoff(&sealed);
    sealed.set("COPILOT_CLI", "1");
    let payload = json!({"hook_event_name": "SessionStart", "session_id": "c", "timestamp": "2026-12-01T00:00:00Z", "cwd": sealed.project});
    let [answer] = &answers(&sealed, &["vscode", "copilot"], &payload)[..] else { panic!("not one answer") };
    assert!(answer["additionalContext"].is_string());
}

#[test]
fn a_pickup_from_cursors_transcript_says_why_its_check_is_unknown() {
    let sealed = Sealed::with_git();
    cursor_transcript(&sealed);
    let pickup = sealed.run(&["pickup"]).ok();
    assert!(pickup.contains("Never push") && pickup.contains("transcript records no results"), "{pickup}");
    assert_eq!(sealed.run(&["inspect", "--json"]).json()["commands"][0]["outcome"], "unknown");
}

#[test]
fn an_unknown_version_or_a_broken_database_gives_a_notice_and_hides_no_other_session() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said("Mend the roof.").reply("Half done.");
    vscode_chat(&sealed, 4, 1000);
    sealed.write(user_folder(&sealed, "Cursor").join("globalStorage/state.vscdb"), "Not a database. ".repeat(99));
    let listing = sealed.run(&["sessions"]);
    assert!(
        listing.stderr.contains("unknown version of its format (4)") && listing.stderr.contains("not a database"),
        "{listing:#?}"
    );
    assert!(listing.stdout.contains("Mend the roof") && listing.stdout.contains("Port the shop"));
    assert!(sealed.run(&["pickup"]).ok().contains("Goal"));
}

#[test]
fn the_editors_get_skills_hooks_and_a_server_and_lose_them_again() {
    let sealed = Sealed::new();
    sealed.run(&["install", "cursor", "vscode"]).ok();
    let settings = |path: PathBuf| serde_json::from_str::<Value>(&sealed.read(path)).unwrap();
    let command = |hooks: &Value, event: &str| hooks["hooks"][event][0]["command"].as_str().unwrap().to_owned();
    let cursors = settings(sealed.home.join(".cursor/hooks.json"));
    assert!(cursors["version"] == 1 && command(&cursors, "sessionStart").ends_with(" hook cursor"));
    assert!(
        command(&settings(sealed.home.join(".copilot/hooks/handoff-vscode.json")), "SessionStart")
            .ends_with(" hook vscode")
    );
    assert_eq!(settings(sealed.home.join(".cursor/mcp.json"))["mcpServers"]["handoff"]["args"], json!(["mcp"]));
    assert_eq!(settings(user_folder(&sealed, "Code").join("mcp.json"))["servers"]["handoff"]["type"], "stdio");
    assert!(sealed.home.join(".agents/skills/handoff/SKILL.md").is_file());
    sealed.run(&["uninstall"]).ok();
    assert!([".cursor", ".copilot", ".agents"].iter().all(|folder| !sealed.home.join(folder).exists()));
}

#[test]
fn an_agent_that_can_only_be_opened_is_launched_and_not_run() {
    let sealed = Sealed::new();
    leave_handoff(&sealed);
    for (agent, flags) in [("goose", &["run", "--interactive", "--text"][..]), ("droid", &[]), ("vibe", &[])] {
        let call = sealed.run(&["launch", agent, "--print", "--json"]).json();
        let (prompt, before) = call["arguments"].as_array().unwrap().split_last().unwrap();
        assert!(before == flags && prompt.as_str().unwrap().contains("handoff pickup"), "{call}");
    }
    let kimi = sealed.run(&["launch", "kimi", "--print", "--json"]);
    assert!(kimi.json()["arguments"] == json!([]) && kimi.stderr.contains("handoff pickup"), "{kimi:#?}");
    assert!(sealed.run(&["run", "goose", "TASK.md"]).refusal().contains("handoff launch goose"));
}
