use serde_json::{Value, json};

use super::AGENT;
use crate::agents::session_in_file;
use crate::agents::testing::{assert_cart_story, at_home, fixture, ids_under, locate, open_todos, outline, put, read};

#[test]
fn a_recorded_session_is_read_with_the_size_beside_it() {
    let session = read(&session_in_file(&fixture("droid/bc492c04-1576-40c6-bbc4-f969760d7bb1.jsonl")).unwrap());
    assert_cart_story(&session);
    // The client refused the list of todos.
    assert_eq!((session.todos.len(), session.context_tokens), (0, Some(22_050)));
}

#[test]
fn the_clients_text_is_not_the_persons_and_a_subagent_is_not_listed() {
    let message = |second: u8, role: &str, visibility: Option<&str>, block: Value| {
        let message = json!({"role": role, "visibility": visibility, "content": [block]});
        json!({"type": "message", "id": second.to_string(), "timestamp": format!("2026-12-01T10:00:0{second}Z"), "message": message})
    };
    let text = |text: &str| json!({"type": "text", "text": text});
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".factory/sessions/-w-my_shop");
    put(
        &folder.join("main.jsonl"),
        &[
            json!({"type": "session_start", "id": "main", "cwd": "/w/my_shop", "title": "long ".repeat(20_000)}),
            message(1, "user", Some("llm_only"), text("Never push.")),
            message(2, "user", None, text("<system-reminder>Be brief.</system-reminder>\nFix it.")),
            message(
                5,
                "assistant",
                None,
                json!({"type": "tool_use", "id": "q", "name": "AskUser", "input": {"questionnaire": "1. [question] Which unit?\n[option] Euros"}}),
            ),
            message(
                5,
                "user",
                None,
                json!({"type": "tool_result", "tool_use_id": "q", "content": "1. [question] Which unit?\n[answer] Cents"}),
            ),
            message(5, "user", None, text("Request cancelled by user")),
            json!({"type": "todo_state", "todos": {"todos": "1. [completed] Read\n2. [in_progress] Fix [a]"}}),
            json!({"type": "compaction_state", "summaryText": "So far"}),
        ],
    );
    put(&folder.join("main.settings.json"), &[json!({"lastCallTokenUsage": {"inputTokens": 150_000}})]);
    let patch = json!({"input": "*** Begin Patch\n*** Add File: a.py\n+1\n*** End Patch"});
    put(
        &folder.join("child.jsonl"),
        &[
            json!({"type": "session_start", "id": "child", "cwd": "/w/my_shop", "callingSessionId": "main"}),
            message(3, "assistant", None, json!({"type": "tool_use", "id": "p", "name": "ApplyPatch", "input": patch})),
            message(
                4,
                "user",
                None,
                json!({"type": "tool_result", "tool_use_id": "p", "content": "{\"success\":true}"}),
            ),
        ],
    );
    let env = at_home(home.path());
    assert_eq!([ids_under(&AGENT, &env, "/w"), ids_under(&AGENT, &env, "/w/my")], [vec!["main"], vec![]]);
    let session = read(&locate(&AGENT, &env, ""));
    assert_eq!(
        outline(&session),
        [
            "Prompt: Fix it.",
            "  Created a.py",
            "AskUser",
            "Answer { question: \"Which unit?\" }: Cents",
            "Interrupted",
            "Compaction: So far"
        ]
    );
    assert_eq!((open_todos(&session), session.context_tokens), (vec!["Fix [a]"], None));
}
