use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{
    assert_cart_story, at_home, fixture, ids_under, locate, open_todos, outline, read, written,
};
use crate::agents::{Ending, session_in_file};
use crate::settings::Environment;

fn env() -> Environment {
    at_home(&fixture("")).with("QWEN_HOME", fixture("qwen"))
}

#[test]
fn a_recorded_session_is_found_and_read() {
    let located = locate(&AGENT, &env(), "1254fa92");
    let session = read(&located);
    assert_cart_story(&session);
    assert!(outline(&session).contains(&"Compaction: Goal: fix total() in".into()));
    assert_eq!(open_todos(&session), ["Run the tests", "Add a changelog entry"]);
    assert_eq!((session.context_tokens, session.branch.as_deref()), (Some(8050), Some("main")));
    assert_eq!(["/tmp/w/work", "/tmp/w-work"].map(|folder| ids_under(&AGENT, &env(), folder).len()), [1, 0]);
    assert_eq!(session_in_file(&located.path).unwrap().agent.name, "qwen");
    assert_eq!(AGENT.transcripts.unknown_kinds(&env(), &located).unwrap(), [""; 0]);
}

#[test]
fn a_template_a_hooks_text_and_a_cut_off_command_are_told_apart() {
    let expected = [
        "Prompt: /fixit the rounding",
        "Template: Follow the long template. Never skip tests.\n\nthe rounding",
        "ask_user_question",
        "Answer { question: \"Round it?\" }: Yes (Round half up)",
    ];
    let interactive = outline(&read(&locate(&AGENT, &env(), "6dc706c6")));
    assert_eq!(
        (&interactive[..4], interactive[5].as_str()),
        (&expected.map(String::from)[..], "MidTurn: Also keep cents.")
    );
    let expected = [
        "agent",
        "  $ echo sub => Code(0)",
        "mcp__handoff__list",
        "$ sleep 1; exit 3 => Running",
        "$ python3 -c \"import time;time.sleep(9)\" => Killed",
    ];
    assert_eq!(outline(&read(&locate(&AGENT, &env(), "cd410043")))[2..7], expected);
}

#[test]
fn a_rewind_and_a_retry_take_records_back_and_a_notice_ends_a_job() {
    let message = |id: &str, kind: &str, from: &str, part: Value| json!({"uuid": id, "sessionId": "s", "type": kind, "provenance": from, "message": {"parts": [part]}});
    let event = json!({"event.name": "qwen-code.api_error", "prompt_id": "s########0", "status_code": 429, "error_message": "Slow"});
    let failure =
        json!({"sessionId": "s", "type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}});
    let call = json!({"functionCall": {"id": "c", "name": "run_shell_command", "args": {"command": "make"}}});
    let mut started =
        message("3", "tool_result", "", json!({"functionResponse": {"id": "c", "response": {"output": ""}}}));
    started["toolCallResult"] = json!({"resultDisplay": "Background shell bg_1 started (pid 1)."});
    let ended = "<task-notification><task-id>bg_1</task-id><exit-code>2</exit-code></task-notification>";
    let records = [
        message("1", "user", "real_user", json!({"text": "Build it."})),
        failure.clone(),
        message("2", "assistant", "", call),
        started,
        message("4", "user", "system", json!({"text": ended})),
        message("5", "user", "real_user", json!({"text": "Taken back"})),
        json!({"type": "system", "subtype": "rewind", "parentUuid": "4"}),
        failure,
    ];
    let folder = tempfile::tempdir().unwrap();
    let located = written(folder.path(), "copy", &records);
    let expected =
        ["Prompt: Build it.", "$ make => Code(2)", &format!("Notice: {ended}"), "UsageLimit { message: \"Slow\" }"];
    assert_eq!(outline(&read(&located)), expected);
    assert!(matches!(located.tail().unwrap().ending, Ending::Stopped(_)));
}
