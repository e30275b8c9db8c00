use std::fs;
use std::path::Path;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{fixture, locate, open_todos, outline, read};
use crate::agents::{Ending, Scope, session_in_file};
use crate::session::Stop;
use crate::settings::Environment;

fn env(data: &Path) -> Environment {
    Environment::bare(data, data).with("XDG_DATA_HOME", data)
}

#[test]
fn the_database_and_the_older_files_tell_the_same_story() {
    let [new, old] = ["ses_d51ca903", "ses_d51b830e"].map(|id| read(&locate(&AGENT, &env(&fixture("")), id)));
    assert_eq!(outline(&new)[0], "Prompt: The cart total ignores quantity. Fix it. Do not change the tests.");
    assert!(
        outline(&new).ends_with(
            &["Created CHANGELOG.md", "Reply: Rounded the total and added the changelog."].map(String::from)
        )
    );
    let actions =
        |session| outline(session).into_iter().filter(|line| line.starts_with(['$', 'M'])).take(3).collect::<Vec<_>>();
    for session in [&new, &old] {
        assert_eq!(
            actions(session),
            ["$ python3 -m unittest -q => Code(1)", "Modified cart.py", "$ python3 -m unittest -q => Code(0)"]
        );
        assert_eq!((open_todos(session), session.headless), (vec!["Add a changelog entry"], true));
    }
    assert_eq!((new.context_tokens, old.context_tokens), (Some(125_070), Some(15_070)));
    let file = locate(&AGENT, &env(&fixture("")), &old.id).path;
    assert_eq!(session_in_file(&file).unwrap().id, old.id);
}

#[test]
fn a_compaction_keeps_the_past_and_a_subagent_follows_its_call() {
    let session = read(&locate(&AGENT, &env(&fixture("")), "ses_d51b99e8"));
    let expected = [
        "Prompt: Fix the cart total. Keep the function name.",
        "$ python3 -m unittest -q => Code(1)",
        "Modified cart.py",
        "Compaction: Goal: fix total() in",
        "task",
        "  $ python3 -m unittest -q => Code(0)",
        "Reply: Fixed and tested.",
    ];
    assert_eq!((outline(&session), session.context_tokens), (expected.map(String::from).into(), Some(12_070)));
}

#[test]
fn failures_are_no_edits_and_endings_are_told_apart() {
    let located = |id| locate(&AGENT, &env(&fixture("")), id);
    assert_eq!(outline(&read(&located("ses_d51c78c8")))[1], "apply_patch failed");
    assert!(outline(&read(&located("ses_d51b95bf"))).contains(&"$ sleep 20 => Killed".into()));
    let limit = Ending::Stopped(Stop::UsageLimit { message: "Insufficient credit.".into() });
    let endings = ["ses_d51b95bf", "ses_d51b940a", "ses_d51b9af8"].map(|id| located(id).tail().unwrap().ending);
    assert_eq!(endings, [Ending::Answered, Ending::MidTurn, limit]);
}

#[test]
fn a_project_has_its_main_sessions_alone() {
    let found = |folder: &str| AGENT.transcripts.find(&env(&fixture("")), Scope::Under(Path::new(folder))).len();
    assert_eq!([found("/tmp/w/work/compaction"), found("/tmp/w/work/bug"), found("/tmp/w")], [1, 0, 7]);
}

/// A copy of the database that stays open, as a running client's does, with one session emptied.
struct Client {
    data: tempfile::TempDir,
    connection: Connection,
}

const LIVE: &str = "ses_d51b940a5ffeZgtpbEllS7q1Wt";

impl Client {
    fn start() -> Self {
        let data = tempfile::Builder::new().prefix("100% #1?").tempdir().unwrap();
        let path = data.path().join("opencode/opencode.db");
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::copy(fixture("opencode/opencode.db"), &path).unwrap();
        let connection = Connection::open(path).unwrap();
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF").unwrap();
        connection.execute("DELETE FROM message WHERE session_id = ?", [LIVE]).unwrap();
        Self { data, connection }
    }

    fn add(&self, id: &str, role: &str, parts: &[Value]) {
        let data = json!({"role": role, "time": {"created": 1, "completed": 2}}).to_string();
        self.connection.execute("INSERT INTO message VALUES (?, ?, 1, 1, ?)", [id, LIVE, &data]).unwrap();
        for (number, part) in parts.iter().enumerate() {
            let row = params![format!("{id}-{number}"), id, LIVE, part.to_string()];
            self.connection.execute("INSERT INTO part VALUES (?, ?, ?, 1, 1, ?)", row).unwrap();
        }
    }

    fn outline(&self) -> Vec<String> {
        outline(&read(&locate(&AGENT, &env(self.data.path()), LIVE)))
    }
}

#[test]
fn rows_that_are_only_in_the_log_are_read_during_a_write() {
    let client = Client::start();
    let hook = json!({"type": "text", "text": "From a plugin", "synthetic": true});
    client.add("m1", "user", &[json!({"type": "text", "text": "Fix it."}), hook]);
    let running = json!({"status": "running", "input": {"command": "handoff status"}});
    client.add("m2", "assistant", &[json!({"type": "tool", "tool": "bash", "callID": "c", "state": running})]);
    client.connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    client.add("m3", "user", &[json!({"type": "text", "text": "Not committed"})]);
    assert_eq!(client.outline(), ["Prompt: Fix it.", "$ handoff status => Unrecorded"]);
    assert_eq!(locate(&AGENT, &env(client.data.path()), LIVE).tail().unwrap().recent_commands, ["handoff status"]);
}

#[test]
fn a_rejection_keeps_its_reason_and_an_undo_takes_messages_back() {
    let client = Client::start();
    let error = "The user rejected permission to use this specific tool call with the following feedback: Never push.";
    let state = json!({"status": "error", "input": {"command": "git push"}, "error": error});
    client.add("m1", "assistant", &[json!({"type": "tool", "tool": "bash", "callID": "c", "state": state})]);
    client.add("m2", "user", &[json!({"type": "text", "text": "Undone"})]);
    client.connection.execute(r#"UPDATE session SET revert = '{"messageID":"m2"}'"#, []).unwrap();
    assert_eq!(client.outline(), ["$ git push => NeverRan", "Rejection: Never push."]);
}

#[test]
fn reading_a_closed_database_leaves_nothing_beside_it() {
    let client = Client::start();
    client.add("m1", "user", &[json!({"type": "text", "text": "Fix it."})]);
    let Client { data, connection } = client;
    drop(connection);
    read(&locate(&AGENT, &env(data.path()), LIVE));
    assert_eq!(fs::read_dir(data.path().join("opencode")).unwrap().count(), 1);
}
