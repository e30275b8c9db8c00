use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{at_home, ids_under, locate, open_todos, outline, outputs, put, read, written};
use crate::agents::{Ending, session_in_file};
use crate::session::Session;

fn start(requests: Value) -> Value {
    json!({"kind": 0, "v": {"version": 3, "creationDate": 1, "requests": requests}})
}

fn request(text: &str, response: Value) -> Value {
    json!({"requestId": text, "timestamp": 1_790_000_000_000_u64, "message": {"text": text}, "response": response})
}

fn call(id: &str, tool: &str, data: Value) -> Value {
    json!({"kind": "toolInvocationSerialized", "toolCallId": id, "toolId": tool, "isComplete": true, "toolSpecificData": data})
}

fn terminal(line: &str, state: Value) -> Value {
    call(
        line,
        "run_in_terminal",
        json!({"kind": "terminal", "commandLine": {"original": line}, "terminalCommandState": state}),
    )
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

fn session_of(lines: &[Value]) -> Session {
    let folder = tempfile::tempdir().unwrap();
    read(&written(folder.path(), "chat.jsonl", lines))
}

#[test]
fn the_log_is_replayed_with_its_cuts_and_deletions() {
    let session = session_of(&[
        start(json!([request("Fix it.", json!([]))])),
        json!({"kind": 2, "k": ["requests", 0, "response"], "v": [{"value": "Looking."}, {"value": " Wrong."}]}),
        json!({"kind": 2, "k": ["requests", 0, "response"], "i": 1, "v": [terminal("make", json!(null))]}),
        json!({"kind": 1, "k": ["requests", 0, "response", 1, "toolSpecificData", "terminalCommandState"], "v": {"exitCode": 2}}),
        json!({"kind": 2, "k": ["requests"], "v": [request("Rewrite it all.", json!([]))]}),
        json!({"kind": 2, "k": ["requests"], "i": 1, "v": [with(request("Go on.", json!([])), "isCanceled", json!(true))]}),
        json!({"kind": 3, "k": ["requests", 1, "isCanceled"]}),
        json!({"kind": 2, "k": ["requests", 1, "response"], "v": [{"value": "Done."}]}),
        json!({"kind": 1, "k": ["requests", 1, "promptTokens"], "v": 9000}),
        json!({"kind": 1, "k": ["requests", 7, "result"], "v": {}}),
        json!({"kind": 1, "k": ["customTitle"], "v": "Cart"}),
    ]);
    assert_eq!(
        outline(&session),
        ["Prompt: Fix it.", "Reply: Looking.", "$ make => Code(2)", "Prompt: Go on.", "Reply: Done."]
    );
    assert_eq!(
        (session.context_tokens, session.title.as_deref(), session.skipped_records),
        (Some(9000), Some("Cart"), 1)
    );
}

#[test]
fn a_response_claims_only_what_it_records() {
    let uri = |path: &str| json!({"scheme": "file", "path": path});
    let mut failing = terminal("make check", json!({"exitCode": 1}));
    failing["toolSpecificData"]["terminalCommandOutput"] = json!({"text": "\u{1b}[31mFAILED\u{1b}[0m\r\n"});
    let todos = json!({"kind": "todoList", "todoList": [{"title": "Read", "status": "completed"}, {"title": "Fix", "status": "in-progress"}]});
    let questions = json!([{"id": "q", "title": "Unit", "message": "Which unit?"}]);
    let response = json!([
        {"kind": "thinking", "value": "Hmm."},
        {"value": "See "}, {"kind": "inlineReference", "inlineReference": uri("/w/cart.py")}, {"value": " first."},
        with(terminal("make check", json!(null)), "isComplete", json!(false)),
        failing,
        terminal("make lint", json!(null)),
        with(terminal("git push", json!(null)), "isConfirmed", json!({"type": 5})),
        with(call("e", "copilot_replaceString", json!(null)), "resultError", json!("No match")),
        {"value": "\n```\n"}, {"kind": "textEditGroup", "uri": uri("/w/cart.py"), "done": true}, {"value": "\n```\n"},
        {"kind": "workspaceEdit", "edits": [{"oldResource": uri("/w/old.py"), "newResource": uri("/w/new.py")}]},
        with(terminal("ls", json!({"exitCode": 0})), "subAgentInvocationId", json!("s")),
        call("t", "manage_todo_list", todos),
        {"kind": "questionCarousel", "questions": questions, "data": {"q": {"freeformValue": "Cents"}}},
        {"kind": "questionCarousel", "questions": questions, "data": {"q": "Decide yourself."}, "autoReply": true},
    ]);
    let session = session_of(&[start(json!([request("Fix it.", response)]))]);
    let expected = [
        "Prompt: Fix it.",
        "Reply: See `cart.py` first.",
        "$ make check => Code(1)",
        "$ make lint => Unrecorded",
        "$ git push => NeverRan",
        "copilot_replaceString failed",
        "Modified cart.py",
        "Deleted old.py",
        "Created new.py",
        "  $ ls => Code(0)",
        "manage_todo_list",
        "question",
        "Answer { question: \"Which unit?\" }: Cents",
    ];
    assert_eq!(outline(&session), expected);
    assert_eq!((outputs(&session)[0].as_str(), open_todos(&session)), ("FAILED\n", vec!["Fix"]));
}

#[test]
fn commands_notices_and_undone_requests_are_not_the_persons_words() {
    let done = || json!([{"value": "Done."}]);
    let session = session_of(&[start(json!([
        with(request("Fix it.", done()), "promptTokens", json!(150_000)),
        with(request("Rewrite it all.", done()), "shouldBeRemovedOnSend", json!({"requestId": "x"})),
        with(request("A terminal has ended.", json!([])), "isSystemInitiated", json!(true)),
        with(request("/compact", done()), "result", json!({"metadata": {"summaries": [{"text": "So far"}]}})),
        with(
            request("Go on.", json!([])),
            "result",
            json!({"errorDetails": {"message": "Used up", "isQuotaExceeded": true}})
        ),
    ]))]);
    let expected = [
        "Prompt: Fix it.",
        "Reply: Done.",
        "Notice: A terminal has ended.",
        "Compaction: So far",
        "Prompt: Go on.",
        "UsageLimit { message: \"Used up\" }",
    ];
    assert_eq!((outline(&session), session.context_tokens), (expected.map(String::from).into(), None));
}

#[test]
fn an_older_export_has_its_outputs_where_the_model_saw_them() {
    let round = json!({"toolCalls": [{"id": "c__vscode-1", "name": "run_in_terminal", "arguments": "{\"command\": \"make\"}"}]});
    let metadata =
        json!({"toolCallRounds": [round], "toolCallResults": {"c__vscode-1": {"content": [{"value": "No rule"}]}}});
    let turn =
        with(request("Fix it.", json!([terminal("make", json!(null))])), "result", json!({"metadata": metadata}));
    let export = format!("\u{feff}{:#}", json!({"responderUsername": "GitHub Copilot", "requests": [turn]}));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &export).unwrap();
    let located = session_in_file(file.path()).unwrap();
    assert_eq!(outputs(&read(&located)), ["No rule"]);
    std::fs::write(&file, &export[..export.len() - 9]).unwrap();
    assert!(located.head().unwrap_err().cause().contains("cut short"));
}

