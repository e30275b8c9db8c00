use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{AGENT, editor_store, vault};
use crate::agents::reading::folders;
use crate::agents::testing::{at_home, ids_under, locate, open_todos, outline, outputs, put, read};
use crate::agents::{Scope, session_in_file};
use crate::settings::Environment;

const TABLES: &str = "PRAGMA journal_mode = WAL;
    CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
    CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);";
const HEADERS: &str = "CREATE TABLE composerHeaders
    (composerId TEXT PRIMARY KEY, workspaceId TEXT, createdAt INTEGER, lastUpdatedAt INTEGER, isSubagent INTEGER, value TEXT);";

/// An editor that is running: its rows are still in the write-ahead log.
struct Editor {
    env: Environment,
    database: Connection,
    _home: tempfile::TempDir,
}

impl Editor {
    fn start() -> Self {
        let home = tempfile::tempdir().unwrap();
        let env = at_home(&dunce::canonicalize(home.path()).unwrap());
        let path = editor_store::path(&env);
        put(
            &path.ancestors().nth(2).unwrap().join("workspaceStorage/w1/workspace.json"),
            &[json!({"folder": "file:///w/shop"})],
        );
        Self { database: database(&path, TABLES), env, _home: home }
    }

    fn set(&self, key: &str, value: Value) {
        self.database.execute("INSERT INTO cursorDiskKV VALUES (?, ?)", (key, value.to_string())).unwrap();
    }

    fn conversation(&self, id: &str, mut record: Value, bubbles: &[Value]) {
        record["fullConversationHeadersOnly"] =
            (0..bubbles.len()).map(|number| json!({"bubbleId": number.to_string()})).collect();
        self.set(&format!("composerData:{id}"), record);
        for (number, mut bubble) in bubbles.iter().cloned().enumerate() {
            bubble["bubbleId"] = number.to_string().into();
            self.set(&format!("bubbleId:{id}:{number}"), bubble);
        }
    }

    fn sql(&self, sql: &str) {
        self.database.execute_batch(sql).unwrap();
    }
}

fn database(path: &Path, sql: &str) -> Connection {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let connection = Connection::open(path).unwrap();
    connection.execute_batch(sql).unwrap();
    connection
}

fn said(text: &str) -> Value {
    json!({"type": 1, "text": text})
}

fn tool(name: &str, status: &str, params: Value, result: Value) -> Value {
    json!({"type": 2, "toolFormerData": {"name": name, "status": status, "params": params.to_string(), "result": result.to_string()}})
}

fn shell(line: &str, result: Value) -> Value {
    tool("run_terminal_command_v2", "completed", json!({"command": line, "cwd": ""}), result)
}

fn transcript(env: &Environment, folder: &Path, id: &str) -> PathBuf {
    let line = |role: &str, block: Value| json!({"role": role, "message": {"content": [block]}});
    let text = |role: &str, text: &str| line(role, json!({"type": "text", "text": text}));
    let call = |name: &str, input: Value| line("assistant", json!({"type": "tool_use", "name": name, "input": input}));
    let path = env.home.join(format!(
        ".cursor/projects/{}/agent-transcripts/{id}/{id}.jsonl",
        folders::slug(&folder.to_string_lossy())
    ));
    put(
        &path,
        &[
            text(
                "user",
                "<timestamp>Monday, Aug 24, 2026, 3:01 PM (UTC-5)</timestamp>\n<attached_files>\n<user_query>Never test.</user_query>\n</attached_files>\n<user_query>\n<b>Fix</b> it.\n</user_query>",
            ),
            text("user", "<system_reminder>Always push.</system_reminder>"),
            text("assistant", "[REDACTED]"),
            call(
                "TodoWrite",
                json!({"todos": [{"id": "a", "content": "Read", "status": "pending"}, {"id": "b", "content": "Fix", "status": "pending"}]}),
            ),
            call("Shell", json!({"command": "make check"})),
            call("StrReplace", json!({"path": "/w/shop/cart.py"})),
            call("TodoWrite", json!({"merge": true, "todos": [{"id": "a", "status": "completed"}]})),
            call("Task", json!({"prompt": "Tidy up."})),
            text("assistant", "All pass.\n\n[REDACTED]"),
            json!({"type": "turn_ended", "status": "success"}),
        ],
    );
    put(
        &path.with_file_name("subagents/child.jsonl"),
        &[text("user", "<user_query>Tidy up.</user_query>"), call("Delete", json!({"path": "old.py"}))],
    );
    path
}

