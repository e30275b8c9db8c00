use std::path::Path;

use rusqlite::Connection;

use super::AGENT;
use crate::agents::testing::{assert_cart_story, at_home, fixture, ids_under, locate, open_todos, outline, read};
use crate::agents::{Scope, session_in_file};
use crate::settings::Environment;

fn environment(root: &Path) -> Environment {
    at_home(root).with("GOOSE_PATH_ROOT", root)
}

/// A copy of the recorded database, after `sql`.
fn changed(sql: &str) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("data/sessions/sessions.db");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::copy(fixture("goose/data/sessions/sessions.db"), &path).unwrap();
    Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    root
}

#[test]
fn a_recorded_session_is_read_across_its_compaction() {
    let env = environment(&fixture("goose"));
    let located = locate(&AGENT, &env, "2026");
    let session = read(&located);
    assert_cart_story(&session);
    assert!(
        outline(&session).ends_with(
            &[
                "Reply: Added the changelog entry.",
                "Compaction: Goal: fix total() in",
                "Prompt: Carry on.",
                "Reply: Carrying on."
            ]
            .map(String::from)
        )
    );
    assert_eq!(
        (open_todos(&session), session.context_tokens),
        (vec!["Run the tests", "Add a changelog entry"], Some(8050))
    );
    assert_eq!([ids_under(&AGENT, &env, "/tmp/w/work").len(), ids_under(&AGENT, &env, "/tmp/x").len()], [1, 0]);
    assert_eq!(session_in_file(&located.path).unwrap().to_string(), "Goose session 20261227_1");
}

#[test]
fn a_subagent_is_not_listed_and_its_calls_are_its_parents() {
    let root = changed(
        "INSERT INTO sessions (id, working_dir, session_type, parent_session_id) VALUES ('20261227_2', '/w', 'sub_agent', '20261227_1');
         INSERT INTO messages (session_id, role, content_json, created_timestamp, metadata_json)
         SELECT '20261227_2', role, content_json, 1798349900, metadata_json FROM messages WHERE id BETWEEN 32 AND 36",
    );
    let lines = outline(&read(&locate(&AGENT, &environment(root.path()), "")));
    assert_eq!(lines[lines.len() - 5..][..2], ["Reply: Added the changelog entry.", "  Modified CHANGELOG.md"]);
}

#[test]
fn a_newer_schema_is_read_with_a_notice_or_refused_with_its_cause() {
    let root = changed("INSERT INTO schema_version (version) VALUES (99)");
    let located = locate(&AGENT, &environment(root.path()), "");
    assert!(read(&located).caveats[0].contains("unknown version of its format (99)"));

    let root = changed("ALTER TABLE sessions RENAME TO chats");
    let found = AGENT.transcripts.find(&environment(root.path()), Scope::EVERYWHERE);
    assert!(found[0].head().unwrap_err().cause().ends_with("no such table: sessions"));
}
