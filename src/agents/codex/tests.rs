//! Shapes that the recorded sessions lack.

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{fixture, locate, outline, outputs, read, reports, written};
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

/// A call of `name`, whose output is a script's `header` and the `parts` that it printed.
fn scripted(name: &str, input: &str, header: &str, parts: &[&str]) -> Vec<Value> {
    let header = format!("Script {header}\nWall time 0.4 seconds\nOutput:\n");
    let parts: Vec<_> =
        [&*header].iter().chain(parts).map(|text| json!({"type": "input_text", "text": text})).collect();
    let call = json!({"type": "custom_tool_call", "call_id": "c", "name": name, "input": input});
    let output = json!({"type": "custom_tool_call_output", "call_id": "c", "output": parts});
    [call, output].map(|payload| json!({"type": "response_item", "payload": payload})).into()
}

fn commands(session: &Session) -> Vec<String> {
    outline(session).into_iter().filter(|line| line.starts_with('$')).collect()
}

#[test]
fn a_scripts_commands_end_as_its_output_says() {
    let (red, green) = (r#"{"exit_code":1,"output":"red"}"#, r#"{"exit_code":0,"output":"green"}"#);
    let cut = "Warning: truncated output\n\n{\"chunk_id\":\"a\",\"exit_code\":2,\"output\":\"a\\n\"…\\nb\"}";
    let both = format!("[{red},{green}]");
    type Texts<'a> = &'a [&'a str];
    let cases: [(&str, Texts, Texts, Texts); 8] = [
        ("a", &[red], &["Code(1)"], &["red"]),
        ("a", &[cut], &["Code(2)"], &["a\n\"…\nb"]),
        ("a b", &[red, green], &["Code(1)", "Code(0)"], &["red", "green"]),
        ("a b", &[&both], &["Code(1)", "Code(0)"], &["red", "green"]),
        ("a b", &["one", "two"], &["Unrecorded", "Unrecorded"], &["one", "two"]),
        ("a b", &[green], &["Unrecorded", "Unrecorded"], &["", ""]),
        ("a", &["done\nexit 0"], &["Unrecorded"], &["done\nexit 0"]),
        ("exit_code", &["red", "exit=3"], &["Code(3)"], &["red"]),
    ];
    for (lines, parts, exits, printed) in cases {
        let source: String =
            lines.split(' ').map(|line| format!("await tools.exec_command({{cmd: '{line}'}});")).collect();
        let session = rollout(scripted("exec", &source, "completed", parts));
        let expected: Vec<_> = lines.split(' ').zip(exits).map(|(line, exit)| format!("$ {line} => {exit}")).collect();
        assert_eq!(commands(&session), expected, "{parts:?}");
        assert_eq!(outputs(&session), printed, "{parts:?}");
    }
}

#[test]
fn a_scripts_command_is_followed_through_waits_and_polls() {
    let mut records =
        scripted("exec", "tools.exec_command({workdir: 'web', cmd: 'make'})", "running with cell ID 4", &[]);
    assert_eq!(commands(&rollout(records.clone())), ["$ make => Running"]);
    records.extend(scripted("wait", r#"{"cell_id":"4"}"#, "completed", &[r#"{"session_id":77,"output":"a"}"#]));
    records.extend(scripted(
        "exec",
        "tools.write_stdin({session_id: 77})",
        "completed",
        &[r#"{"exit_code":2,"output":"b"}"#],
    ));
    let session = rollout(records);
    assert_eq!((commands(&session), outputs(&session)), (vec!["$ make => Code(2)".into()], vec!["ab".into()]));
    assert!(matches!(&session.events[0].kind, EventKind::Command(command) if command.cwd.as_deref() == Some("/p/web")));
}

#[test]
fn a_scripts_patch_comes_before_the_check_that_follows_it() {
    let mut records =
        scripted("exec", "await tools.apply_patch(p); tools.exec_command({cmd: 'make'})", "completed", &[]);
    let changes = json!({"/p/a.py": {"type": "update"}});
    records.insert(1, event(json!({"type": "patch_apply_end", "call_id": "e", "success": true, "changes": changes})));
    assert_eq!(outline(&rollout(records)), ["Modified a.py", "$ make => Unrecorded"]);
}

#[test]
fn presets_plans_and_directives_are_not_speech() {
    let preset = "Review the code changes introduced by commit abc.";
    let reply = "Opened.\n\n::git-create-pr{url=\"https://example.com/pull/7\" isDraft=false}\n\
        ::code-comment{title=\"Leak\" body=\"Close \\\"it\\\".\" file=\"a.py\"}";
    let session = rollout([
        user(preset),
        user(preset),
        user("## Code review guidelines:\nNever guess.\n## My request for Codex:\nthe parser"),
        user("PLEASE IMPLEMENT THIS PLAN:\n# Round once"),
        user("/exit"),
        event(json!({"type": "agent_message", "message": reply})),
    ]);
    let expected = [
        &format!("Template: {preset}"),
        "Prompt: the parser",
        "Template: ## Code review guidelines:\nNever guess.",
        "ApprovedPlan: Implement the following plan:\n\n# Round once",
        "Reply: Opened.\n\n- Leak (a.py): Close \"it\".",
    ];
    assert_eq!(outline(&session), expected);
    assert_eq!(session.pull_request.as_deref(), Some("https://example.com/pull/7"));
}

#[test]
fn a_later_message_answers_one_of_the_open_questions() {
    let questions = json!({"questions": [{"title": "Drop it?"}, {"title": "When?", "options": ["Now"]}]});
    let reply = r#"<send_user_message_question_reply>[{"question":"Drop it?","answer":"No"}]</send_user_message_question_reply>"#;
    let session = rollout(
        [user("Tidy.")].into_iter().chain(call("request_user_input_async", questions, "")).chain([user(reply)]),
    );
    let expected = [r#"request_user_input_async asks "When?" ["Now"]"#, r#"Answer { question: "Drop it?" }: No"#];
    assert_eq!(outline(&session)[1..], expected);
}

#[test]
fn a_subagent_runs_until_it_reports() {
    let spawn =
        |name: &str| call("spawn_agent", json!({"task_name": name}), &format!(r#"{{"task_name":"/root/{name}"}}"#));
    let text = "Message Type: FINAL_ANSWER\nPayload:\nTwo faults.";
    let report = json!({"type": "response_item", "payload": {"type": "agent_message", "author": "/root/review", "content": text}});
    let session = rollout([spawn("review"), spawn("port")].concat().into_iter().chain([report]));
    assert_eq!(outline(&session), ["spawn_agent", "spawn_agent running", "Notice: Two faults."]);
    assert_eq!(reports(&session), ["review: Two faults.", "port: "]);
}

#[test]
fn a_thread_is_found_again_in_a_later_file_and_older_days_are_left_alone() {
    let home = tempfile::tempdir().unwrap();
    let env = Environment::bare(home.path(), home.path());
    let write = |day: &str, ids: &str| {
        let name = format!("rollout-{day}T12-00-00-{ids}.jsonl");
        let path = home.path().join(".codex/sessions").join(day.replace('-', "/")).join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, "{}\n").unwrap();
        path
    };
    let first = write("2026-03-01", "t");
    let found = || AGENT.transcripts.find_again(&env, "t", &first).map(|found| found[0].path.clone());
    write("2026-02-20", "t_9");
    assert_eq!(found().as_ref(), Some(&first));
    for (day, ids) in [("2026-02-28", "t_1"), ("2027-01-05", "t_2")] {
        let rewound = write(day, ids);
        assert_eq!(found(), Some(rewound));
    }
    std::fs::remove_file(&first).unwrap();
    assert_eq!(found(), None);
}

#[test]
fn a_prompt_whose_second_record_was_never_written_counts() {
    let sent = |text| json!({"type": "response_item", "payload": {"type": "message", "role": "user", "content": [{"text": text}]}});
    let started = || event(json!({"type": "task_started"}));
    let records =
        [started(), sent("Fix it."), user("Fix it."), started(), sent("Now the docs."), user("Now the docs.")];
    for length in [5, 6] {
        assert_eq!(outline(&rollout(records[..length].to_vec())), ["Prompt: Fix it.", "Prompt: Now the docs."]);
    }
}
