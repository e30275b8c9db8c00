use std::path::Path;

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::session_in_file;
use crate::agents::testing::{at_home, ids_under, locate, open_todos, outline, outputs, put, read};
use crate::session::Session;

const FILE: &str = ".omp/agent/sessions/-code-shop/2026-08-18T20-45-40-518Z_s1.jsonl";

fn write(path: &Path, second: u8, entries: &[Value]) {
    let mut records = vec![
        json!({"type": "title", "v": 1, "title": "Fix the cart", "pad": "  "}),
        json!({"type": "session", "version": 3, "id": "s1", "cwd": "/home/dev/code/shop"}),
    ];
    for (minute, entry) in entries.iter().enumerate() {
        let mut entry =
            if entry["role"].is_null() { entry.clone() } else { json!({"type": "message", "message": entry}) };
        entry["timestamp"] = format!("2026-08-18T20:{minute:02}:{second:02}Z").into();
        records.push(entry);
    }
    put(path, &records);
}

fn session_with(entries: &[Value]) -> Session {
    let home = tempfile::tempdir().unwrap();
    write(&home.path().join(FILE), 0, entries);
    read(&locate(&AGENT, &at_home(home.path()), "s1"))
}

fn call(tool: &str, arguments: &Value, text: &str, failed: bool, details: &Value) -> [Value; 2] {
    [
        json!({"role": "assistant", "content": [{"type": "toolCall", "id": "c", "name": tool, "arguments": arguments}]}),
        json!({"role": "toolResult", "toolCallId": "c", "toolName": tool, "content": text, "isError": failed, "details": details}),
    ]
}

#[test]
fn a_session_is_found_with_its_title_and_its_subagents_work() {
    let home = tempfile::tempdir().unwrap();
    let (path, env) = (home.path().join(FILE), at_home(home.path()));
    let delegate = call("task", &json!({"i": "Test it"}), "They pass.", false, &json!({}));
    write(&path, 0, &[&[json!({"role": "user", "content": "Fix it."})], &delegate[..]].concat());
    let test = call("bash", &json!({"command": "pytest"}), "", false, &json!({}));
    write(&path.with_extension("").join("Tester.jsonl"), 30, &[&[json!({"type": "session_init"})], &test[..]].concat());

    let session = read(&locate(&AGENT, &env, "s1"));
    assert_eq!(outline(&session), ["Prompt: Fix it.", "task", "  $ pytest => Code(0)"]);
    assert_eq!(session.title.unwrap(), "Fix the cart");
    assert_eq!(["/home/dev/code", "/home/dev/shop"].map(|folder| ids_under(&AGENT, &env, folder).len()), [1, 0]);
    assert_eq!(session_in_file(&path).unwrap().agent.name, "omp");
}

#[test]
fn only_the_person_speaks_as_the_person() {
    let asked = json!({"questions": [{"question": "Round?"}, {"question": "Ship?"}]});
    let answers = json!({"results": [{"customInput": "Half up"}, {"selectedOptions": ["Yes"], "timedOut": true}]});
    let said = [
        json!({"role": "user", "content": "Never skip a file.", "attribution": "agent"}),
        json!({"role": "developer", "content": "Reminder 1 of 3"}),
        json!({"role": "user", "content": "Leave the proxy alone.", "attribution": "user", "steering": true}),
        json!({"type": "custom_message", "customType": "irc:incoming", "content": "Redo it.", "display": true}),
        json!({"type": "custom_message", "customType": "skill-prompt", "content": "Rules", "attribution": "user",
            "details": {"name": "review", "args": "the parser"}}),
        json!({"role": "assistant", "content": [], "stopReason": "aborted", "errorMessage": "TTSR matched rule: x"}),
    ];
    let expected = [
        "Template: Never skip a file.",
        "MidTurn: Leave the proxy alone.",
        "Notice: Redo it.",
        "Prompt: /skill:review the parser",
        "Skill review",
        "ask asks \"Ship?\" []",
        "Answer { question: \"Round?\" }: Half up",
    ];
    assert_eq!(outline(&session_with(&[&said[..], &call("ask", &asked, "", false, &answers)].concat())), expected);
}

#[test]
fn results_tell_outcomes_files_and_todos() {
    let bash = |line: &str, text, failed, details| call("bash", &json!({"command": line}), text, failed, &details);
    let job = |id: &str| json!({"async": {"state": "running", "jobId": id}});
    let moved = json!({"perFileResults": [{"path": "b.rs", "sourcePath": "a.rs"}, {"path": "c.rs", "op": "update"}]});
    let tasks = json!([{"content": "Ship", "status": "pending"}, {"content": "Gild", "status": "abandoned"}]);
    let calls = [
        bash("make", "boom\n\nWall time: 0.1 seconds\n\nCommand exited with code 2", true, json!({"exitCode": 2})),
        bash("sleep 99", "[Command timed out]\n\nWall time: 60 seconds", true, json!({"timedOut": true})),
        bash("git push", "Skipped", true, json!({"executed": false})),
        bash("serve", "", false, job("j1")),
        bash("pytest", "", false, job("j2")),
        call("edit", &json!({"input": "*** Begin Patch"}), "", false, &moved),
        call("write", &json!({"path": "xd://github"}), "", false, &json!({})),
        call("read", &json!({"path": "C:\\shop/cart.py:10-40"}), "", false, &json!({})),
        call("todo", &json!({"op": "init"}), "", false, &json!({"phases": [{"tasks": tasks}]})),
        call("yield", &json!({"result": {"data": {"found": ["A leak"]}}}), "", false, &json!({})),
    ];
    let ended = json!({"type": "custom_message", "content": "Command exited with code 1", "details": {"jobs": [{"jobId": "j2"}]}});
    let session = session_with(&[&calls[..5].concat(), &[ended][..], &calls[5..].concat()].concat());
    let expected = [
        "$ make => Code(2)",
        "$ sleep 99 => Killed",
        "$ git push => NeverRan",
        "$ serve => Running",
        "$ pytest => Code(1)",
        "Deleted a.rs",
        "Created b.rs",
        "Modified c.rs",
        "write",
        "Read cart.py in part",
        "todo",
        "Reply: A leak",
    ];
    assert_eq!(outline(&session), expected);
    assert_eq!((outputs(&session)[0].as_str(), open_todos(&session)), ("boom", vec!["Ship"]));
}