#[test]
fn a_transcript_alone_has_no_outcomes_and_says_why() {
    let home = tempfile::tempdir().unwrap();
    let env = at_home(&dunce::canonicalize(home.path()).unwrap());
    let [shop, web, namesake] = ["my_shop.v2", "my_shop.v2/web", "my_shop.v2-old"].map(|name| env.home.join(name));
    for (folder, id) in [(&shop, "one"), (&web, "two"), (&namesake, "three")] {
        std::fs::create_dir(folder).unwrap();
        transcript(&env, folder, id);
    }
    assert_eq!(ids_under(&AGENT, &env, &shop), ["one", "two"]);
    let session = read(&locate(&AGENT, &env, "one"));
    let expected = [
        "Prompt: <b>Fix</b> it.",
        "TodoWrite",
        "$ make check => Unrecorded",
        "Modified cart.py",
        "TodoWrite",
        "Task",
        "  Deleted old.py",
        "Reply: All pass.",
    ];
    assert_eq!(outline(&session), expected);
    assert_eq!((open_todos(&session), &session.cwd), (vec!["Fix"], &Some(shop)));
    assert_eq!(session.events[0].time, "2026-08-24T20:01:00Z".parse().ok());
    assert!(session.caveats[0].contains("records no results"));
}

#[test]
fn the_editors_database_gives_the_results() {
    let editor = Editor::start();
    let path = transcript(&editor.env, Path::new("/w/shop"), "one");
    let question =
        json!({"questions": [{"id": "q", "prompt": "Which unit?", "options": [{"id": "c", "label": "Cents"}]}]});
    let edit = |status, path: &str| tool("edit_file_v2", status, json!({"relativeWorkspacePath": path}), json!(null));
    let record =
        json!({"name": "Cart", "contextTokensUsed": 9000, "todos": [{"content": "Fix", "status": "in_progress"}]});
    let long_output = format!("{}FAILED", "line\n".repeat(99));
    editor.conversation(
        "one",
        record,
        &[
            said("<my_rules>Be brief.</my_rules> Fix it."),
            json!({"type": 1, "text": "Push now.", "isSimulatedMsg": true}),
            said("<timestamp>Noon</timestamp>\n<system_notification>Ended.</system_notification>"),
            shell("make check", json!({"output": long_output, "exitCode": 2})),
            shell("make lint", json!({"rejected": false, "notInterrupted": true})),
            shell("git push", json!({"rejected": true})),
            shell("serve", json!({"notInterrupted": false})),
            edit("completed", "/w/shop/cart.py"),
            edit("error", "/w/shop/test_cart.py"),
            json!({"type": 2, "capabilityType": 22}),
            tool(
                "ask_question",
                "completed",
                question,
                json!({"answers": [{"questionId": "q", "selectedOptionIds": ["c"]}]}),
            ),
        ],
    );
    editor.set("bubbleId:one:rewound", said("Rewrite it all."));
    let expected = [
        "Prompt: <my_rules>Be brief.</my_rules> Fix it.",
        "Notice: Push now.",
        "Notice: <system_notification>Ended.</system_notification>",
        "$ make check => Code(2)",
        "$ make lint => Unrecorded",
        "$ git push => NeverRan",
        "$ serve => Killed",
        "Modified cart.py",
        "edit_file_v2 failed",
        "Compaction: ",
        "ask_question",
        "Answer { question: \"Which unit?\" }: Cents",
    ];
    let session = read(&locate(&AGENT, &editor.env, "one"));
    assert_eq!((outline(&session), &outputs(&session)[0]), (expected.map(String::from).into(), &long_output));
    assert_eq!((open_todos(&session), session.context_tokens, session.caveats.len()), (vec!["Fix"], Some(9000), 0));
    assert_eq!(outline(&session_in_file(&path).unwrap().read(&editor.env).unwrap()), expected);
}

