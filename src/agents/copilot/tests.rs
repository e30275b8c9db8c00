use std::path::Path;

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{fixture, locate, open_todos, outline, outputs, read, written};
use crate::agents::{Ending, Located, Scope};
use crate::session::Stop;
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
    let start = [("session.start", json!({"sessionId": "s"}))];
    let record = |(kind, data): &(&str, Value)| json!({"type": kind, "id": "r", "data": data});
    let folder = tempfile::tempdir().unwrap();
    outline(&read(&written(folder.path(), "copy.txt", &start.iter().chain(records).map(record).collect::<Vec<_>>())))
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
    assert_eq!(lines, ["$ make => Unrecorded", "$ ls => Code(0)"]);
}
