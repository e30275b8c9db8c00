//! `handoff sessions`.

use serde_json::json;

use crate::sealed::Sealed;

/// Writes a pi session that was started in `folder`, with one request and its answer.
fn pi_session(sealed: &Sealed, folder: &str, id: &str, time: &str, request: &str, tokens: u64) {
    let cwd = sealed.home.join(folder).display().to_string();
    let entry = |message| json!({"type": "message", "timestamp": format!("2026-12-25T{time}:00Z"), "message": message});
    let records = [
        json!({"type": "session", "id": id, "cwd": cwd}),
        entry(json!({"role": "user", "content": request})),
        entry(json!({"role": "assistant", "content": [{"type": "text", "text": "Done."}], "usage": {"input": tokens}})),
    ];
    let path = format!(".pi/agent/sessions/-{}--/t_{id}.jsonl", cwd.replace('/', "-"));
    sealed.write(sealed.home.join(path), records.map(|record| format!("{record}\n")).concat());
}

fn three_sessions() -> Sealed {
    let sealed = Sealed::with_git();
    pi_session(&sealed, "project", "0123456789-a", "18:00", "Fix the\n\x1b[31mcart total.", 131_000);
    pi_session(&sealed, "project/api", "fedcba9876", "19:55", &"割引のテストを直して".repeat(9), 9_400);
    pi_session(&sealed, "project-two", "0123456789-b", "12:00", "Another project", 20_000);
    sealed
}

#[test]
fn the_projects_sessions_are_listed_newest_first() {
    let expected = "\
ID            AGE        AGENT  BRANCH  CONTEXT    ENDED     HANDOFF  TITLE
fedcba98      5 minutes  pi     -       9k smart   answered  -        割引のテストを直して割引のテストを直して割引のテ…
0123456789-a  2 hours    pi     -       131k past  answered  -        Fix the cart total
";
    assert_eq!(three_sessions().run(&["sessions"]).ok(), expected);
}

#[test]
fn all_spans_projects_and_agents_and_counts_what_it_leaves_out() {
    let sealed = three_sessions();
    sealed.copy_fixture("copilot", ".copilot");
    let rows = sealed.run(&["sessions", "--all", "--json"]).json();
    assert_eq!(rows.as_array().unwrap().len(), 10);
    let stopped = &sealed.run(&["sessions", "5e9f", "--json"]).json()[0];
    assert_eq!([&stopped["agent"], &stopped["state"], &stopped["branch"]], ["copilot", "usage_limit", "main"]);
    let done = sealed.run(&["sessions", "--all", "--agent", "pi", "-n", "1"]);
    assert!(done.stderr.contains("2 older sessions") && done.stdout.contains("FOLDER"), "{done:#?}");
    assert!(sealed.run(&["sessions", "zz"]).refusal().contains("no session has the id `zz`"));
}

#[test]
fn a_session_names_its_newest_handoff_from_any_folder() {
    let mut sealed = three_sessions();
    let written = sealed.run(&["write", "--session", "fedcba98", "--json"]).json();
    sealed.project = sealed.home.clone();
    let rows = sealed.run(&["sessions", "--all", "--json"]).json();
    assert_eq!([&rows[0]["handoff"], &rows[1]["handoff"]], [&written["ref"], &json!(null)]);
}

#[test]
fn a_broken_file_is_reported_and_the_listing_goes_on() {
    let sealed = three_sessions();
    sealed.write(sealed.home.join(".copilot/session-state/broken/events.jsonl"), b"\0\xFF not JSON");
    sealed.write(
        sealed.home.join(".copilot/session-state/broken/workspace.yaml"),
        format!("cwd: {}", sealed.project.display()),
    );
    sealed.write(sealed.home.join(".local/share/opencode/opencode.db"), "No database. ".repeat(100));
    assert!(sealed.run(&["sessions"]).stderr.contains("broken/events.jsonl has no readable conversation"));
    let done = sealed.run(&["sessions", "--all"]);
    assert!(done.stderr.contains("opencode.db: file is not a database"), "{done:#?}");
    assert_eq!(done.ok().lines().count(), 4);
}

#[test]
fn a_secret_is_hidden_before_the_request_is_shortened() {
    let sealed = Sealed::new();
    let token = format!("ghp_{}", "Zq7Lm3Xv9Kd2".repeat(3));
    pi_session(&sealed, "project", "a", "18:00", &format!("Push the release branch with {token}"), 1);
    assert!(!sealed.run(&["sessions"]).ok().contains("Zq7Lm3"));
}

#[test]
fn no_sessions_is_no_error() {
    let done = Sealed::new().run(&["sessions"]);
    assert!(done.stderr.contains("handoff sessions --all"));
    assert_eq!(done.ok(), "");
}