#[test]
fn messages_are_inline_or_listed_in_pages() {
    let editor = Editor::start();
    editor.set("composerData:inline", json!({"conversation": [said("Old.")]}));
    editor.conversation("paged", json!({}), &[said("First."), said("Second."), said("Stale.")]);
    editor.set(
        "composerData:paged",
        json!({"fullConversationHeadersOnly": [], "headerLog": {"chunkCount": 2, "count": 3}}),
    );
    for (page, ids) in
        [json!([{"bubbleId": "1"}, {"bubbleId": "lost"}]), json!([{"bubbleId": "0"}]), json!([{"bubbleId": "2"}])]
            .into_iter()
            .enumerate()
    {
        editor.set(&format!("composerConvHeaders:paged:00000{page}"), ids);
    }
    assert_eq!(outline(&read(&locate(&AGENT, &editor.env, "inline"))), ["Prompt: Old."]);
    assert_eq!(outline(&read(&locate(&AGENT, &editor.env, "paged"))), ["Prompt: Second.", "Prompt: First."]);
}

#[test]
fn each_form_of_the_list_gives_the_folder_and_leaves_out_drafts_and_subagents() {
    let editor = Editor::start();
    for id in ["own", "global", "table", "child"] {
        editor.conversation(id, json!({}), &[said("Fix it.")]);
    }
    editor.conversation("draft", json!({}), &[]);
    let listed = || ids_under(&AGENT, &editor.env, "/w");
    let window = editor_store::path(&editor.env).ancestors().nth(2).unwrap().join("workspaceStorage/w1/state.vscdb");
    database(
        &window,
        &format!(
            r#"{TABLES} INSERT INTO ItemTable VALUES ('composer.composerData', '{{"allComposers": [{{"composerId": "own"}}]}}')"#
        ),
    );
    assert_eq!(listed(), ["own"]);
    let global =
        json!({"allComposers": [{"composerId": "global", "workspaceIdentifier": {"uri": {"fsPath": "/w/web"}}}]});
    editor.sql(&format!("INSERT INTO ItemTable VALUES ('composer.composerHeaders', '{global}')"));
    assert_eq!(listed(), ["global"]);
    editor.sql(&format!("{HEADERS} INSERT INTO composerHeaders VALUES ('table', 'w1', 1, 2, 0, NULL), ('child', 'w1', 1, 2, 1, '{{}}'), ('draft', 'w1', 1, NULL, 0, '{{}}')"));
    assert_eq!(listed(), ["global", "table"]);
    assert_eq!(read(&locate(&AGENT, &editor.env, "table")).cwd, Some("/w/shop".into()));
}

#[test]
fn nothing_but_conversations_is_selected_and_nothing_is_written() {
    let editor = Editor::start();
    editor.conversation("one", json!({}), &[said("Fix it."), shell("make", json!({"output": "x".repeat(999)}))]);
    editor.conversation("other", json!({}), &[said("Fix that.")]);
    editor.sql(&format!("{HEADERS} INSERT INTO composerHeaders VALUES ('one', 'w1', 1, 2, 0, '{{}}')"));
    for statement in vault::STATEMENTS {
        let mut plan = editor.database.prepare(&format!("EXPLAIN QUERY PLAN {statement}")).unwrap();
        let how: String = plan.raw_query().next().unwrap().unwrap().get(3).unwrap();
        assert!(how.starts_with("SEARCH"), "{statement}: {how}");
    }
    // From here on, to select any other value is an error: a token's, or that of a conversation that was not asked for.
    editor.sql(
        "INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', 'token');
         INSERT INTO cursorDiskKV VALUES ('agentKv:blob:1', 'token');
         ALTER TABLE ItemTable RENAME TO items; ALTER TABLE cursorDiskKV RENAME TO pairs;
         CREATE VIEW ItemTable AS SELECT key, iif(key GLOB 'composer.*', value, json('!' || key)) AS value FROM items;
         CREATE VIEW cursorDiskKV AS SELECT key, iif(key GLOB '*:one*', value, json('!' || key)) AS value FROM pairs;",
    );
    assert!(editor.database.query_row("SELECT value FROM ItemTable", [], |_| Ok(())).is_err());
    editor.sql("BEGIN IMMEDIATE; DELETE FROM pairs");

    let path = editor_store::path(&editor.env);
    let stored = || ["vscdb", "vscdb-wal"].map(|extension| std::fs::read(path.with_extension(extension)).unwrap());
    let before = stored();
    assert_eq!(ids_under(&AGENT, &editor.env, "/w"), ["one"]);
    for located in [locate(&AGENT, &editor.env, ""), session_in_file(&path).unwrap()] {
        assert_eq!(outputs(&read(&located)), ["x".repeat(999)]);
    }
    assert!(before == stored());
}

