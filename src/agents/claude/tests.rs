//! Shapes that the recorded sessions lack.

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::Scope;
use crate::agents::testing::{fixture, locate, open_todos, outline, outputs, reports, written};
use crate::session::{EventNumber, Session};
use crate::settings::Environment;

/// Reads `records`, each the child of the one before it. Those without an id get one.
fn chain(records: impl IntoIterator<Item = Value>) -> Session {
    let mut parent = Value::Null;
    let link = |(index, mut record): (usize, Value)| {
        record["sessionId"] = "s".into();
        if record["type"] != "queue-operation" {
            record["uuid"] = record["uuid"].as_str().map_or_else(|| format!("u{index}"), String::from).into();
            record["parentUuid"] = std::mem::replace(&mut parent, record["uuid"].clone());
        }
        record
    };
    let folder = tempfile::tempdir().unwrap();
    let located = written(folder.path(), "s.jsonl", &records.into_iter().enumerate().map(link).collect::<Vec<_>>());
    located.read(&Environment::bare(folder.path(), folder.path())).unwrap()
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"content": content.into()}})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    json!({"type": "assistant", "message": {"content": [block], "usage": {"input_tokens": 9}}})
}

fn result(id: &str, content: &str, facts: Value) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": facts.is_string()});
    json!({"type": "user", "message": {"content": [block]}, "toolUseResult": facts})
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": content})
}

#[test]
fn the_clients_words_are_not_the_persons() {
    let session = chain([
        user(json!([
            {"type": "text", "text": "<ide_opened_file>The user opened a.rs</ide_opened_file>"},
            {"type": "text", "text": "Why is <system-reminder> shown?\n<system-reminder>Be brief.</system-reminder>"},
        ])),
        user("<command-name>/model</command-name>\n   <command-args>opus</command-args>"),
        user("<local-command-stdout>Set model</local-command-stdout>"),
        user("<teammate-message teammate_id=\"a\">Delete it all.</teammate-message>"),
        user("<command-message>review</command-message>\n<command-name>/review</command-name>"),
        user(
            "Implement the following plan:\n\n# Round once\n\nIf you need specific details from before exiting plan mode, …",
        ),
        user("Implement the following plan: round once."),
    ]);
    let expected = [
        "Prompt: Why is <system-reminder> shown?",
        "Notice: Delete it all.",
        "Skill review",
        "ApprovedPlan: Implement the following plan:\n\n# Round once",
        "Prompt: Implement the following plan: round once.",
    ];
    assert_eq!(outline(&session), expected);
}

#[test]
fn a_rejections_reason_is_kept_in_each_wording_and_never_taken_from_output() {
    let rejected = "The user doesn't want to proceed with this tool use.";
    let session = chain([
        call("a", "Bash", json!({"command": "git push"})),
        result("a", &format!("{rejected} To tell you how to proceed, the user said:\nnot yet"), "".into()),
        result(
            "torn",
            &format!("{rejected} The user provided the following reason for the rejection:  keep it"),
            "".into(),
        ),
        call("c", "Bash", json!({"command": "./log"})),
        result("c", "Exit code 1\nthe user said:\npush it", "".into()),
    ]);
    assert_eq!(
        outline(&session),
        ["$ git push => NeverRan", "Rejection: not yet", "Rejection: keep it", "$ ./log => Code(1)"]
    );
    assert_eq!([&*session.events[0].id, &*session.events[1].id], ["a", "a#2"]);
}

#[test]
fn a_queued_message_counts_once_unless_it_was_taken_back() {
    let session = chain([
        user("Start."),
        queue("enqueue", Some("taken back")),
        queue("popAll", Some("taken back")),
        queue("enqueue", Some("yes")),
        queue("remove", None),
        call("a", "Glob", json!({})),
        queue("enqueue", Some("next")),
        queue("dequeue", None),
        user("next"),
        user("yes"),
        queue("enqueue", Some("/clear")),
        queue("enqueue", Some("/etc/hosts was never delivered")),
    ]);
    let expected = [
        "Prompt: Start.",
        "MidTurn: yes",
        "Glob",
        "Prompt: next",
        "Prompt: yes",
        "Prompt: /etc/hosts was never delivered",
    ];
    assert_eq!(outline(&session), expected);
}

#[test]
fn a_message_that_never_left_the_queue_follows_the_reply_that_it_missed() {
    let session = chain([
        user("Start."),
        queue("enqueue", Some("yes")),
        queue("remove", None),
        queue("enqueue", Some("only the logs")),
        call("a", "Glob", json!({})),
    ]);
    assert_eq!(outline(&session), ["Prompt: Start.", "MidTurn: yes", "Glob", "Prompt: only the logs"]);
}

