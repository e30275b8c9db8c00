//! Shapes that the recorded sessions lack.

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{fixture, locate, outline, outputs, read, written};
use crate::session::{EventKind, Session};
use crate::settings::Environment;

fn rollout(records: impl IntoIterator<Item = Value>) -> Session {
    let header = json!({"type": "session_meta", "payload": {"id": "s", "cwd": "/p"}});
    let folder = tempfile::tempdir().unwrap();
    read(&written(folder.path(), "s.jsonl", &[header].into_iter().chain(records).collect::<Vec<_>>()))
}

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn user(message: &str) -> Value {
    event(json!({"type": "user_message", "message": message}))
}

fn call(name: &str, arguments: Value, output: &str) -> [Value; 2] {
    let call = json!({"type": "function_call", "call_id": "c", "name": name, "arguments": arguments.to_string()});
    let output = json!({"type": "function_call_output", "call_id": "c", "output": output});
    [call, output].map(|payload| json!({"type": "response_item", "payload": payload}))
}

#[test]
fn the_editors_context_and_rolled_back_turns_are_left_out() {
    let session = rollout([
        user("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it.\n"),
        user("Use floats."),
        event(json!({"type": "agent_message", "message": "Switched."})),
        event(json!({"type": "thread_rolled_back", "num_turns": 1})),
        event(json!({"type": "task_started"})),
        user("Keep integers."),
        user("And be quick."),
    ]);
    assert_eq!(outline(&session), ["Prompt: Fix it.", "Prompt: Keep integers.", "MidTurn: And be quick."]);
}

#[test]
fn each_wording_of_an_exit_is_understood() {
    let shell = |output| call("shell_command", json!({"command": "make"}), output);
    let calls = [
        shell("Exit code: 2\nWall time: 1 seconds\nOutput:\nExit code: 0"),
        shell(
            "failed in sandbox None with execution error: sandbox denied exec error, exit code: 1, stdout: no, stderr: ",
        ),
        shell("Exit code: 124\nWall time: 9 seconds\nOutput:\ncommand timed out after 9000 milliseconds"),
        shell("exec command rejected by user"),
    ];
    let session = rollout(calls.concat());
    assert_eq!(outline(&session), ["$ make => Code(2)", "$ make => Code(1)", "$ make => Killed", "$ make => NeverRan"]);
    assert_eq!(outputs(&session)[..2], ["Exit code: 0", "no\n"]);
}

#[test]
fn a_patch_through_the_shell_gives_the_edits_that_were_made() {
    let patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n*** End Patch";
    let done = |code, text| json!({"output": text, "metadata": {"exit_code": code}}).to_string();
    let mixed = "apply_patch <<EOF\n*** Begin Patch\n*** Add File: c.py\n*** End Patch\nEOF\npytest";
    let calls = [
        call("shell", json!({"command": ["apply_patch", patch]}), "error: Failed to find expected lines"),
        call("shell", json!({"command": ["apply_patch", patch], "workdir": "sub"}), &done(0, "Success.")),
        call(
            "shell",
            json!({"command": ["bash", "-lc", mixed]}),
            &done(1, "Success. Updated the following files:\nA c.py"),
        ),
    ];
    let session = rollout(calls.concat());
    let expected =
        ["apply_patch failed", "Deleted a.py", "Created b.py", "Created c.py", &format!("$ {mixed} => Code(1)")];
    assert_eq!(outline(&session), expected);
    assert!(matches!(&session.events[2].kind, EventKind::Edit { path, .. } if path == "/p/sub/b.py"));
}

#[test]
fn an_answer_keeps_its_question() {
    let questions = json!({"questions": [{"id": "q", "question": "Up or down?"}]});
    let session = rollout(call("request_user_input", questions, r#"{"answers":{"q":{"answers":["Down"]}}}"#));
    assert_eq!(outline(&session)[1], r#"Answer { question: "Up or down?" }: Down"#);
}

#[test]
fn a_fork_reads_the_same_when_it_and_its_base_are_compressed_and_archived() {
    let home = tempfile::tempdir().unwrap();
    let archive = home.path().join(".codex/archived_sessions");
    std::fs::create_dir_all(&archive).unwrap();
    let env = Environment::bare(home.path(), home.path());
    let [_, fork] = ["01a2ae34-3544", "01a2ae34-40ed"].map(|id| {
        let plain = locate(&AGENT, &env.clone().with("CODEX_HOME", fixture("codex")), id);
        let packed = zstd::encode_all(std::fs::File::open(&plain.path).unwrap(), 1).unwrap();
        std::fs::write(archive.join(format!("{}.zst", plain.path.file_name().unwrap().display())), packed).unwrap();
        plain
    });
    let (plain, packed) = (read(&fork), read(&locate(&AGENT, &env, &fork.id)));
    assert_eq!((outline(&packed), outputs(&packed)), (outline(&plain), outputs(&plain)));
}
