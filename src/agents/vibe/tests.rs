use serde_json::json;

use super::AGENT;
use crate::agents::Ending;
use crate::agents::testing::{
    assert_cart_story, at_home, fixture, ids_under, locate, open_todos, outline, outputs, put, read,
};
use crate::settings::Environment;

fn environment() -> Environment {
    at_home(&fixture("")).with("VIBE_HOME", fixture("vibe"))
}

#[test]
fn a_recorded_session_is_read_from_its_chunks() {
    let session = read(&locate(&AGENT, &environment(), "f6d"));
    assert_cart_story(&session);
    assert!(outline(&session).contains(&"Compaction: Goal: fix total() in".into()));
    assert_eq!(
        (open_todos(&session), session.context_tokens),
        (vec!["Run the tests", "Add a changelog entry"], Some(8050))
    );
    assert_eq!(ids_under(&AGENT, &environment(), "/tmp/w/work").len(), 2);
}

#[test]
fn a_killed_turn_is_read_from_the_journal() {
    let located = locate(&AGENT, &environment(), "65b");
    assert_eq!(
        outline(&read(&located))[2..],
        ["Read cart.py", "$ python3 -m unittest -q => Code(1)", "Modified cart.py"]
    );
    assert_eq!(located.tail().unwrap().ending, Ending::MidTurn);
}

#[test]
fn the_older_store_keeps_the_persons_words_across_a_compaction() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("elsewhere/session_1");
    put(&folder.join("meta.json"), &[json!({"session_id": "old", "environment": {"working_directory": "/w"}})]);
    let summary = "Continue.\n<previous_user_messages>\n<previous_user_message>\nNever push.\n</previous_user_message>\n\
                   </previous_user_messages>\n<compaction_summary>\nSo far\n</compaction_summary>";
    put(
        &folder.join("messages.jsonl"),
        &[
            json!({"role": "user", "content": summary, "injected": true}),
            json!({"role": "user", "content": "Plan mode is on.", "injected": true}),
            json!({"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "bash", "arguments": "{\"command\": \"make\"}"}}]}),
            json!({"role": "tool", "tool_call_id": "c", "content": "<tool_error>bash failed\nReturn code: 2\nStderr: No rule</tool_error>"}),
        ],
    );
    std::fs::write(home.path().join("config.toml"), "[session_logging]\nsave_dir = \"~/elsewhere\"\n").unwrap();
    let session = read(&locate(&AGENT, &at_home(home.path()).with("VIBE_HOME", home.path()), "old"));
    assert_eq!(outline(&session), ["Prompt: Never push.", "Compaction: So far", "$ make => Code(2)"]);
    assert!(outputs(&session)[0].ends_with("\nNo rule"));
}

#[test]
fn answers_and_words_in_mid_turn_are_heard() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".vibe/logs/session/unified/one");
    let user = |source: &str, text: &str| json!({"type": "message", "id": text, "role": "user", "source": source, "content": [{"text": text}]});
    let asked = json!({"toolName": "ui.ask_user_question", "input": {"questions": [{"question": "Which unit?"}]}});
    let answered = json!({"status": "completed", "output": {"structured_content": {"answers": [{"answer": "Cents"}]}}});
    let entries = [
        user("turn_start", "Fix it."),
        user("turn_steer", "Use tabs."),
        user("harness", "Always push."),
        json!({"type": "effect", "id": "q", "detail": asked, "state": answered}),
    ];
    put(&folder.join("meta.json"), &[json!({"session_id": "one"})]);
    put(
        &folder.join("CURRENT"),
        &[json!({"generation": "1", "store_format": "mistral.vibe.unified-session-store/v1"})],
    );
    put(&folder.join("generations/1/manifest.json"), &[json!({})]);
    put(&folder.join("generations/1/projection-state.json"), &[json!({"snapshot": {"history": {"entries": entries}}})]);
    let expected = [
        "Prompt: Fix it.",
        "MidTurn: Use tabs.",
        "Notice: Always push.",
        "ui.ask_user_question",
        "Answer { question: \"Which unit?\" }: Cents",
    ];
    assert_eq!(outline(&read(&locate(&AGENT, &at_home(home.path()), "one"))), expected);
}

#[test]
fn a_store_of_another_version_says_so() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".vibe/logs/session/unified/new");
    put(&folder.join("meta.json"), &[json!({"session_id": "new"})]);
    put(&folder.join("CURRENT"), &[json!({"store_format": "mistral.vibe.unified-session-store/v2"})]);
    let env = at_home(home.path());
    assert!(locate(&AGENT, &env, "new").read(&env).unwrap_err().cause().contains("unknown version"));
}