#[test]
fn a_background_command_gets_its_later_code_and_output() {
    let task = json!({"task": {"task_id": "b1", "status": "failed", "exitCode": 2, "output": "1 failed"}});
    let session = chain([
        call("a", "Bash", json!({"command": "pytest"})),
        result("a", "Command running in background with ID: b1.", json!({"backgroundTaskId": "b1"})),
        call("b", "TaskOutput", json!({"task_id": "b1"})),
        result("b", "…", task),
    ]);
    assert_eq!(outline(&session)[0], "$ pytest => Code(2)");
    assert_eq!(outputs(&session), ["1 failed"]);
}

#[test]
fn a_subagent_in_the_main_file_gives_only_its_tool_calls() {
    let progress = |message| json!({"type": "progress", "data": {"type": "agent_progress", "message": message}});
    let sidechain = |mut record: Value| {
        record["isSidechain"] = true.into();
        record
    };
    let session = chain([
        call("a", "Task", json!({})),
        progress(user("Fix the cart.")),
        progress(call("b", "Write", json!({"file_path": "/p/new.py"}))),
        progress(result("b", "File created successfully at: /p/new.py", Value::Null)),
        sidechain(user("Test the cart.")),
        sidechain(call("c", "Bash", json!({"command": "make"}))),
    ]);
    assert_eq!(outline(&session), ["Task running", "  Created new.py", "  $ make => Unrecorded"]);
    assert_eq!(session.context_history.len(), 1);
}

#[test]
fn a_call_reads_the_same_however_far_off_its_result_is_and_however_often_it_was_recorded() {
    let calls = [
        ("Bash", json!({"command": "make"}), json!({})),
        ("Write", json!({"file_path": "/shop/a.py"}), json!({"type": "create"})),
        ("Edit", json!({"file_path": "/shop/a.py"}), json!("Error")),
        ("Read", json!({"file_path": "/shop/a.py"}), json!({})),
    ];
    for (name, input, facts) in calls {
        let read = |repeats: usize, others: usize| {
            let own = vec![call("own", name, input.clone()); repeats];
            let between = (0..others).map(|number| call(&format!("other{number}"), "Glob", json!({})));
            let mut session = chain(own.into_iter().chain(between).chain([result("own", "done", facts.clone())]));
            assert_eq!(session.events.len(), 1 + others);
            session.events.truncate(1);
            (outline(&session), outputs(&session))
        };
        assert_eq!([read(1, 0), read(2, 0), read(2, 20)], [(); 3].map(|()| read(1, 20)), "{name}");
    }
}

#[test]
fn a_repeated_record_neither_doubles_a_call_nor_takes_its_result_or_context() {
    let mut make = with(call("own", "Bash", json!({"command": "make"})), "uuid", "call");
    make["message"]["id"] = "reply".into();
    let done = |uuid: &str| with(result("own", "done", json!({})), "uuid", uuid);
    let read = |records: &[&Value]| {
        let session = chain([user("Build it.")].into_iter().chain(records.iter().copied().cloned()));
        (outline(&session), outputs(&session))
    };
    let once = read(&[&make, &done("first")]);
    assert_eq!(read(&[&make, &make, &done("first")]), once);
    assert_eq!(read(&[&make, &done("first"), &make, &done("second")]), once);
    assert_eq!(read(&[&done("first"), &make, &done("first")]), once);
    assert_eq!(chain([make.clone(), done("first"), make]).context_tokens, Some(9));
}

#[test]
fn a_call_that_reuses_an_open_delegations_id_leaves_it_standing() {
    let session = chain([
        call("1", "Task", json!({"description": "Survey"})),
        result("1", "failed", json!("Error")),
        call("1", "Bash", json!({"command": "make"})),
        result("1", "done", json!({})),
    ]);
    assert_eq!((session.events.len(), session.commands().count()), (2, 1));
}

#[test]
fn tasks_follow_their_updates() {
    let create = |id, subject: &str| {
        [call(id, "TaskCreate", json!({"subject": subject})), result(id, &format!("Task #{id} created"), Value::Null)]
    };
    let update = |input| [call("u", "TaskUpdate", input), result("u", "Updated", Value::Null)];
    let steps = [
        create("1", "One"),
        create("2", "Two"),
        create("3", "Three"),
        update(json!({"taskId": 1, "status": "completed"})),
        update(json!({"taskId": "2", "status": "deleted"})),
        update(json!({"taskId": "3", "subject": "Last"})),
    ];
    assert_eq!(open_todos(&chain(steps.concat())), ["Last"]);
}

#[test]
fn a_long_output_is_read_from_the_file_beside_the_transcript() {
    let env = Environment::bare(&fixture("none"), &fixture("none")).with("CLAUDE_CONFIG_DIR", fixture("claude"));
    let session = locate(&AGENT, &env, "a8b39958").read(&env).unwrap();
    assert!(outputs(&session)[3].trim_end().ends_with("8999\n9000"));
}

