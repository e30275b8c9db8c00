use serde_json::json;

use super::AGENT;
use crate::agents::session_in_file;
use crate::agents::testing::{assert_cart_story, at_home, fixture, ids_under, locate, outline, read};

#[test]
fn recorded_sessions_are_found_and_read() {
    let env = at_home(&fixture("")).with("CLINE_SESSION_DATA_DIR", fixture("cline"));
    let located = locate(&AGENT, &env, "1798349856599");
    let session = read(&located);
    assert_cart_story(&session);
    let ending = ["Compaction: Goal: fix total() in", "Prompt: Carry on.", "Reply: Carrying on."];
    assert!(outline(&session).ends_with(&ending.map(String::from)));
    assert_eq!((session.context_tokens, session.headless), (Some(8050), false));
    assert_eq!(session_in_file(&located.path).unwrap().id, located.id);
    assert_eq!(["/tmp/w/work", "/tmp/w-work"].map(|folder| ids_under(&AGENT, &env, folder).len()), [2, 0]);

    let headless = read(&locate(&AGENT, &env, "1798350257812"));
    assert_eq!(outline(&headless).iter().filter(|line| line.starts_with("Prompt")).count(), 1);
    assert!(headless.headless && outline(&headless).ends_with(&["Reply: Fixed the total. All tests pass.".into()]));
}

#[test]
fn each_command_of_a_call_has_its_own_outcome_and_only_wrapped_text_is_the_persons() {
    let sent = "<user_input mode=\"act\"><user_command slash=\"ship\">Never skip.</user_command> the cart</user_input>";
    let commands = json!(["make", {"command": "pytest", "args": ["-k", "a b"]}]);
    let outcomes = json!([{"success": true}, {"success": false, "error": "Command exited with code 2"}]);
    let messages = json!([
        {"role": "user", "content": [{"type": "text", "text": sent}]},
        {"role": "assistant", "content": [
            {"type": "tool_use", "id": "a", "name": "run_commands", "input": {"commands": commands}},
            {"type": "tool_use", "id": "b", "name": "editor", "input": {"path": "cart.py"}},
            {"type": "tool_use", "id": "c", "name": "ask_question", "input": {"question": "Round?"}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "a", "content": outcomes},
            {"type": "tool_result", "tool_use_id": "b", "content": "{\"success\":false}"},
            {"type": "tool_result", "tool_use_id": "c", "name": "ask_question", "content": "Half up"},
            {"type": "text", "text": "<hook_context source=\"PostToolUse\">\n<user_input>Quoted</user_input>\n</hook_context>"},
        ]},
    ]);
    let folder = tempfile::tempdir().unwrap();
    let text = format!(r#"{{"version": 1, "updated_at": "", "sessionId": "s", "messages": {messages}}}"#);
    std::fs::write(folder.path().join("copy"), text).unwrap();
    let expected = [
        "Prompt: /ship the cart",
        "Template: Never skip.",
        "$ make => Code(0)",
        "$ pytest -k 'a b' => Code(2)",
        "editor failed",
        "ask_question",
        "Answer { question: \"Round?\" }: Half up",
    ];
    assert_eq!(outline(&read(&session_in_file(&folder.path().join("copy")).unwrap())), expected);
}
