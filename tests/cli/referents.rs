//! A short message takes its meaning from what it answers.

use crate::briefing::{ASK, draft};
use crate::next_action::action;
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

#[test]
fn a_number_picks_its_row_for_the_title_and_the_action() {
    let sealed = Sealed::new();
    let table =
        "| # | Todo |\n|---|---|\n| 1 | Translate the checkout page |\n| 2 | Compress product photos on upload |";
    Script::claude(&sealed, 1).said("What is left?").reply(table).said("2 seems easy");
    assert!(draft(&sealed).starts_with("# Handoff: Compress product photos on upload"), "{}", draft(&sealed));
    assert!(action(&sealed).contains("which means \"2 | Compress product photos"), "{}", action(&sealed));
}

#[test]
fn a_request_takes_the_list_under_the_heading_that_it_names() {
    let sealed = Sealed::new();
    let review =
        "## What it does\n1. Rounds once\n2. Caches rates\n\n## Minor findings\n1. A stale comment\n2. A noisy warning";
    Script::claude(&sealed, 1).said("Review the billing branch.").reply(review).said("Address the minor findings");
    let action = action(&sealed);
    assert!(action.contains("had listed \"1. A stale comment\", \"2. A noisy warning\""), "{action}");
}

#[test]
fn a_clarification_comes_with_what_it_clarifies() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Should we clean up the logging?").reply("It looks fine.").said("I meant the lines for this bug");
    assert!(action(&sealed).contains("which clarifies their \"Should we clean up the logging?\" [e1]"));
}

#[test]
fn a_rule_that_the_agent_meets_with_an_edit_opens_the_last_turn() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").reply("I chose banker's rounding for totals, because ledgers expect it.");
    script.said("Do not print raw cents.").edit("footer.py", "1");
    let draft = draft(&sealed);
    assert!(section(&draft, "Goal").contains("(still open):\n> Do not print raw cents."), "{draft}");
    assert!(section(&draft, "Decisions").starts_with("Unverified, and perhaps overtaken"), "{draft}");
}

#[test]
fn a_rule_that_only_points_keeps_the_sentence_before_it() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said(&format!("{ASK} Five files in demo/ are dirty. Do not commit or revert those."));
    let rule = "- \"Do not commit or revert those.\", said after \"Five files in demo/ are dirty.\" [e1]";
    assert_eq!(section(&draft(&sealed), "Constraints"), rule);
}

#[test]
fn a_command_s_name_orders_its_steps_and_lifts_a_ban_on_them() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(&format!("{ASK} Do not commit yet.")).edit("billing.py", "1").reply("Fixed.").said("/commit-push-pr");
    let steps = "Now commit the edits to `billing.py`, and push, and open the pull request.";
    assert!(action(&sealed).starts_with(steps), "{}", action(&sealed));
    assert!(!draft(&sealed).contains("## Constraints"));
}

#[test]
fn a_command_with_arguments_or_another_name_orders_nothing_and_lifts_no_ban() {
    for command in ["/commit-push-pr do not push", "/commit-no-push", "/push-notifications"] {
        let sealed = Sealed::new();
        Script::claude(&sealed, 1)
            .said(&format!("{ASK} Do not push yet."))
            .edit("billing.py", "1")
            .reply("Fixed.")
            .said(command);
        assert!(
            !action(&sealed).contains(", and push") && !action(&sealed).starts_with("Now push"),
            "{}",
            action(&sealed)
        );
        assert!(section(&draft(&sealed), "Constraints").contains("push"), "{}", draft(&sealed));
    }
}

#[test]
fn an_item_that_is_left_out_is_not_the_one_that_was_chosen() {
    for answer in ["fix all except 1", "skip 1", "don't fix 1", "1 is wrong, fix the rest"] {
        let sealed = Sealed::new();
        let list = "1. Delete the legacy tables from production\n2. Rename the total helper";
        Script::claude(&sealed, 1).said("Review the billing module.").reply(list).said(answer);
        assert!(
            !action(&sealed).contains("which means") && !draft(&sealed).starts_with("# Handoff: Delete"),
            "{answer}"
        );
    }
}

#[test]
fn rules_that_point_at_different_things_both_outlast_a_commit() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said(&format!("{ASK} Five files in demo/ are dirty. Do not commit those."))
        .edit("billing.py", "1")
        .reply("Fixed.");
    script.said("The dumps in data/ are private. Do not commit those.").reply("Noted.").said("Commit the tax fix.");
    let draft = draft(&sealed);
    assert!(["demo/", "data/"].iter().all(|things| section(&draft, "Constraints").contains(things)), "{draft}");
}
