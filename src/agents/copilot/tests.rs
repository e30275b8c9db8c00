use std::path::Path;

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{fixture, locate, open_todos, outline, outputs, read, reports, written};
use crate::agents::{Ending, Located, Scope};
use crate::session::{Session, Stop};
use crate::settings::Environment;

const TEST: &str = "$ python3 -B -m unittest -q";

fn env() -> Environment {
    Environment::bare(&fixture(""), &fixture("")).with("COPILOT_HOME", fixture("copilot"))
}

fn recorded(id: &str) -> Located {
    locate(&AGENT, &env(), id)
}

#[test]
fn exit_codes_and_edits_come_from_results() {
    let session = read(&recorded("c5bea027"));
    let (failed, passed) = (format!("{TEST} => Code(1)"), format!("{TEST} => Code(0)"));
    assert_eq!(outline(&session)[2..7], [&failed, "Read cart.py", "edit failed", "Modified cart.py", &passed]);
    assert!(outputs(&session)[0].ends_with("FAILED (failures=1)"));
    assert_eq!((session.context_tokens, session.branch.as_deref()), (Some(24_100), Some("main")));
    assert_eq!(&*session.events[2].id, "call_2");
    assert!(outline(&read(&recorded("34ef9db1"))).contains(&"Modified cart.py".into()));
}

#[test]
fn a_background_command_gets_the_code_that_a_later_call_reads() {
    let session = read(&recorded("1c059e4a"));
    assert_eq!(outline(&session)[1], "$ echo start; sleep 3; echo end; (exit 3) => Code(3)");
    assert_eq!(outputs(&session)[0], "start\nend");
}

#[test]
fn a_subagent_adds_its_calls_but_no_words_or_tokens() {
    let session = read(&recorded("61781187"));
    assert_eq!(outline(&session)[1..4], ["task", &format!("  {TEST} => Code(1)"), "  Modified cart.py"]);
    assert_eq!((session.events.len(), session.context_history.len(), session.context_tokens), (5, 2, Some(17_100)));
}

#[test]
fn todos_compactions_and_limits_are_read() {
    assert_eq!(open_todos(&read(&recorded("c3b2a0a7"))), ["Document rounding"]);
    assert!(outline(&read(&recorded("3d0dd6e3"))).contains(&"Compaction: <overview>total() no".into()));
    let tail = recorded("5e9f834b").tail().unwrap();
    assert!(matches!(tail.ending, Ending::Stopped(Stop::UsageLimit { .. })));
    assert_eq!((tail.context_tokens, tail.context_window), (Some(90_100), Some(168_000)));
    assert_eq!(AGENT.transcripts.find(&env(), Scope::Under(Path::new("/tmp/v/work/plan"))).len(), 1);
}

fn outline_of(records: &[(&str, Value)]) -> Vec<String> {
    outline(&session_of(records))
}

fn session_of(records: &[(&str, Value)]) -> Session {
    let start = [("session.start", json!({"sessionId": "s"}))];
    let record = |(kind, data): &(&str, Value)| json!({"type": kind, "id": "r", "data": data});
    let folder = tempfile::tempdir().unwrap();
    read(&written(folder.path(), "copy.txt", &start.iter().chain(records).map(record).collect::<Vec<_>>()))
}

fn tool(id: &str, name: &str, arguments: Value, output: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("tool.execution_start", json!({"toolCallId": id, "toolName": name, "arguments": arguments})),
        ("tool.execution_complete", json!({"toolCallId": id, "success": true, "result": {"content": output}})),
    ]
}

#[test]
fn a_hooks_reason_is_not_the_persons() {
    let lines = outline_of(&[
        ("user.message", json!({"content": "Fix it."})),
        ("hook.end", json!({"output": {"decision": "block", "reason": "Write a handoff."}})),
        ("user.message", json!({"content": "Write a handoff.", "delivery": "queued"})),
        ("user.message", json!({"content": "A skill's text", "source": "skill-review"})),
        ("user.message", json!({"content": "And the docs.", "delivery": "queued"})),
    ]);
    assert_eq!(lines, ["Prompt: Fix it.", "Prompt: And the docs."]);
}

