//! Against payloads that the real clients sent.

use std::fs;

use super::*;
use crate::agents::{ALL, mcp_caller, named};

fn env() -> Environment {
    Environment::bare(Path::new("/no/home"), Path::new("/no/project"))
}

fn recorded(agent: &str, name: &str) -> String {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/hook-payloads");
    fs::read_to_string(fixtures.join(format!("{agent}/{name}.json"))).unwrap()
}

fn call(agent: &str, name: &str) -> Option<HookCall> {
    named(agent).unwrap().hook_call(&env(), &recorded(agent, name), ALL).unwrap()
}

fn both() -> Reply {
    Reply { model: Some("for the model".into()), person: Some("for the person".into()) }
}

#[test]
fn each_clients_names_become_the_same_events() {
    use HookEvent::*;
    let expected = [
        ("claude", "SessionStart-startup", Some(SessionStart(Start::New))),
        ("claude", "SessionStart-clear", Some(SessionStart(Start::Cleared))),
        ("claude", "SessionStart-compact", Some(SessionStart(Start::Compacted))),
        ("claude", "PostToolBatch", Some(AfterTool)),
        ("claude", "PreCompact", Some(BeforeCompaction)),
        ("claude", "PostCompact", None),
        ("claude", "StopFailure", Some(TurnFailed)),
        ("claude", "SessionEnd-clear", Some(SessionEnd(End::Cleared))),
        ("codex", "SessionStart.resume", Some(SessionStart(Start::Resumed))),
        ("codex", "PreCompact.auto", Some(BeforeCompaction)),
        ("codex", "Stop", Some(TurnEnd)),
        ("codex", "SessionEnd", Some(SessionEnd(End::Other))),
        ("copilot", "SessionStart.new", Some(SessionStart(Start::New))),
        ("copilot", "UserPromptSubmit", Some(Prompt("hello".into()))),
        ("gemini", "BeforeAgent", Some(Prompt("Fix the cart total.".into()))),
        ("gemini", "AfterAgent", Some(TurnEnd)),
        ("gemini", "PreCompress-manual", Some(BeforeCompaction)),
        ("gemini", "PreCompress-auto", None),
    ];
    for (agent, name, event) in expected {
        assert_eq!(call(agent, name).map(|call| call.event), event, "{agent} {name}");
    }
}

#[test]
fn a_reply_holds_only_what_the_client_can_deliver_there() {
    let nested = |event: &str| json!({ "hookEventName": event, "additionalContext": "for the model" });
    let person = "for the person";
    let expected = [
        ("claude", "PostToolBatch", json!({ "hookSpecificOutput": nested("PostToolBatch"), "systemMessage": person })),
        ("codex", "Stop", json!({ "systemMessage": person })),
        ("copilot", "UserPromptSubmit", json!({ "additionalContext": "for the model" })),
        ("gemini", "BeforeAgent", json!({ "hookSpecificOutput": nested("BeforeAgent"), "systemMessage": person })),
        ("gemini", "SessionStart-startup", json!({ "systemMessage": person })),
    ];
    for (agent, name, output) in expected {
        assert_eq!(call(agent, name).unwrap().render(&both()), output.to_string(), "{agent} {name}");
    }
    assert_eq!(call("claude", "PreCompact").unwrap().render(&both()), "");
    assert_eq!(call("claude", "PostToolBatch").unwrap().render(&Reply::default()), "");
}

#[test]
fn text_past_the_cap_is_cut_between_characters() {
    let reply = Reply { model: Some("割".repeat(4000)), person: None };
    let output: Value = serde_json::from_str(&call("copilot", "UserPromptSubmit").unwrap().render(&reply)).unwrap();
    assert_eq!(output["additionalContext"], "割".repeat(3333));
}

#[test]
fn subagents_are_told_apart() {
    assert!(call("claude", "PostToolUse-in-subagent").unwrap().in_subagent);
    assert!(call("codex", "PostToolUse.Bash.in-subagent").unwrap().in_subagent);
    assert!(!call("claude", "PostToolBatch").unwrap().in_subagent);
}

#[test]
fn a_gemini_subagent_shows_in_whose_transcript_is_newer() {
    let chats = tempfile::tempdir().unwrap();
    let write_at = |name: &str, seconds| {
        let path = chats.path().join(name);
        crate::files::replace(&path, b"").unwrap();
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
        fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        path
    };
    let payload = json!({ "hook_event_name": "AfterTool", "session_id": "s", "transcript_path": write_at("main", 1) });
    let in_subagent =
        || named("gemini").unwrap().hook_call(&env(), &payload.to_string(), ALL).unwrap().unwrap().in_subagent;
    assert!(!in_subagent());
    write_at("s/child", 2);
    assert!(in_subagent());
    write_at("main", 3);
    assert!(!in_subagent());
}

#[test]
fn claude_codes_hook_is_silent_when_copilot_runs_it() {
    let (claude, env) = (named("claude").unwrap(), env().with("COPILOT_CLI", "1").with("CLAUDE_PID", "77"));
    assert!(claude.hook_call(&env, &recorded("copilot", "UserPromptSubmit"), ALL).unwrap().is_none());
    let started_by_copilot = claude.hook_call(&env, &recorded("claude", "PostToolBatch"), ALL).unwrap();
    assert_eq!(started_by_copilot.unwrap().terminal, Some(77));
}

#[test]
fn a_transcript_is_located_once_it_exists() {
    let home = tempfile::tempdir().unwrap();
    let env = Environment::bare(home.path(), home.path());
    let payload = r#"{"hook_event_name": "UserPromptSubmit", "session_id": "a-1", "prompt": "half a pair: \ud83d"}"#;
    let transcript = || named("copilot").unwrap().hook_call(&env, payload, ALL).unwrap().unwrap().transcript;
    assert!(transcript().is_none());
    let path = home.path().join(".copilot/session-state/a-1/events.jsonl");
    crate::files::create(&path, b"{}\n").unwrap();
    assert_eq!(transcript().unwrap().path, path);
}

#[test]
fn a_session_id_cannot_be_a_path() {
    let payload = r#"{"hook_event_name": "Stop", "session_id": "../elsewhere"}"#;
    let error = named("copilot").unwrap().hook_call(&env(), payload, ALL).err().unwrap();
    assert!(error.cause().ends_with("has no usable session id"), "{error}");
}

#[test]
fn an_mcp_call_names_the_session_that_runs_now() {
    let home = tempfile::tempdir().unwrap();
    let mut env = Environment::bare(home.path(), home.path()).with("CLAUDE_CODE_SESSION_ID", "before-clear");
    env.parent_process = Some(77);
    crate::files::create(&home.path().join(".claude/sessions/77.json"), br#"{"sessionId": "after-clear"}"#).unwrap();
    let caller = |meta: Value| mcp_caller(&env, meta.as_object().unwrap()).map(|(agent, id)| (agent.name, id));
    assert_eq!(caller(json!({ "claudecode/toolUseId": "t" })), Some(("claude", "after-clear".into())));
    assert_eq!(caller(json!({ "threadId": "child", "sessionId": "main" })), Some(("codex", "main".into())));
    assert_eq!(caller(json!({ "progressToken": 1 })), None);
}
