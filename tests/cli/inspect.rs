//! `inspect`, and how every command chooses its session.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::sealed::Sealed;

pub fn with_recorded_sessions() -> Sealed {
    let sealed = Sealed::new();
    sealed.copy_fixture("claude", ".claude");
    sealed.copy_fixture("codex", ".codex");
    sealed
}

/// A Claude Code session of the project, last written `age` seconds ago, that ends on a call of `command`.
fn add_session(sealed: &Sealed, id: &str, prompt: &str, command: &str, age: u64) {
    let cwd = sealed.project.to_str().unwrap();
    let call = json!({"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": command}});
    let records = [("user", json!(prompt)), ("assistant", json!([call]))]
        .map(|(kind, content)| json!({"type": kind, "sessionId": id, "cwd": cwd, "message": {"content": content}}));
    let folder = sealed.home.join(".claude/projects").join(cwd.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let path = sealed.write(folder.join(format!("{id}.jsonl")), format!("{}\n{}\n", records[0], records[1]));
    File::options().write(true).open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
}

fn chosen(sealed: &Sealed) -> String {
    sealed.run(&["inspect", "--json"]).json()["session"].as_str().unwrap().to_owned()
}

#[test]
fn json_has_the_facts() {
    let report = with_recorded_sessions().run(&["inspect", "--json", "--session", "70ce38dc"]).json();
    assert_eq!((&report["agent"], &report["context_tokens"]), (&json!("claude"), &json!(20_060)));
    assert_eq!(report["edited"], json!(["/tmp/u/work/false-claim/cart.py"]));
    let piped = &report["commands"][1];
    assert!(
        piped["command"].as_str().unwrap().contains("| tail") && piped["id"].as_str().unwrap().starts_with("toolu_")
    );
    assert_eq!([&piped["outcome"], &piped["check"], &piped["stale"]], [&json!("failed"), &json!(true), &json!(false)]);
}

#[test]
fn text_charts_the_context() {
    insta::assert_snapshot!(with_recorded_sessions().run(&["inspect", "--session", "01a2ae34-29d4"]).ok());
}

#[test]
fn the_newest_session_with_a_request_is_chosen_and_named() {
    let sealed = Sealed::new();
    assert!(sealed.run(&["inspect"]).refusal().contains("no agent has a session in"));
    add_session(&sealed, "old", "Fix it.", "ls", 90);
    add_session(&sealed, "new", "Test it.", "ls", 60);
    add_session(&sealed, "cleared", "<command-name>/clear</command-name>", "ls", 30);
    assert_eq!(sealed.run(&["inspect"]).stderr, "Using Claude Code session new, the newest in this project.\n");
}

#[test]
fn among_callers_the_one_that_holds_the_call_is_chosen() {
    let mut sealed = with_recorded_sessions();
    add_session(&sealed, "caller", "Hand off.", "cd src && handoff inspect", 90);
    add_session(&sealed, "other", "Read it.", "cat docs/handoff.md", 60);
    let codex = "01a2ae34-004e-7c93-ab49-ab6d28742853";
    sealed.set("CODEX_THREAD_ID", codex);
    assert_eq!(chosen(&sealed), codex);
    sealed.set("CLAUDE_CODE_SESSION_ID", "caller");
    assert_eq!(chosen(&sealed), "caller");
    sealed.unset("CLAUDE_CODE_SESSION_ID");
    sealed.set("CLAUDECODE", "1");
    assert_eq!(chosen(&sealed), "caller");
}

#[test]
fn a_bad_name_or_file_is_refused_with_its_cause() {
    let sealed = with_recorded_sessions();
    sealed.write("empty.jsonl", "");
    sealed.write("foreign.jsonl", "{\"level\": \"info\"}\n");
    sealed.write("silent.jsonl", "{\"type\":\"session_meta\",\"payload\":{\"id\":\"s\"}}\n");
    File::create(sealed.project.join("huge.jsonl")).unwrap().set_len(5 << 30).unwrap();
    for (name, cause) in [
        ("01a2ae34", "sessions start with `01a2ae34`"),
        ("ffff", "no session has the id `ffff`"),
        ("missing.jsonl", "cannot read"),
        (".", "it is a folder"),
        ("empty.jsonl", "is empty"),
        ("foreign.jsonl", "not a transcript in a known format"),
        ("silent.jsonl", "has no events"),
        ("huge.jsonl", "over 4 GB"),
    ] {
        let refusal = sealed.run(&["inspect", "--session", name]).refusal();
        assert!(refusal.contains(cause), "{name}: {refusal}");
    }
}

#[test]
fn skipped_records_are_counted_and_secrets_are_hidden() {
    let sealed = Sealed::new();
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let record = json!({"type": "user", "sessionId": "s", "message": {"content": format!("Use {token} \u{1b}[2J")}});
    sealed.write("s.jsonl", format!("{record}\n{{\"type\":\"novel\"}}\n{{\"type\":\"us"));
    let done = sealed.run(&["inspect", "--session", "s.jsonl"]);
    assert!(done.stderr.starts_with("Skipped 2 records"), "{done:?}");
    assert!(done.stdout.contains("Use [REDACTED") && !done.stdout.contains(['\u{1b}']), "{done:?}");
}
