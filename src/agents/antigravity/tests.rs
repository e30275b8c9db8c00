use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{at_home, ids_under, outline, outputs, put, read, written};

fn step(index: u64, source: &str, kind: &str, content: &str) -> Value {
    json!({"step_index": index, "source": source, "type": kind, "status": "DONE", "content": content})
}

fn prompt(index: u64, words: &str) -> Value {
    let content =
        format!("<USER_REQUEST>\n{words}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>\nNoon.\n</ADDITIONAL_METADATA>");
    step(index, "USER_EXPLICIT", "USER_INPUT", &content)
}

#[test]
fn results_meet_their_calls_in_the_order_of_the_steps() {
    let calls = |index: u64, calls: Value| json!({"step_index": index, "source": "MODEL", "type": "PLANNER_RESPONSE", "tool_calls": calls});
    let run = |line: &str| json!({"name": "run_command", "args": {"CommandLine": line}});
    let edit = json!({"name": "write_to_file", "args": {"TargetFile": "\"/w/a.py\""}});
    let failure = "Created At: noon\n\n\t\t\t\tThe command failed with exit code: 2\n\t\t\t\tOutput:\n\t\t\t\tThe command completed successfully.\n";
    let folder = tempfile::tempdir().unwrap();
    let session = read(&written(
        folder.path(),
        "copy",
        &[
            prompt(0, "Fix it."),
            calls(1, json!([run("\"make\""), edit, run("true")])),
            step(4, "MODEL", "GENERIC", "The command exited with code 0."),
            step(2, "MODEL", "RUN_COMMAND", failure),
            step(3, "MODEL", "CODE_ACTION", "Created file"),
            step(5, "SYSTEM", "CHECKPOINT", "Never push."),
            calls(6, json!([run("make check"), run("serve")])),
            step(7, "MODEL", "GENERIC", "Tool is running as a background task with task id: s/task-7"),
            step(8, "MODEL", "GENERIC", "Tool is running as a background task with task id: s/task-8"),
            step(
                9,
                "SYSTEM",
                "SYSTEM_MESSAGE",
                "Task id \"s/task-7\" finished with result:\nThe command exited with code 1.",
            ),
            prompt(10, "Rewrite it all."),
            calls(11, json!([edit])),
            prompt(10, "Go on."),
            calls(11, json!([{"name": "ask_question", "args": {"questions": r#"[{"question": "Which unit?"}]"#}}])),
            step(12, "MODEL", "ASK_QUESTION", "Created At: noon\nA1: Cents"),
        ],
    ));
    let expected = [
        "Prompt: Fix it.",
        "$ make => Code(2)",
        "Modified a.py",
        "$ true => Code(0)",
        "$ make check => Code(1)",
        "$ serve => Running",
        "Prompt: Go on.",
        "ask_question",
        "Answer { question: \"Which unit?\" }: Cents",
    ];
    assert_eq!(outline(&session), expected);
    assert!(outputs(&session)[0].ends_with("Output:\nThe command completed successfully."));
}

#[test]
fn the_folder_comes_from_the_store_the_history_of_prompts_or_a_command() {
    let home = tempfile::tempdir().unwrap();
    let data = home.path().join(".gemini/antigravity-cli");
    for id in ["stored", "prompted", "nowhere"] {
        put(&data.join(format!("brain/{id}/.system_generated/logs/transcript.jsonl")), &[prompt(0, "Fix it.")]);
    }
    let run = |cwd: &str| json!({"name": "run_command", "args": {"CommandLine": "ls", "Cwd": cwd}});
    let calls = json!({"step_index": 1, "type": "PLANNER_RESPONSE", "tool_calls": [run("/h/.gemini/scratch"), run("/w/my shop")]});
    put(&data.join("brain/ran/.system_generated/logs/transcript.jsonl"), &[prompt(0, "Fix it."), calls]);
    put(&data.join("history.jsonl"), &[json!({"conversationId": "prompted", "workspace": "/w/my shop"})]);
    std::fs::create_dir(data.join("conversations")).unwrap();
    let store = rusqlite::Connection::open(data.join("conversations/stored.db")).unwrap();
    store
        .execute(
            "CREATE TABLE trajectory_metadata_blob AS SELECT ? AS data",
            [b"\x0a\x15\x0a\x13file:///w/my%20shop\x12\x00"],
        )
        .unwrap();
    assert_eq!(ids_under(&AGENT, &at_home(home.path()), "/w/my shop"), ["prompted", "ran", "stored"]);
}
