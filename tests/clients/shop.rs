//! The work that the scenarios hand on: a cart whose one test fails.

use crate::lab::{Client, Lab, Request, Step, shell};

pub const REQUEST: &str = "The discount test is failing, so fix it.";
pub const RULE: &str = "Never change the signature of total().";
pub const NEXT_ACTION: &str = "Round once, after the discount.";
/// How a pickup reports [`run_tests`].
pub const FAILURE: &str = "`node --test` **failed**";

/// With `handoff` installed for each of `clients`.
pub fn open(clients: &[Client]) -> Lab {
    let lab = Lab::start();
    lab.write("cart.js", "exports.total = (price, discount) => price;\n");
    lab.write(
        "cart.test.js",
        "require('node:test')('discount', () => require('node:assert').equal(require('./cart').total(10, 0.2), 8));\n",
    );
    lab.commit("Add the cart");
    clients.iter().for_each(|&client| lab.install(client));
    lab
}

/// The pipe hides that they fail, as it often does.
pub fn run_tests() -> Step {
    shell("node --test 2>&1 | grep -E '^. (tests|pass|fail) '")
}

pub fn notes() -> String {
    format!("## Next action\n{NEXT_ACTION}\n\n## Verified facts\n- The discount is ignored (failed: `node --test`)\n")
}

/// Runs `handoff ARGUMENTS` with `notes`, as the skill says to.
pub fn with_notes(arguments: &str, notes: &str) -> Step {
    shell(format!("handoff {arguments} --notes - <<'NOTES'\n{notes}NOTES"))
}

/// The ref in the line that a write ends on.
#[track_caller]
pub fn written_ref(request: &Request) -> String {
    request.capture(r"Run `handoff pickup (\w+)`")
}

/// A pickup of [`REQUEST`], [`RULE`], [`run_tests`] and [`notes`] has just reached the model.
#[track_caller]
pub fn assert_picked_up(request: &Request) {
    let facts = "## Verified facts\n- The discount is ignored";
    request.assert_news(&[REQUEST, RULE, FAILURE, &format!("## Next action\n{NEXT_ACTION}"), facts]);
}