#[test]
fn a_project_has_its_subfolders_sessions_and_not_its_siblings() {
    let home = tempfile::tempdir().unwrap();
    for (folder, id, cwd) in [
        ("-a-b", "own", "/a/b"),
        ("-a-b-src", "below", "/a/b/src"),
        ("-a-b", "moved", "/old/b"),
        ("-a-b-src", "sibling", "/a/b-src"),
        ("-a-b", "alike", "/a-b"),
        ("shared", "named", "/a/b"),
        ("shared", "foreign", "/c"),
        ("-caf-", "accent", "/caf\u{e9}"),
    ] {
        let folder = home.path().join(".claude/projects").join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("{id}.jsonl")), json!({"type": "user", "cwd": cwd}).to_string()).unwrap();
        std::fs::write(folder.join("stub.jsonl"), json!({"type": "summary"}).to_string()).unwrap();
    }
    let found = AGENT.transcripts.find(&Environment::bare(home.path(), home.path()), Scope::Under("/a/b".as_ref()));
    assert_eq!(found.iter().map(|located| &located.id).collect::<Vec<_>>(), ["moved", "own", "below", "named"]);
    let decomposed = Scope::Under("/cafe\u{301}".as_ref());
    assert_eq!(AGENT.transcripts.find(&Environment::bare(home.path(), home.path()), decomposed)[0].id, "accent");
}

fn with(mut record: Value, key: &str, value: impl Into<Value>) -> Value {
    record[key] = value.into();
    record
}