#[test]
fn a_chat_belongs_to_the_folders_of_its_window() {
    let home = tempfile::tempdir().unwrap();
    let env = at_home(home.path());
    let [stable, insiders, _] = super::user_folders(&env).map(|user| user.join("workspaceStorage/hash"));
    let pending =
        [start(json!([with(request("Fix it.", json!([{"value": "On it."}])), "modelState", json!({"value": 0}))]))];
    put(&stable.join("workspace.json"), &[json!({"folder": "file:///w/my%20shop"})]);
    put(&stable.join("chatSessions/one.jsonl"), &pending);
    put(&stable.join("chatSessions/one.json"), &[json!({"requests": []})]);
    let roots = home.path().join("both.code-workspace");
    std::fs::write(&roots, "{ // Two roots\n\"folders\": [{\"path\": \"gone\"}, {\"path\": \".\"}],}").unwrap();
    put(
        &insiders.join("workspace.json"),
        &[
            json!({"workspace": format!("file:///{}", roots.to_str().unwrap().replace('\\', "/").trim_start_matches('/'))}),
        ],
    );
    put(&insiders.join("chatSessions/two.jsonl"), &pending);

    assert_eq!(ids_under(&AGENT, &env, "/w/my shop"), ["one"]);
    assert_eq!(ids_under(&AGENT, &env, dunce::canonicalize(home.path()).unwrap()), ["two"]);
    let located = locate(&AGENT, &env, "one");
    assert_eq!((read(&located).cwd, located.tail().unwrap().ending), (Some("/w/my shop".into()), Ending::MidTurn));
}
