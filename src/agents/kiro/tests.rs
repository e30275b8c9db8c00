use serde_json::{Value, json};

use super::AGENT;
use crate::agents::session_in_file;
use crate::agents::testing::{at_home, ids_under, locate, open_todos, outline, outputs, put, read};

#[test]
fn the_clis_exit_code_lies_in_a_string_of_a_successful_result() {
    let line = |kind: &str, block: &str, data: Value| json!({"version": "v1", "kind": kind, "data": {"message_id": "m", "content": [{"kind": block, "data": data}]}});
    let call = |name: &str, input: Value, facts: Value| {
        let result = json!({"toolUseId": name, "status": "success", "content": [{"kind": "json", "data": facts}]});
        [
            line("AssistantMessage", "toolUse", json!({"toolUseId": name, "name": name, "input": input})),
            line("ToolResults", "toolResult", result),
        ]
    };
    let tasks =
        json!([{"task_description": "Read", "completed": true}, {"task_description": "Fix", "completed": false}]);
    let records = [
        &[line("Prompt", "text", json!("Fix it."))][..],
        &call(
            "shell",
            json!({"command": "make"}),
            json!({"exit_status": "exit status: 2", "stdout": "", "stderr": "No rule"}),
        ),
        &call("write", json!({"command": "create", "path": "Makefile"}), json!("Created.")),
        &call("todo_list", json!({"command": "complete"}), json!({"tasks": tasks, "modified_files": []})),
    ];
    let home = tempfile::tempdir().unwrap();
    let log = home.path().join(".kiro/sessions/cli/abc.jsonl");
    put(&log, &records.concat());
    let model = json!({"context_usage_percentage": 12.5, "model_info": {"context_window_tokens": 200_000}});
    put(&log.with_extension("json"), &[json!({"cwd": "/w/shop", "session_state": {"rts_model_state": model}})]);

    assert_eq!(ids_under(&AGENT, &at_home(home.path()), "/w"), ["abc"]);
    let session = read(&session_in_file(&log).unwrap());
    assert_eq!(outline(&session), ["Prompt: Fix it.", "$ make => Code(2)", "Modified Makefile", "todo_list"]);
    assert_eq!((outputs(&session), open_todos(&session)), (vec!["No rule".into()], vec!["Fix"]));
    assert_eq!(session.context_tokens, Some(25_000));
}

#[test]
fn the_editors_reasoning_is_no_reply() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".kiro/sessions/8e89/sess_1");
    let payloads = [
        json!({"type": "user", "content": "Fix it."}),
        json!({"type": "assistant", "operationType": "Reasoning", "content": "Hmm."}),
        json!({"type": "tool_call", "toolCallId": "c", "toolName": "execute_bash", "args": {"command": "make"}}),
        json!({"type": "tool_result", "toolCallId": "c", "content": "Output:\nNo rule\n\nExit Code: 2", "success": true}),
        json!({"type": "assistant", "operationType": "Say", "content": "It fails."}),
    ];
    put(&folder.join("messages.jsonl"), &payloads.map(|payload| json!({"id": "r", "payload": payload})));
    put(&folder.join("session.json"), &[json!({"workspacePaths": ["/w/shop"]})]);
    let session = read(&locate(&AGENT, &at_home(home.path()), "sess_1"));
    assert_eq!(outline(&session), ["Prompt: Fix it.", "$ make => Code(2)", "Reply: It fails."]);
    assert_eq!(session.cwd, Some("/w/shop".into()));
}