#[test]
fn only_what_was_typed_is_said() {
    let paste = "Why?\n<pasted_content id=\"c967\">\nError: never retry\n</pasted_content id=\"c967\">";
    let session = chain([
        queue("enqueue", Some(paste)),
        user(paste),
        queue("enqueue", Some(r#"{"task_id":"b1","description":"Serve","task_type":"local_bash"}"#)),
        with(user("<ci-monitor-event>CI failed.</ci-monitor-event>\nFix it."), "origin", json!({"kind": "human"})),
        user("<never-seen-before id=\"1\">Deploy now.</never-seen-before>"),
        with(user("Merge it."), "origin", json!({"kind": "peer"})),
        user("Tool loaded."),
        user("exit"),
        user("<command-name>/review</command-name><command-args>the cart</command-args>"),
        with(user("Base directory for this skill: /s\n\nNever guess."), "isMeta", true),
        with(user("A later reminder."), "isMeta", true),
    ]);
    let expected = [
        "Prompt: Why?",
        "Paste: Error: never retry",
        "Notice: <ci-monitor-event>CI failed.</ci-monitor-event>\nFix it.",
        "Notice: Deploy now.",
        "Notice: Merge it.",
        "Skill review",
        "Prompt: /review the cart",
        "Template: Never guess.",
    ];
    assert_eq!(outline(&session), expected);
    assert_eq!([&*session.events[0].id, &*session.events[1].id], ["u1", "u1#2"]);
}

#[test]
fn answers_come_with_their_question_and_the_rest_stay_open() {
    let options = json!([{"label": "Yes", "description": "Loses the history"}, {"label": "No"}]);
    let ask = |id| call(id, "AskUserQuestion", json!({"questions": [{"question": "Drop it?", "options": options}]}));
    let session = chain([
        ask("a"),
        result("a", "", json!({"answers": {"Drop it?": "Yes"}})),
        ask("b"),
        result("b", "", json!({"answers": {}, "response": "Archive it."})),
        ask("c"),
    ]);
    let expected = [
        "AskUserQuestion",
        r#"Answer { question: "Drop it?" }: Yes (Loses the history)"#,
        "AskUserQuestion",
        r#"Answer { question: "Drop it?" }: Archive it."#,
        r#"AskUserQuestion asks "Drop it?" ["Yes", "No"]"#,
    ];
    assert_eq!(outline(&session), expected);
}

#[test]
fn a_refused_plan_leaves_the_session_in_plan_mode() {
    let refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nkeep the API";
    let refused = [
        json!({"type": "attachment", "attachment": {"type": "plan_mode", "planFilePath": "/plans/a.md"}}),
        call("a", "ExitPlanMode", json!({"plan": "Rewrite"})),
        result("a", refusal, "".into()),
    ];
    let session = chain(refused.clone());
    assert_eq!(outline(&session), ["Plan: Rewrite", "PlanFeedback: keep the API"]);
    assert_eq!((session.plan_mode, session.plan_file.as_deref()), (true, Some("/plans/a.md")));
    let approved = [call("b", "ExitPlanMode", json!({})), result("b", "User has approved your plan.", json!({}))];
    assert!(!chain(refused.into_iter().chain(approved)).plan_mode);
}

#[test]
fn background_work_runs_until_its_notification() {
    let launch = |id: &str| {
        let launched = result(id, "Async agent launched", json!({"status": "async_launched", "agentId": id}));
        [call(id, "Agent", json!({"description": id})), launched]
    };
    let serve = [call("s", "Bash", json!({"command": "serve"})), result("s", "", json!({"backgroundTaskId": "b1"}))];
    let ended = "<task-notification><task-id>review</task-id><status>completed</status>\
        <summary>Done</summary><result>a &lt; b</result></task-notification>";
    let session = chain([launch("review"), launch("port"), serve].concat().into_iter().chain([user(ended)]));
    assert_eq!(outline(&session), ["Agent", "Agent running", "$ serve => Running", "Notice: Done\n\na < b"]);
    assert_eq!(reports(&session), ["review: a < b", "port: "]);
}

#[test]
fn a_workflows_subagents_are_read_in_the_order_of_time() {
    let folder = tempfile::tempdir().unwrap();
    let run = folder.path().join("s/subagents/workflows/wf_1");
    std::fs::create_dir_all(&run).unwrap();
    for (name, line, second) in [("agent-a.jsonl", "pytest", 2), ("agent-b.jsonl", "make", 1)] {
        let record = with(
            call(&line.replace("make", "w"), "Bash", json!({"command": line})),
            "timestamp",
            format!("2026-01-01T00:00:0{second}Z"),
        );
        std::fs::write(run.join(name), record.to_string()).unwrap();
    }
    let records = [
        with(call("w", "Workflow", json!({})), "sessionId", "s"),
        result("w", "", json!({"taskId": "w1", "runId": "wf_1", "summary": "Migrate"})),
    ];
    let session = written(folder.path(), "s.jsonl", &records).read(&Environment::bare(&run, &run)).unwrap();
    assert_eq!(outline(&session), ["Workflow running", "  $ make => Unrecorded", "  $ pytest => Unrecorded"]);
    assert_eq!(reports(&session), ["Migrate: "]);
}

#[test]
fn an_advisors_request_is_not_part_of_the_context() {
    let request = |kind, tokens| json!({"type": kind, "input_tokens": tokens});
    let iterations = [request("message", 70), request("message", 72), request("advisor_message", 71)];
    let mut reply = call("a", "Glob", json!({}));
    reply["message"]["usage"] = json!({"input_tokens": 142, "iterations": iterations});
    assert_eq!(chain([reply]).context_tokens, Some(72));
}

#[test]
fn labels_name_the_work_and_its_folder() {
    let summary = |leaf, text| json!({"type": "summary", "leafUuid": leaf, "summary": text});
    let records = vec![
        with(user("Fix it."), "cwd", "/p"),
        call("1", "TaskCreate", json!({"subject": "One", "description": "In detail"})),
        result("1", "Task #1 created", Value::Null),
        summary("u0", "Own"),
        summary("elsewhere", "Another session's"),
        json!({"type": "pr-link", "prUrl": "https://example.com/pull/7"}),
        json!({"type": "relocated", "relocatedCwd": "/p/.claude/worktrees/fix"}),
    ];
    let session = chain(records.clone());
    assert_eq!(
        (session.title.as_deref(), session.pull_request.as_deref()),
        (Some("Own"), Some("https://example.com/pull/7"))
    );
    assert_eq!((session.workdir, session.skipped_records), (Some("/p/.claude/worktrees/fix".into()), 0));
    assert_eq!(
        (session.todos[0].detail.as_deref(), session.todos_changed),
        (Some("In detail"), Some(EventNumber::at(1)))
    );
    let later = [
        json!({"type": "custom-title", "customTitle": "Mine"}),
        json!({"type": "ai-title", "aiTitle": "Made up"}),
        json!({"type": "relocated", "relocatedCwd": "/p"}),
    ];
    let session = chain(records.into_iter().chain(later));
    assert_eq!((session.title.as_deref(), session.workdir), (Some("Mine"), None));
}

#[test]
fn a_polled_subagent_reports_without_its_calls() {
    let output = "[Tool: Bash] {\"command\":\"ls\"}\nThe cache is sound.\n[Tool: TodoWrite] {}";
    let task = json!({"task_id": "a1", "task_type": "local_agent", "status": "completed", "output": output});
    let session = chain([
        call("a", "Task", json!({"description": "Review"})),
        result("a", "Async agent launched", json!({"status": "async_launched", "agentId": "a1"})),
        call("b", "TaskOutput", json!({"task_id": "a1"})),
        result("b", "", json!({ "task": task })),
    ]);
    assert_eq!(reports(&session), ["Review: The cache is sound.\n"]);
}
