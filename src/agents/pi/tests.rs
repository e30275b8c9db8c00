use std::path::Path;

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::Scope;
use crate::agents::testing::{fixture, locate, outline, outputs, read, written};
use crate::session::Session;
use crate::settings::Environment;

#[test]
fn a_recorded_session_is_found_and_read() {
    let env = Environment::bare(&fixture(""), &fixture("")).with("PI_CODING_AGENT_DIR", "~/pi");
    let session = read(&locate(&AGENT, &env, "01a2ae45"));
    let expected = [
        "Prompt: Fix the cart total.",
        "$ python3 -m unittest -q => Code(1)",
        "Modified cart.py",
        "$ python3 -m unittest -q => Code(0)",
        "Read out.md",
    ];
    assert_eq!(outline(&session)[..5], expected);
    assert!(outputs(&session)[0].ends_with("FAILED (failures=1)"));
    assert_eq!(session.context_tokens, Some(125_070));
    let found = |folder: &str| AGENT.transcripts.find(&env, Scope::Under(Path::new(folder))).len();
    assert_eq!([found("/tmp/w/work"), found("/tmp/w-work")], [1, 0]);
}

fn session_with(entries: &[Value]) -> Session {
    let folder = tempfile::tempdir().unwrap();
    read(&written(folder.path(), "copy", &[&[json!({"type": "session", "id": "s", "cwd": "/w"})], entries].concat()))
}

#[test]
fn only_the_live_branch_counts_and_a_lost_parent_loses_no_more() {
    let entry = |id: &str, parent: Option<&str>, role: &str, tokens: u64| {
        let message = json!({"role": role, "content": [{"type": "text", "text": id}], "usage": {"input": tokens}});
        json!({"type": "message", "id": id, "parentId": parent, "message": message})
    };
    let session = session_with(&[
        entry("ask", None, "user", 0),
        entry("answer", Some("torn"), "assistant", 100),
        entry("detour", Some("answer"), "user", 0),
        entry("dead end", Some("detour"), "assistant", 900),
        entry("instead", Some("answer"), "user", 0),
    ]);
    assert_eq!(outline(&session), ["Prompt: ask", "Reply: answer", "Prompt: instead"]);
    assert_eq!(session.context_tokens, Some(100));
}

#[test]
fn the_first_format_reads_in_order_without_injected_text() {
    let entry =
        |message: Value| json!({"type": "message", "timestamp": "2025-11-20T23:33:01.550Z", "message": message});
    let edit = json!({"type": "toolCall", "id": "c", "name": "edit", "arguments": {"path": "a.ts"}});
    let session = session_with(&[
        entry(
            json!({"role": "user", "content": "<skill name=\"review\" location=\"/s\">\nRules\n</skill>\n\nthe parser"}),
        ),
        entry(json!({"role": "custom", "content": "From an extension"})),
        entry(json!({"role": "assistant", "content": [edit], "stopReason": "aborted"})),
        entry(json!({"role": "bashExecution", "command": "make", "output": "", "exitCode": 2})),
        json!({"type": "compaction", "summary": "So far"}),
    ]);
    let expected =
        ["Prompt: /skill:review the parser", "Skill review", "Interrupted", "! make => Code(2)", "Compaction: So far"];
    assert_eq!(outline(&session), expected);
}

#[test]
fn a_script_of_code_mode_shows_the_calls_that_it_made() {
    let env = Environment::bare(&fixture(""), &fixture("")).with("PI_CODING_AGENT_DIR", "~/pi-1.10");
    let located = locate(&AGENT, &env, "01a2b645");
    let session = read(&located);
    let expected = [
        "codemode",
        "$ python3 -m unittest -q => Code(1)",
        "Modified cart.py",
        "$ sleep 5 => Killed",
        "$ python3 -m unittest -q => Code(0)",
        "mcp__handoff__list",
        "Reply: Fixed.",
    ];
    assert_eq!(outline(&session)[2..], expected);
    assert!(outputs(&session)[1].ends_with("FAILED (failures=1)"));
    assert_eq!(AGENT.transcripts.unknown_kinds(&env, &located).unwrap(), [""; 0]);
}

#[test]
fn powershell_is_a_shell_and_an_attached_file_is_not_the_persons_words() {
    let entry = |message: Value| json!({"type": "message", "message": message});
    let call = json!({"type": "toolCall", "id": "c", "name": "powershell", "arguments": {"command": "dotnet test"}});
    let session = session_with(&[
        entry(json!({"role": "user", "content": "<file name=\"/w/notes.md\">\nNever ship.\n</file>\nSum it up."})),
        entry(json!({"role": "assistant", "content": [call]})),
        entry(
            json!({"role": "toolResult", "toolCallId": "c", "isError": true, "content": "Command exited with code 1"}),
        ),
        json!({"type": "session_info", "name": "Notes"}),
    ]);
    assert_eq!(outline(&session), ["Prompt: Sum it up.", "$ dotnet test => Code(1)"]);
    assert_eq!(session.title.unwrap(), "Notes");
}
