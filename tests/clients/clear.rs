//! Write, `/clear`, and go on, in one terminal.

use serde_json::json;

use crate::lab::{Client, mcp, say};
use crate::shop::{self, NEXT_ACTION, REQUEST, RULE};

for_clients!(delivers_the_handoff_just_written: claude codex copilot gemini opencode opencode2 pi qwen);
fn delivers_the_handoff_just_written(client: Client) {
    let lab = shop::open(&[client]);
    let terminal = lab.terminal(client);
    let steps = [shop::run_tests(), shop::with_notes("write", &shop::notes()), say("Handed off.")];
    let requests = terminal.turn(&format!("{REQUEST} {RULE}"), steps.map(|step| step.at(125_000)));
    let first = shop::written_ref(&requests[2]);

    // The MCP server outlives `/clear`, and must still find the session that calls.
    terminal.clear();
    let write = mcp("write", json!({ "notes": "## Next action\nAdd a test for refunds.\n" }));
    let requests = terminal.turn("Go on, and keep prices in cents.", [write, say("Handed off again.")]);
    shop::assert_picked_up(&requests[0]);
    requests[0].assert_lacks("After the notes were written");
    requests[1].assert_lacks("left the smart zone");
    let second = lab.run(&["show", &shop::written_ref(&requests[1])]).ok();
    for expected in [&format!("parent: {first}"), "keep prices in cents", RULE] {
        assert!(second.contains(expected), "no {expected:?} in:\n{second}");
    }
    assert!(!second.contains(NEXT_ACTION), "{second}");

    terminal.clear();
    terminal.turn("Go on.", [say("Went on.")])[0].assert_news(&["## Next action\nAdd a test for refunds.", RULE]);

    // Nothing was written this time, so a fresh start stays fresh.
    terminal.clear();
    terminal.turn("Something else.", [say("Done that.")])[0].assert_lacks(RULE);
}
