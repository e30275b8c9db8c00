//! `status`, and its line for Claude Code.

use serde_json::json;

use crate::inspect::with_recorded_sessions;
use crate::sealed::{Sealed, fixture};

#[test]
fn the_zone_follows_the_settings() {
    let mut sealed = with_recorded_sessions();
    for (limit, zone) in [("123060", "past"), ("130000", "nearing"), ("200000", "smart")] {
        sealed.set("HANDOFF_ZONE_SMART", limit);
        let report = sealed.run(&["status", "--json", "--session", "f7526b54"]).json();
        assert_eq!(
            [&report["context_tokens"], &report["zone"], &report["state"]],
            [&json!(123_060), &json!(zone), &json!("usage_limit")]
        );
    }
}

#[test]
fn growth_is_measured_between_turns() {
    let sealed = Sealed::new();
    let turn = |tokens: u64| {
        let prompt = json!({"type": "user", "sessionId": "s", "message": {"content": "Go on."}});
        let reply =
            |tokens| json!({"type": "assistant", "message": {"content": "Done.", "usage": {"input_tokens": tokens}}});
        format!("{prompt}\n{}\n{}\n", reply(tokens - 500), reply(tokens))
    };
    sealed.write("s.jsonl", [60_000, 65_000, 80_000].map(turn).concat());
    let text = sealed.run(&["status", "--session", "s.jsonl"]).ok();
    assert!(text.contains("10,000 tokens a turn; room for about 4 turns"), "{text}");
}

#[test]
fn a_usage_limit_shows_until_it_is_reset() {
    let mut sealed = with_recorded_sessions();
    let status = |sealed: &Sealed| sealed.run(&["status", "--session", "01a2ae34-48a8"]).ok();
    assert!(status(&sealed).contains("100% of the limit, until 2026-12-26 15:46 UTC"));
    sealed.set("HANDOFF_NOW", "2026-12-27T00:00:00Z");
    assert!(!status(&sealed).contains("of the limit"));
}

#[test]
fn a_compaction_makes_the_size_unknown() {
    let report = with_recorded_sessions().run(&["status", "--json", "--session", "0fde01fc"]).json();
    assert_eq!([&report["context_tokens"], &report["state"]], [&json!(null), &json!("compacted")]);
}

#[test]
fn the_status_line_needs_no_transcript() {
    let mut sealed = Sealed::new();
    sealed.set("NO_COLOR", "1");
    let line = |input: &[u8]| sealed.run_with_input(&["status", "--statusline"], input);
    assert_eq!(
        line(&std::fs::read(fixture("claude/status-line.json")).unwrap()).ok(),
        "125k/120k past the smart zone\n"
    );
    assert_eq!(line(br#"{"rate_limits": {"five_hour": {"used_percentage": 91}}}"#).ok(), "fresh context · usage 91%\n");
    assert!(line(b"").refusal().contains("--statusline reads the JSON"));
}
