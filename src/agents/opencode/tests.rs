use std::fs;
use std::path::Path;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::AGENT;
use crate::agents::testing::{fixture, locate, open_todos, outline, outputs, read, written};
use crate::agents::{Ending, Scope, session_in_file};
use crate::session::{EventKind, Stop};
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
        let data =
            tempfile::Builder::new().prefix(if cfg!(windows) { "100% #1" } else { "100% #1?" }).tempdir().unwrap();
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

const STORY_OF_TWO: [&str; 15] = [
    "Prompt: Fix the cart total. Never edit the tests.",
    "Read cart.py",
    "$ python3 -m unittest -q => Code(1)",
    "Modified cart.py",
    "Created CHANGELOG.md",
    "question",
    "Answer { question: \"Round it?\" }: Yes (Round half up)",
    "subagent",
    "  $ python3 -m unittest -q => Code(0)",
    "$ sleep 4; exit 3 => Code(3)",
    "$ sleep 9 => Killed",
    "Reply: Fixed it.",
    "Prompt: Follow the long template. Never skip tests.\n\nthe rounding",
    "Reply: Did that.",
    "MidTurn: And keep cents.",
];
const OF_TWO: &str = "ses_d49bd7958ffeShglQPa1HHa5Dc";

/// A copy of version 2's database after `changes`.
fn version_two(changes: &str) -> tempfile::TempDir {
    let data = tempfile::tempdir().unwrap();
    let path = data.path().join("opencode/opencode.db");
    crate::files::create(&path, &fs::read(fixture("opencode-2/opencode/opencode.db")).unwrap()).unwrap();
    Connection::open(path).unwrap().execute_batch(&format!("PRAGMA foreign_keys = OFF; {changes}")).unwrap();
    data
}

#[test]
fn version_two_is_read_from_its_tables_and_from_its_export() {
    let queued = r#"'{"text": "And keep cents."}'"#;
    let data =
        version_two(&format!("INSERT INTO session_inbox VALUES ('q', '{OF_TWO}', 'user', {queued}, 'queue', 1, 1)"));
    let located = locate(&AGENT, &env(data.path()), OF_TWO);
    let session = read(&located);
    assert_eq!(outline(&session), STORY_OF_TWO);
    assert_eq!((session.title.as_deref(), session.context_tokens), (Some("Fix the cart"), Some(9050)));
    assert!(outputs(&session)[0].trim_end().ends_with("FAILED (failures=1)"));
    let EventKind::Tool(subagent) = &session.events[7].kind else { panic!() };
    assert_eq!(subagent.output.load(), "They pass.");
    assert_eq!(AGENT.transcripts.unknown_kinds(&env(data.path()), &located).unwrap(), [""; 0]);

    let exported = read(&session_in_file(&fixture("opencode-2/export.json")).unwrap());
    assert_eq!(outline(&exported), [&STORY_OF_TWO[..8], &STORY_OF_TWO[9..14]].concat());
}

#[test]
fn version_twos_own_text_is_not_the_persons() {
    let refused = |message: &str| {
        let error = json!({"type": "permission.rejected", "message": message});
        json!({"type": "tool", "id": message, "name": "shell", "state": {"status": "error", "input": {"command": "git push"}, "error": error}})
    };
    let goal = "Never stop.\n<untrusted_objective>\nShip it\n</untrusted_objective>";
    let limit = json!({"type": "provider.quota", "message": "No credit", "status": 402});
    let messages = json!([
        {"type": "synthetic", "text": goal, "description": "Goal: Ship it", "metadata": {"source": "goal"}},
        {"type": "synthetic", "text": "The server restarted."},
        {"type": "shell", "command": "make", "status": "exited", "exit": 2},
        {"type": "compaction", "status": "completed", "summary": "So far"},
        {"type": "assistant", "content": [refused("Permission denied: shell"), refused("Never push.")], "error": limit},
        {"type": "idle", "outcome": "failed", "error": limit},
    ]);
    let expected = [
        "Prompt: Ship it",
        "! make => Code(2)",
        "Compaction: So far",
        "$ git push => NeverRan",
        "$ git push => NeverRan",
        "Rejection: Never push.",
        "UsageLimit { message: \"No credit\" }",
    ];
    assert_eq!(outline_of_export(&json!({}), &messages), expected);
}

fn outline_of_export(parent: &Value, messages: &Value) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let info = json!({"id": "ses_a", "directory": "/w", "parentID": parent, "time": {"created": 1},
        "permission": [{"permission": "question", "action": "deny"}]});
    outline(&read(&written(folder.path(), "export.json", &[json!({"info": info, "messages": messages})])))
}

#[test]
fn an_export_keeps_messages_whose_ids_collide() {
    let message = |role: &str, text: &str| json!({"info": {"id": "REDACTED", "role": role}, "parts": [{"id": "REDACTED", "type": "text", "text": text}]});
    let messages = json!([message("user", "\"Fix \\\"it\\\" now\"\n"), message("assistant", "Fixed.")]);
    assert_eq!(outline_of_export(&Value::Null, &messages), ["Prompt: Fix \"it\" now", "Reply: Fixed."]);
    assert!(outline_of_export(&"ses_parent".into(), &messages)[0].starts_with("Template: "));
}

#[test]
fn an_export_that_is_cut_short_says_so() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &fs::read(fixture("opencode-2/export.json")).unwrap()[..2000]).unwrap();
    let error = session_in_file(file.path()).unwrap().read(&env(file.path())).unwrap_err();
    assert!(error.cause().ends_with("is cut short"), "{error}");
}

#[test]
fn a_later_versions_tables_stand_in_every_project_as_an_error() {
    let data =
        version_two("CREATE TABLE session_v3 (id); UPDATE session_message SET type = 'rest' WHERE type = 'idle'");
    let env = env(data.path());
    let found = AGENT.transcripts.find(&env, Scope::Under(Path::new("/elsewhere")));
    assert!(found[0].read(&env).unwrap_err().cause().ends_with("the unknown table `session_v3`"));
    let unknown = AGENT.transcripts.unknown_kinds(&env, &locate(&AGENT, &env, OF_TWO)).unwrap();
    assert_eq!(unknown, ["table session_v3", "rest"]);
}
