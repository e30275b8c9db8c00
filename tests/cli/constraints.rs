//! Which of the person's sentences stand under Constraints.

use crate::briefing::{ASK, draft};
use crate::drafting::{RED, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

#[test]
fn only_what_outlasts_a_request_is_a_constraint() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(&format!("{ASK} Make sure the ledger still opens. Never push to main.")).edit("billing.py", "1");
    script.reply("Done. A draft of the notice:\n\nDo not pay an invoice twice.");
    script.said("Shorten this notice\n\nDo not pay an invoice twice.").reply("Shortened.");
    script.said("The sum is too high up, it should not be in the header. Keep the currency sign.").reply("Moved.");
    script.said("If the export is slow, don't show it. i dont want that.").reply("Hidden.");
    let constraints = "- \"Never push to main.\" [e1]\n- \"Keep the currency sign.\" [e6]";
    assert_eq!(section(&draft(&sealed), "Constraints"), constraints);
}

#[test]
fn a_chain_drops_a_reversed_rule_and_tells_the_writer_what_it_passes_on() {
    let sealed = Sealed::new();
    let first = Script::claude(&sealed, 1);
    first.said(&format!("{ASK} Never touch the migrations. Use pnpm, not npm.")).ran(TESTS, 1, RED).reply("Red.");
    let reference = first.write("## Open decisions\n- Which currency is the default?\n");
    let second = Script::claude(&sealed, 2);
    second.handoff(&["pickup", &reference], "").ok();
    second.said("You can touch the migrations now.").reply("Good.");
    let receipt = second.handoff(&["write", "--notes", "-"], "## Next action\nAdd the column.\n").ok();
    for passed_on in ["Use pnpm, not npm.", "Which currency is the default?"] {
        assert!(receipt.contains(&format!("unless you list it under Retired: {passed_on}")), "{receipt}");
    }
    let pickup = sealed.run(&["pickup"]).ok();
    assert_eq!(section(&pickup, "Constraints"), format!("- \"Use pnpm, not npm.\" [{reference}:e1]"));
    assert!(section(&pickup, "Unresolved work").contains("**failed**"), "{pickup}");
}

#[test]
fn a_habit_binds_without_the_errands_around_it_and_an_applied_correction_does_not() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said(ASK)
        .reply("I have a plan.")
        .said("Go ahead with the rounding, make small commits, and tell me the sum.");
    script
        .edit("billing.py", "1")
        .reply("Done.")
        .said("Use a bold line above the total instead of the grey box in the billing table.");
    script.edit("billing.py", "2").reply("Moved.");
    assert_eq!(section(&draft(&sealed), "Constraints"), "- \"make small commits\" [e3]");
}

#[test]
fn a_plain_order_takes_back_a_ban_that_came_in_passing() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Write the plan for the rounding to a file, don't commit.").reply("Written.");
    assert!(draft(&sealed).contains("## Constraints"));
    script.said("Commit");
    assert!(!draft(&sealed).contains("## Constraints"));
}

#[test]
fn a_rule_outlasts_the_edit_the_commit_and_the_other_work_after_it() {
    for rule in [
        "Ask me before deleting files, and don't commit.",
        "Use pnpm for installing and running scripts in this repo, not npm or yarn.",
        "Use the staging database here, do not touch production.",
        "For the parser, write tests first, but skip that for the UI.",
    ] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        script.said(ASK).reply("I see it.").said(rule).edit("billing.py", "1").reply("Done.").said("ok commit");
        assert!(section(&draft(&sealed), "Constraints").contains(rule), "{rule}");
    }
}

#[test]
fn a_ban_in_a_refusal_lasts_only_if_it_names_its_object() {
    for (reason, lasts) in [
        ("Do not touch the migrations folder, it is shared.", true),
        ("Do not delete files that are new.", true),
        ("don't check this in", false),
    ] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        let refusal = format!(
            "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n{reason}"
        );
        script.said(ASK).tool("Bash", serde_json::json!({"command": "git rm -r migrations"}), &refusal, true);
        script.reply("Understood.").said("Now translate the checkout page into Polish.").edit("pl.py", "1");
        assert_eq!(draft(&sealed).contains("## Constraints"), lasts, "{}", draft(&sealed));
    }
}
