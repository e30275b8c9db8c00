//! One long session: the heads-up, the warning, and what a compaction gets back.

use serde_json::json;

use crate::lab::{Client, Request, SUMMARY, say, shell, tool};
use crate::shop::{self, FAILURE, REQUEST, RULE};

const HEADS_UP: &str = "handoff: the context is at";
pub const WARNING: &str = "has left the smart zone";
pub const REMINDER: &str = "what still holds after the compaction";

for_clients!(warns_once_and_restores_after_a_compaction: claude codex copilot gemini opencode opencode2 pi);
fn warns_once_and_restores_after_a_compaction(client: Client) {
    let lab = shop::open(&[client]);
    let terminal = lab.terminal(client);
    let assert_shown = |text: &str| {
        // It shows nothing that a hook prints.
        if client != Client::Copilot {
            terminal.wait_until_seen(text);
        }
    };

    terminal.turn(REQUEST, [shop::run_tests(), say("It fails.")]);
    terminal.turn(&format!("Find the cause first. {RULE}"), [say("Found it.").at(102_000)]);

    // A client may record a reply's size only after its hooks have run, so each notice may come one event later.
    let steps = [shell("seq 2000").at(121_000), shell("true").at(122_000), shell("true").at(123_000)];
    let requests =
        terminal.turn("Look at the rounding in the cart.", steps.into_iter().chain([say("Looked.").at(124_000)]));
    requests[0].assert_lacks(WARNING);
    assert_eq!(requests[2].count(WARNING), 1);
    assert_shown(HEADS_UP);
    assert_shown(WARNING);

    let requests = terminal.turn("Now check how the totals are printed.", [say("Checked.").at(125_000)]);
    assert_eq!(requests[0].count(WARNING), 1);
    requests[0].assert_lacks(HEADS_UP);

    terminal.compact();
    let requests = terminal.turn("Carry on.", [shell("true"), shell("true"), say("Carried on.")]);
    requests[0].assert_has(SUMMARY);
    assert_reminded(&requests[0]);
    assert_eq!(requests[2].count(REMINDER), 1);
    assert!(requests.iter().all(|request| !request.news().contains(WARNING)));

    terminal.turn("Read it all.", [say("Read it.").at(126_000)]);
    terminal.turn("Sum it up.", [say("Now this.").at(127_000)])[0].assert_news(&[WARNING, "126,0"]);
}

for_clients!(restores_after_a_compaction_mid_turn: claude codex opencode);
fn restores_after_a_compaction_mid_turn(client: Client) {
    let lab = shop::open(&[client]);
    let full = match client {
        Client::Claude => 375_000,
        Client::Codex => 250_000,
        _ => 195_000,
    };
    // Claude Code compacts only a conversation of several rounds.
    let steps = [shop::run_tests(), shell("true"), shell("true"), shell("true").at(full), shell("true"), say("Done.")];
    let turn = lab.headless(client, &format!("{REQUEST} {RULE}"), steps);
    assert_eq!(lab.model.compactions(client), 1);
    assert_reminded(&turn.requests[5]);
    assert!(!turn.requests[5].news().contains(WARNING));
}

#[track_caller]
fn assert_reminded(request: &Request) {
    assert_eq!(request.count(REMINDER), 1);
    let reminder = request.capture(&format!("(?s){REMINDER}(.*?)## Run / Verify"));
    assert!([REQUEST, RULE, FAILURE].iter().all(|kept| reminder.contains(kept)), "{reminder}");
}

for_clients!(a_subagent_is_told_nothing: claude opencode);
fn a_subagent_is_told_nothing(client: Client) {
    let lab = shop::open(&[client]);
    let task = |kind| json!({ "description": "Count", "prompt": "Count the quokkas.", "subagent_type": kind });
    let delegate = match client {
        Client::Claude => {
            let mut task = task("general-purpose");
            task["run_in_background"] = json!(false);
            tool("Agent", task)
        }
        _ => tool("task", task("general")),
    };
    let steps = [delegate, shell("true"), shell("true"), say("Seven."), shell("true"), say("There are seven.")];
    let turn = lab.headless(client, REQUEST, steps.map(|step| step.at(125_000)));
    turn.requests[3].assert_lacks(REQUEST);
    turn.requests[3].assert_lacks(WARNING);
    assert_eq!(turn.requests[5].count(WARNING), 1);
}

// VS Code's hooks lie in a folder that Copilot CLI loads too.
for_clients!(warns_once_beside_the_hooks_of_vscode: copilot);
fn warns_once_beside_the_hooks_of_vscode(client: Client) {
    let lab = shop::open(&[client]);
    lab.run(&["install", "vscode"]).ok();
    let steps = [shell("true").at(121_000), shell("true").at(122_000), shell("true").at(123_000), say("Done.")];
    assert_eq!(lab.headless(client, REQUEST, steps).requests[3].count(WARNING), 1);
}
