//! Work that moves from one client to another.

use std::fs;

use serde_json::json;

use crate::lab::{Client, mcp, say, shell, usage_limit};
use crate::shop::{self, FAILURE, NEXT_ACTION, REQUEST, RULE};

/// The client that takes over from `client`.
fn successor(client: Client) -> Client {
    match client {
        Client::Claude => Client::Codex,
        Client::Codex => Client::Claude,
        Client::Copilot => Client::Gemini,
        Client::Gemini => Client::OpenCode,
        Client::OpenCode => Client::Pi,
        Client::Pi => Client::Copilot,
        Client::OpenCode2 | Client::Qwen | Client::Cline | Client::Kilo => Client::Claude,
    }
}

for_clients!(another_client_picks_up_after_a_usage_limit: claude codex);
fn another_client_picks_up_after_a_usage_limit(client: Client) {
    let next = successor(client);
    let lab = shop::open(&[client, next]);
    lab.headless(client, &format!("{REQUEST} {RULE}"), [shop::run_tests(), usage_limit()]);

    let turn = lab.headless(next, "Pick up where we left off.", [mcp("pickup", json!({})), say("On it.")]);
    turn.requests[0].assert_lacks(FAILURE);
    turn.requests[1].assert_news(&[REQUEST, RULE, FAILURE, "usage limit"]);
}

for_clients!(another_client_picks_up_a_handoff: copilot gemini opencode opencode2 pi kilo);
fn another_client_picks_up_a_handoff(client: Client) {
    let next = successor(client);
    let lab = shop::open(&[client, next]);
    // The writer's transcript is made to look the older, so the project's newest would be the wrong one.
    let bystander = lab.home.join(".claude/projects").join(lab.project.to_str().unwrap().replace(['/', '.'], "-"));
    let record = json!({
        "type": "user", "uuid": "1", "sessionId": "bystander", "cwd": lab.project, "timestamp": "2020-01-01T00:00:00Z",
        "message": { "role": "user", "content": "What is a quokka?" },
    });
    let bystander = lab.write(bystander.join("0b0b0b0b-0000-4000-8000-000000000000.jsonl"), format!("{record}\n"));
    let tomorrow = std::time::SystemTime::now() + std::time::Duration::from_hours(24);
    fs::File::open(bystander).unwrap().set_modified(tomorrow).unwrap();

    let steps = [shop::run_tests(), shop::with_notes("write", &shop::notes()), say("Handed off.")];
    let first = shop::written_ref(&lab.headless(client, &format!("{REQUEST} {RULE}"), steps).requests[2]);

    let steps = [shell("handoff pickup"), shell("handoff write"), say("Handed on.")];
    let turn = lab.headless(next, "Pick up, and keep prices in cents.", steps);
    turn.requests[0].assert_lacks(NEXT_ACTION);
    turn.requests[0].assert_has(&format!("handoff pickup {first}"));
    shop::assert_picked_up(&turn.requests[1]);
    let second = lab.run(&["show", &shop::written_ref(&turn.requests[2])]).ok();
    for expected in [&format!("parent: {first}"), &format!("agent: {}", next.name()), "keep prices in cents", RULE] {
        assert!(second.contains(expected), "no {expected:?} in:\n{second}");
    }
}

#[test]
fn a_rule_and_a_failing_check_go_from_claude_to_qwen_to_cline() {
    let lab = shop::open(&[Client::Claude, Client::Qwen, Client::Cline]);
    let steps = [shop::run_tests(), shop::with_notes("write", &shop::notes()), say("Handed off.")];
    let first = shop::written_ref(&lab.headless(Client::Claude, &format!("{REQUEST} {RULE}"), steps).requests[2]);

    let steps = [mcp("pickup", json!({})), shell("handoff write"), say("Handed on.")];
    let turn = lab.headless(Client::Qwen, "Pick up, and keep prices in cents.", steps);
    turn.requests[0].assert_has(&format!("handoff pickup {first}"));
    shop::assert_picked_up(&turn.requests[1]);
    let second = shop::written_ref(&turn.requests[2]);

    let steps = [shell("true"), mcp("pickup", json!({})), shell("handoff write"), say("Handed on again.")];
    let turn = lab.headless(Client::Cline, "Go on with the work.", steps);
    // Its hooks reach the model only after a tool.
    turn.requests[1].assert_news(&[&format!("handoff pickup {second}")]);
    turn.requests[1].assert_lacks(RULE);
    turn.requests[2].assert_news(&[RULE, FAILURE, "keep prices in cents"]);
    let third = lab.run(&["show", &shop::written_ref(&turn.requests[3])]).ok();
    for expected in [&format!("parent: {second}"), "agent: cline", RULE, FAILURE] {
        assert!(third.contains(expected), "no {expected:?} in:\n{third}");
    }
}

#[test]
fn opencodes_sessions_are_read_across_its_upgrade() {
    let lab = shop::open(&[]);
    lab.headless(Client::OpenCode, "Count the quokkas.", [say("Seven.")]);
    lab.headless(Client::OpenCode2, &format!("{REQUEST} {RULE}"), [shop::run_tests(), say("It fails.")]);
    let pickup = lab.run(&["pickup"]).ok();
    assert!([REQUEST, RULE, FAILURE].iter().all(|fact| pickup.contains(fact)), "{pickup}");
    assert_eq!(lab.run(&["sessions", "--json"]).json().as_array().unwrap().len(), 2);
    let report = lab.run(&["doctor"]).stdout;
    assert!(report.contains("was read"), "{report}");
}

#[test]
fn a_write_in_codexs_sandbox_is_moved_in_by_the_next_call_outside() {
    // With no hooks, whose calls would be the next outside.
    let lab = shop::open(&[]);
    let steps = [shop::run_tests(), shop::with_notes("write", &shop::notes()), say("Handed off.")];
    let receipt = &lab.headless(Client::Codex, &format!("{REQUEST} {RULE}"), steps).requests[2];
    let waiting = std::path::PathBuf::from(receipt.capture(r"is saved in (\S+)"));
    assert!(waiting.starts_with(lab.home.join("tmp")) && waiting.exists(), "{}", receipt.news());

    let reference = shop::written_ref(receipt);
    assert!(lab.run(&["pickup", &reference]).ok().contains(NEXT_ACTION));
    assert!(!waiting.exists());
    fs::remove_dir_all(lab.home.join("tmp")).unwrap();
    assert!(lab.run(&["show", &reference]).ok().contains(NEXT_ACTION));
}
