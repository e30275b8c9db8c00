//! A side task that goes to another client, and comes back.

use crate::lab::{Client, say, shell};
use crate::shop::{self, REQUEST, RULE};

const FINDING: &str = "Refunds round half up, because the bank does.";

for_clients!(a_return_comes_with_the_next_prompt_once: claude codex);
fn a_return_comes_with_the_next_prompt_once(parent: Client) {
    let child = if parent == Client::Claude { Client::Codex } else { Client::Claude };
    let lab = shop::open(&[parent, child]);
    let terminal = lab.terminal(parent);
    let fork = shop::with_notes("fork 'How do refunds round?'", "## Next action\nRead the bank's rules.\n");
    let requests = terminal.turn(&format!("{REQUEST} {RULE}"), [shop::run_tests(), fork, say("Forked.")]);
    let line = requests[2].capture(r"(Run `handoff pickup .*)");

    let pickup = shell(format!("handoff pickup {}", shop::written_ref(&requests[2])));
    let give_back = shop::with_notes("return", &format!("## Decisions\n- {FINDING}\n"));
    let turn = lab.headless(child, &line, [pickup, give_back, say("Returned.")]);
    turn.requests[1].assert_news(&["How do refunds round?", "Read the bank's rules.", RULE, "handoff return"]);

    terminal.turn("Go on with the discount.", [say("Went on.")])[0].assert_news(&["# Return: ", FINDING]);
    terminal.wait_for("a side task has returned");
    assert_eq!(terminal.turn("And further.", [say("Went further.")])[0].count(FINDING), 1);
}
