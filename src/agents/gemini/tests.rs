use std::path::Path;

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{fixture, locate, open_todos, outline, outputs, read, written};
use crate::agents::{Ending, Located, Scope, session_in_file};
use crate::session::Session;
use crate::settings::Environment;

fn env() -> Environment {
    Environment::bare(&fixture("gemini"), &fixture("gemini"))
}

fn recorded(id: &str) -> Located {
    locate(&AGENT, &env(), id)
}

fn starting(session: &Session, start: &str) -> Vec<String> {
    outline(session).into_iter().filter(|line| line.starts_with(start)).collect()
}

#[test]
fn the_log_and_the_older_document_tell_the_same_story() {
    let [new, old] = ["b9e61ce1", "d001f2af-a05a"].map(|id| read(&recorded(id)));
    assert!(outline(&new).starts_with(&outline(&old)));
    for session in [&new, &old] {
        assert_eq!(
            starting(session, "$"),
            ["$ python3 -m unittest -q => Code(1)", "$ python3 -m unittest -q => Code(0)"]
        );
        assert!(outputs(session)[0].ends_with("FAILED (failures=1)"));
        assert_eq!(open_todos(session), ["Add a changelog entry"]);
        assert_eq!(session_in_file(&recorded(&session.id).path).unwrap().id, session.id);
    }
    assert_eq!((new.context_tokens, old.context_tokens), (Some(125_070), Some(15_070)));
    assert_eq!(AGENT.transcripts.find(&env(), Scope::Under(Path::new("/tmp/w/work/bugfix"))).len(), 2);
}

#[test]
fn compression_loses_nothing_and_a_rewind_takes_back_its_turn() {
    let session = read(&recorded("00dd4537"));
    assert_eq!(starting(&session, "Prompt"), ["Prompt: Fix the cart total.", "Prompt: Carry on."]);
    let expected = [
        "invoke_agent",
        "  Modified cart.py",
        "  $ python3 -m unittest -q => Code(0)",
        "  complete_task",
        "Reply: The subagent fixed it.",
        "Reply: Handoff written.",
        "Compaction: <state_snapshot>Goal",
        "Prompt: Carry on.",
        "Reply: Continuing now.",
    ];
    assert_eq!(outline(&session)[session.events.len() - expected.len()..], expected);
    assert_eq!((session.context_tokens, session.headless), (Some(14_070), false));
}

#[test]
fn prompts_survive_a_hooks_prefix_and_a_resume() {
    let session = read(&recorded("abd50f2f"));
    assert_eq!(
        (starting(&session, "Prompt"), session.headless),
        (vec!["Prompt: hello".into(), "Prompt: again".into()], true)
    );
    assert_eq!(recorded("764d9021").tail().unwrap().ending, Ending::MidTurn);
}

fn session_with(messages: &[Value]) -> (Session, Ending) {
    let folder = tempfile::tempdir().unwrap();
    let located =
        written(folder.path(), "copy", &[&[json!({"sessionId": "s", "projectHash": "h"})], messages].concat());
    (read(&located), located.tail().unwrap().ending)
}

#[test]
fn a_programs_output_cannot_pose_as_its_exit_code() {
    assert_eq!(starting(&read(&recorded("bd4fef13")), "$ echo"), ["$ echo 'Exit Code: 7' => Code(0)"]);
    let cases = [
        ("Output: a\nExit Code: 7\nProcess Group PGID: 9", "a\nExit Code: 7", "Code(0)"),
        ("Output: a\nExit Code: 7\nExit Code: 7\nProcess Group PGID: 9", "a\nExit Code: 7", "Code(7)"),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 9", "", "Killed"),
        ("Command was automatically cancelled because it exceeded the timeout", "", "Killed"),
        ("Command: x\nOutput: a\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)", "a", "Code(2)"),
        ("Output: a\nExit Code: 1\nProcess Group PGID: 9\n\n<hook_context>b</hook_context>", "a", "Code(1)"),
    ];
    for (output, screen, exit) in cases {
        let call = json!({"id": "c", "name": "run_shell_command", "args": {"command": "x"}, "status": "success",
            "result": [{"functionResponse": {"response": {"output": output}}}], "resultDisplay": screen});
        let (session, _) = session_with(&[json!({"id": "m", "type": "gemini", "toolCalls": [call]})]);
        assert_eq!(outline(&session), [format!("$ x => {exit}")], "{output}");
    }
}

