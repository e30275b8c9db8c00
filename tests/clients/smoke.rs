//! Each client can be driven at all. When a new version breaks the lab, these say where.

use crate::lab::{Client, Lab, say, shell};

for_clients!(runs_a_command_headless: claude codex copilot gemini opencode pi);
fn runs_a_command_headless(client: Client) {
    let lab = Lab::start();
    let turn = lab.headless(client, "Multiply the numbers.", [shell("echo product-$((6 * 7))"), say("Multiplied.")]);
    assert_eq!(turn.done.code, 0, "{:#?}", turn.done);
    turn.requests[0].assert_has("Multiply the numbers.");
    turn.requests[0].assert_lacks("product-42");
    turn.requests[1].assert_has("product-42");
}
