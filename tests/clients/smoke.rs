//! Each client can be driven at all. When a new version breaks the lab, these say where.

use crate::lab::{Client, Lab, SUMMARY, say, shell, usage_limit};

for_clients!(runs_a_command_headless: claude codex copilot gemini opencode pi);
fn runs_a_command_headless(client: Client) {
    let lab = Lab::start();
    let turn = lab.headless(client, "Multiply the numbers.", [shell("echo product-$((6 * 7))"), say("Multiplied.")]);
    assert_eq!(turn.done.code, 0, "{:#?}", turn.done);
    turn.requests[0].assert_has("Multiply the numbers.");
    turn.requests[0].assert_lacks("product-42");
    turn.requests[1].assert_has("product-42");
}

for_clients!(stops_at_a_usage_limit: claude codex copilot gemini opencode pi);
fn stops_at_a_usage_limit(client: Client) {
    let lab = Lab::start();
    let turn = lab.headless(client, "Go on until stopped.", [usage_limit()]);
    let output = format!("{}{}", turn.done.stdout, turn.done.stderr).to_lowercase();
    assert!(output.contains("limit"), "{:#?}", turn.done);
}

for_clients!(compacts_and_clears_in_a_terminal: claude codex copilot gemini opencode);
fn compacts_and_clears_in_a_terminal(client: Client) {
    let lab = Lab::start();
    let terminal = lab.terminal(client);
    terminal.turn("Count the quokkas.", [shell("seq 2000"), say("Counted them.").at(60_000)]);
    terminal.turn("Now the wombats.", [say("Those too.").at(61_000)]);
    terminal.compact();
    terminal.turn("Carry on.", [say("Carried on.")])[0].assert_has(SUMMARY);
    terminal.clear();
    terminal.turn("Start afresh.", [say("Started.")])[0].assert_lacks("Carry on.");
    terminal.quit();
}