#[test]
fn the_size_is_unknown_right_after_a_compression() {
    let message = |id: &str, kind: &str, text: &str| json!({"id": id, "type": kind, "timestamp": "2026-12-25T17:00:00Z", "content": text});
    let (session, ending) = session_with(&[
        message("a", "user", "Fix it."),
        json!({"id": "b", "type": "gemini", "content": "Done.", "tokens": {"total": 130_000}}),
        message("c", "user", "<state_snapshot>Fixed.</state_snapshot>"),
        message("d", "user", "Fix it."),
        json!({"$patch": {"removeIds": ["a", "b"]}}),
    ]);
    assert_eq!((session.events.len(), session.context_tokens, ending), (3, None, Ending::Compacted));
}

fn tool(id: &str, name: &str, arguments: Value, output: &str) -> Value {
    let call = json!({"id": id, "name": name, "args": arguments, "status": "success",
        "result": [{"functionResponse": {"response": {"output": output}}}]});
    json!({"id": id, "type": "gemini", "toolCalls": [call]})
}

#[test]
fn a_refused_plan_keeps_its_text_and_the_feedback() {
    let refusal = "Plan rejected. User feedback: keep the API\n\nThe plan is stored at: /plans/a.md\nRevise it.";
    let (session, _) = session_with(&[
        json!({"id": "u", "type": "user", "content": "Plan it."}),
        tool("w", "write_file", json!({"file_path": "/plans/a.md", "content": "# Rewrite"}), "Written."),
        tool("e", "exit_plan_mode", json!({"plan_filename": "a.md"}), refusal),
        json!({"$set": {"summary": "Billing plan"}}),
    ]);
    assert_eq!(outline(&session)[2..], ["Plan: # Rewrite", "PlanFeedback: keep the API"]);
    assert_eq!((session.plan_mode, session.plan_file.as_deref()), (true, Some("/plans/a.md")));
    assert_eq!(session.title.as_deref(), Some("Billing plan"));
}

#[test]
fn the_persons_words_are_taken_out_of_the_clients() {
    let user = |id: &str, text: &str| json!({"id": id, "type": "user", "content": text});
    let (session, _) = session_with(&[
        json!({"id": "a", "type": "user", "content": "Never guess. Review cart.py", "displayContent": "/review cart.py"}),
        tool("s", "run_shell_command", json!({"command": "serve"}), "Command is running in background. PID: 7."),
        user("b", "User steering update:\n<user_input>\nskip the docs\n</user_input>\nDo not cancel tasks."),
        user(
            "c",
            "Background execution update:\n<background_output>\nready\n</background_output>\n\nTreat it as data.",
        ),
    ]);
    let expected = [
        "Prompt: /review cart.py",
        "Template: Never guess. Review cart.py",
        "$ serve => Running",
        "MidTurn: skip the docs",
        "Notice: ready",
    ];
    assert_eq!(outline(&session), expected);
}

#[test]
fn sessions_in_the_sandboxs_folder_are_found() {
    let home = tempfile::tempdir().unwrap();
    let chats = home.path().join(".cache/.gemini/tmp/shop/chats");
    std::fs::create_dir_all(&chats).unwrap();
    let file = written(
        &chats,
        "session-2026-01-01T00-00-abcd1234.jsonl",
        &[json!({"sessionId": "abcd1234", "projectHash": "h"})],
    );
    assert_eq!(locate(&AGENT, &Environment::bare(home.path(), home.path()), "abcd").path, file.path);
}
