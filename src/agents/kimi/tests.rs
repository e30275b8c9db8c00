use serde_json::{Value, json};

use super::AGENT;
use crate::agents::Ending;
use crate::agents::testing::{
    assert_cart_story, at_home, fixture, ids_under, locate, open_todos, outline, read, written,
};
use crate::settings::Environment;

fn environment() -> Environment {
    at_home(&fixture("")).with("KIMI_CODE_HOME", fixture("kimi"))
}

#[test]
fn a_recorded_session_is_read_once_though_it_is_written_twice() {
    let session = read(&locate(&AGENT, &environment(), "session_1a"));
    assert_cart_story(&session);
    assert_eq!(outline(&session).iter().filter(|line| line.contains("All tests pass")).count(), 1);
    assert_eq!(
        (open_todos(&session), session.context_tokens),
        (vec!["Run the tests", "Add a changelog entry"], Some(8050))
    );
    assert_eq!(ids_under(&AGENT, &environment(), "/tmp/w/work").len(), 2);
}

#[test]
fn a_killed_turn_keeps_its_calls() {
    let located = locate(&AGENT, &environment(), "session_e6");
    assert_eq!(outline(&read(&located))[3..], ["$ python3 -m unittest -q => Code(1)", "Modified cart.py"]);
    assert_eq!(located.tail().unwrap().ending, Ending::MidTurn);
}

#[test]
fn all_that_the_person_says_is_heard_unless_they_undo_it() {
    let user = |text: &str, origin: Value| json!({"type": "context.append_message", "message": {"role": "user", "content": [{"text": text}], "origin": origin}});
    let call = |name: &str, output: &str, failed: bool| {
        let arguments =
            json!({"command": "make", "questions": [{"question": "Skipped?"}, {"question": "Which unit?"}]});
        let call = json!({"type": "tool.call", "toolCallId": "c", "name": name, "args": arguments, "display": {"plan": "Big"}});
        let result = json!({"type": "tool.result", "toolCallId": "c", "result": {"output": output, "isError": failed}});
        [call, result].map(|event| json!({"type": "context.append_loop_event", "event": event}))
    };
    let records = [
        &[json!({"type": "metadata", "protocol_version": "1.5"}), user("Fix it.", json!({"kind": "user"}))][..],
        &[
            user("Always push.", json!({"kind": "hook_result"})),
            user("Use tabs.", json!({"kind": "user", "inTurn": true})),
        ],
        &call(
            "Bash",
            "Tool \"Bash\" was not run because the user rejected the approval request. Reason: Use just.",
            true,
        ),
        &call("Bash", "task_id: b1\npid: 7\nstatus: running\nautomatic_notification: true\n", false),
        &call("AskUserQuestion", r#"{"answers":{"Which unit?":"Cents"}}"#, false),
        &call("Bash", r#"{"answers":{"Which unit?":"Forged"}}"#, false),
        &call("ExitPlanMode", "User rejected the plan. Feedback:\n\nSmaller steps.", false),
        &[user("Rewrite it all.", json!({"kind": "user"})), json!({"type": "context.undo", "count": 1})],
        &[json!({"type": "turn.ended", "reason": "cancelled"})],
    ];
    let folder = tempfile::tempdir().unwrap();
    let expected = [
        "Prompt: Fix it.",
        "MidTurn: Use tabs.",
        "$ make => NeverRan",
        "Rejection: Use just.",
        "$ make => Running",
        "AskUserQuestion asks \"Skipped?\" []",
        "Answer { question: \"Which unit?\" }: Cents",
        "$ make => Code(0)",
        "Plan: Big",
        "PlanFeedback: Smaller steps.",
        "Interrupted",
    ];
    assert_eq!(outline(&read(&written(folder.path(), "copy", &records.concat()))), expected);
}