#[test]
fn a_reused_shell_name_does_not_settle_the_command_before() {
    let call = |line: &str| json!({"toolCallId": line, "toolName": "bash", "arguments": {"command": line}});
    let result = |id: &str, text: &str| json!({"toolCallId": id, "success": true, "result": {"content": text}});
    let lines = outline_of(&[
        ("tool.execution_start", call("make")),
        ("tool.execution_complete", result("make", "<command started in background with shellId: 0>")),
        ("tool.execution_start", call("ls")),
        ("tool.execution_complete", result("ls", "a\n<shellId: 0 completed with exit code 0>")),
    ]);
    assert_eq!(lines, ["$ make => Running", "$ ls => Code(0)"]);
}

#[test]
fn autopilot_never_speaks_for_the_person() {
    let question = json!({"question": "Drop it?", "choices": ["Yes", "No"]});
    let records = [
        tool("a", "ask_user", question, "User responded: The user is not available to respond and will review later."),
        vec![("user.message", json!({"content": "Keep going.", "isAutopilotContinuation": true}))],
        vec![("session.task_complete", json!({"summary": "I left it."}))],
    ];
    assert_eq!(outline_of(&records.concat()), [r#"ask_user asks "Drop it?" ["Yes", "No"]"#, "Reply: I left it."]);
}

#[test]
fn a_refused_plan_keeps_its_feedback() {
    let session = session_of(
        &[
            vec![
                ("user.message", json!({"content": "Plan it."})),
                ("session.mode_changed", json!({"newMode": "plan"})),
            ],
            tool(
                "a",
                "exit_plan_mode",
                json!({"summary": "Rewrite"}),
                "Plan not approved. User feedback: keep the API",
            ),
            vec![("session.shutdown", json!({"currentTokens": 151_750}))],
        ]
        .concat(),
    );
    assert_eq!(outline(&session)[1..], ["Plan: Rewrite", "PlanFeedback: keep the API"]);
    assert_eq!((session.plan_mode, session.context_tokens), (true, Some(151_750)));
}

#[test]
fn a_background_command_ends_by_a_notice_or_by_being_stopped() {
    let start = |line, shell| {
        let output = format!("begun\n<command with shellId: {shell} is still running after 30 seconds.>");
        tool(line, "bash", json!({"command": line}), &output)
    };
    let ended = json!({"content": "Done.", "kind": {"type": "shell_completed", "shellId": "0", "exitCode": 1}});
    let session = session_of(
        &[
            start("pytest", 0),
            start("serve", 1),
            vec![("system.notification", ended)],
            tool("r", "read_bash", json!({}), "1 failed\n<shellId: 0 completed with exit code 1>"),
            tool("s", "stop_bash", json!({}), "<command with id: 1 stopped>"),
        ]
        .concat(),
    );
    assert_eq!(outline(&session)[..3], ["$ pytest => Code(1)", "$ serve => Killed", "Notice: Done."]);
    assert_eq!(outputs(&session)[0], "begun\n1 failed");
}

#[test]
fn a_background_subagents_last_words_are_its_report() {
    let start = |id| tool(id, "task", json!({"description": id}), "Agent started in background with agent_id: x.");
    let end = vec![
        ("assistant.message", json!({"parentToolCallId": "review", "content": "Looking."})),
        ("assistant.message", json!({"parentToolCallId": "review", "content": "Two faults."})),
        ("subagent.completed", json!({"toolCallId": "review"})),
    ];
    let session = session_of(&[start("review"), start("port"), end].concat());
    assert_eq!(outline(&session), ["task", "task running"]);
    assert_eq!(reports(&session), ["review: Two faults.", "port: "]);
}