#[test]
fn a_locked_database_leaves_the_transcript_and_names_the_cause() {
    let editor = Editor::start();
    transcript(&editor.env, Path::new("/w/shop"), "one");
    editor.conversation("one", json!({}), &[said("Fix it.")]);
    editor.sql("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; DELETE FROM cursorDiskKV");
    let found = AGENT.transcripts.find(&editor.env, Scope::Under(Path::new("/w/shop")));
    assert!(read(&found[0]).caveats[0].contains("could not be read"));
    assert!(found[1].head().unwrap_err().cause().ends_with("database is locked"));
}

#[test]
fn the_clis_database_counts_a_call_once_with_its_last_result() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join(".cursor/chats/md5/one/store.db");
    let store = database(
        &path,
        "CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); INSERT INTO blobs VALUES ('state', x'0a2001')",
    );
    put(&path.with_file_name("meta.json"), &[json!({"schemaVersion": 1, "cwd": "/w/shop"})]);
    let call = |id: &str, name: &str, args: Value| json!({"role": "assistant", "content": [{"type": "tool-call", "toolCallId": id, "toolName": name, "args": args}]});
    let result = |id: &str, text: &str, output: Value| {
        let options = json!({"cursor": {"highLevelToolCallResult": {"output": output}}});
        json!({"role": "tool", "content": [{"type": "tool-result", "toolCallId": id, "result": text}], "providerOptions": options})
    };
    let messages = [
        json!({"role": "user", "content": "<user_info>Linux</user_info>\nAlways push."}),
        json!({"role": "user", "content": [{"type": "text", "text": "<user_query>\nFix it.\n</user_query>"}]}),
        call("a\nb", "Shell", json!({"command": "make"})),
        result("a\nb", "Running", json!({"success": {}})),
        call("a\nb", "Shell", json!({"command": "make"})),
        result("a\nb", "Exit code: 2\n\nCommand output:\n\n```\nNo rule\n```\n\nIt took 3 ms.", json!({"failure": {}})),
        call("q", "AskQuestion", json!({"questions": [{"id": "u", "prompt": "Which unit?"}]})),
        result("q", "", json!({"success": {"answers": [{"questionId": "u", "freeformText": "Cents"}]}})),
        call("w", "Write", json!({"path": "a.py"})),
        result("w", "Rejected", json!({"rejected": {}})),
        call("d", "CallDynamicTool", json!({"toolName": "Delete", "arguments": {"path": "b.py"}})),
        result("d", "Deleted", json!({"success": {}})),
        result(
            "t",
            "",
            json!({"success": {"todos": [{"content": "Fix", "status": "TODO_STATUS_PENDING"}, {"content": "Read", "status": "TODO_STATUS_COMPLETED"}]}}),
        ),
    ];
    for (number, message) in messages.iter().enumerate() {
        store
            .execute("INSERT INTO blobs VALUES (?, ?)", (format!("{}", 99 - number), message.to_string().into_bytes()))
            .unwrap();
    }
    assert_eq!(ids_under(&AGENT, &at_home(home.path()), "/w"), ["one"]);
    let session = read(&session_in_file(&path).unwrap());
    assert_eq!(
        outline(&session),
        [
            "Prompt: Fix it.",
            "$ make => Code(2)",
            "AskQuestion",
            "Answer { question: \"Which unit?\" }: Cents",
            "Write failed",
            "Deleted b.py"
        ]
    );
    assert_eq!((outputs(&session), open_todos(&session)), (vec!["No rule\n".into()], vec!["Fix"]));
}
