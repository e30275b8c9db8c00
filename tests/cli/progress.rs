//! What the agent has done of a turn that was cut short is not ordered again, and what it has not come to is named.

use serde_json::json;

use crate::briefing::{ASK, draft};
use crate::drafting::{GREEN, RED, TESTS};
use crate::next_action::action;
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

const PLAN: &str = "Implement the following plan:\n\n# Round totals once\n\n## Context\n- `legacy.py` rounds each line.\n\n\
    ## Changes\n### 1. Round the sum (`billing.py`)\n**File:** `src/context/export.py` (lines 3-9)\n- `sample.py` → rounded\n- `rest.py:72` calls it\n- `console.log` the total\n\
    - `vat.py`: no changes\n\nSee also `report.py`.";

#[test]
fn a_plan_s_files_that_are_not_edited_yet_are_named() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(PLAN).reply("Let me read the code.");
    assert!(!action(&sealed).contains("plan also names"));
    script.edit("billing.py", "1");
    assert!(action(&sealed).contains("The plan also names `export.py`, not edited so far."), "{}", action(&sealed));
    script.edit("src/export.py", "1");
    assert!(!action(&sealed).contains("plan also names"));
}

#[test]
fn after_a_look_the_edits_so_far_are_told_and_not_ordered() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("I'll round the invoice sum once in billing:").edit("billing.py", "1");
    script.reply("Let me check where the export sums its lines.").ran("grep -rn sum .", 0, "export.py:3: sum");
    let action = action(&sealed);
    assert!(action.starts_with("Go on with the request"), "{action}");
    let so_far =
        "So far it has edited `billing.py`, beginning with \"I'll round the invoice sum once in billing:\" [e2].";
    assert!(action.contains(&format!("{so_far} Then run the project's tests or build.")), "{action}");
}

#[test]
fn after_a_tick_the_first_open_todo_leads() {
    let sealed = Sealed::new();
    let todos =
        json!([{"content": "Add the field", "status": "completed"}, {"content": "Fill it in", "status": "pending"}]);
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Now add the field to the invoice:").edit("invoice.py", "1");
    script.tool("TodoWrite", json!({"todos": todos}), "ok", false);
    assert!(action(&sealed).starts_with("Do the todo \"Fill it in\". That is part of"), "{}", action(&sealed));
}

#[test]
fn todos_that_later_work_passed_by_are_old_and_after_a_commit_no_open_work() {
    let sealed = Sealed::new();
    let todos =
        json!([{"content": "Add the field", "status": "completed"}, {"content": "Fill it in", "status": "pending"}]);
    let script = Script::claude(&sealed, 1);
    script.said(ASK).tool("TodoWrite", json!({"todos": todos}), "ok", false).reply("Rounded.");
    script.said("Translate the checkout page into Polish.").edit("pl.py", "1").reply("Translated.");
    script.said("Compress the product photos on upload.").edit("upload.py", "1").reply("Compressed.");
    assert!(section(&draft(&sealed), "Unresolved work").contains("may be done or dropped: Fill it in"));
    script.ran("git commit -qam Compress", 0, "");
    assert!(
        !draft(&sealed).contains("## Unresolved") && section(&draft(&sealed), "Session state").contains("Fill it in")
    );
}

#[test]
fn one_passing_check_does_not_end_a_turn_while_another_is_stale() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran(TESTS, 0, GREEN).edit("billing.py", "1").ran("ruff check", 0, "All checks passed!");
    let owed = action(&sealed);
    assert!(owed.contains(&format!("Then run `{TESTS}` again, which is stale.")) && !owed.contains("Report"), "{owed}");
    script.ran(TESTS, 0, &format!("ERROR: no settings file\n{GREEN}"));
    let done = action(&sealed);
    assert!(done.starts_with("Report to the person") && done.contains(&format!("`{TESTS}` passed [e5].")), "{done}");
}

#[test]
fn a_commit_does_not_end_a_request_in_steps() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Add the rounding fix in one commit, then its test in another.").edit("billing.py", "1");
    script.ran("git commit -am Round", 0, "[main 1a2b3c4] Round");
    assert!(action(&sealed).starts_with("Go on with the request"), "{}", action(&sealed));
}

#[test]
fn a_failure_whose_tests_were_printed_as_passing_is_not_ordered_again() {
    for (later, is_ordered) in [("--- PASS: TestRound (0.1s)", false), ("--- PASS: TestRounding (0.1s)", true)] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        script.said(ASK).ran("go test ./...", 1, "--- FAIL: TestRound (0.1s)\nFAIL\nFAIL\tshop\t0.2s");
        script.edit("billing.go", "1").ran("go test -run TestRo -v . | grep -e ---", 0, later).edit("vat.go", "1");
        assert_eq!(action(&sealed).contains("fix what still fails"), is_ordered, "{}", action(&sealed));
    }
}

#[test]
fn a_failure_that_a_review_came_across_is_listed_and_not_ordered() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Review the discount branch.").ran(TESTS, 1, RED).reply("One test fails, on the discount.");
    assert!(section(&draft(&sealed), "Unresolved work").contains("**failed**"));
    assert!(action(&sealed).starts_with("Ask the person what comes next"), "{}", action(&sealed));
}

#[test]
fn a_failed_look_is_no_step() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said(ASK).ran("printf '== vat\\n' && cat vat.py", 1, "cat: vat.py: No such file");
    assert!(action(&sealed).starts_with("Take up the request"), "{}", action(&sealed));
}

#[test]
fn after_a_command_that_names_no_step_the_request_leads_and_a_question_is_owed_its_answer() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Why do invoice totals differ by a cent?").ran("python3 probe.py", 1, "");
    let expected = "Go on with the answer to \"Why do invoice totals differ by a cent?\" [e1]. \
                    Start from the result of `python3 probe.py` [e2]. Then answer the person.";
    assert!(action(&sealed).starts_with(expected), "{}", action(&sealed));
    script.ran("python3 probe.py", 1, "3 rows violate the constraint");
    assert!(action(&sealed).starts_with("Deal with the failure of"), "{}", action(&sealed));
}

#[test]
fn what_the_agent_decided_many_replies_ago_is_not_shown_as_current() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("I chose banker's rounding for totals, because ledgers expect it.").edit("billing.py", "1");
    script.reply("Next file.").edit("cart.py", "1");
    assert!(section(&draft(&sealed), "Decisions").starts_with("From the last turn"));
    for file in ["vat.py", "export.py", "footer.py"] {
        script.reply("Next file.").edit(file, "1");
    }
    assert!(section(&draft(&sealed), "Decisions").starts_with("Unverified, and perhaps overtaken"));
}

#[test]
fn a_plan_that_was_approved_is_not_presented_again() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    let todos = json!({"todos": [{"content": "Round the sum", "status": "pending"}]});
    script.said(ASK).reply("Let me write the plan.").edit("plan.md", "1");
    script.tool("ExitPlanMode", json!({"plan": "# Round totals once"}), "User has approved your plan.", false);
    assert!(action(&sealed).starts_with("Take up the plan \"Round totals once\" [e4]."), "{}", action(&sealed));
    script.tool("TodoWrite", todos, "ok", false);
    assert!(action(&sealed).starts_with("Do the todo \"Round the sum\"."), "{}", action(&sealed));
    script.reply("That needs another plan.").calls("ExitPlanMode", json!({"plan": "# Round each line"}));
    assert!(action(&sealed).starts_with("Ask the person whether to carry out"), "{}", action(&sealed));
}

#[test]
fn a_label_in_bold_does_not_end_a_turn() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said(ASK).edit("billing.py", "1").reply("**Fix 2: the export of totals:**");
    assert!(section(&draft(&sealed), "Goal").starts_with("The request (still open)"));
}

#[test]
fn a_wait_is_over_once_its_notice_has_come() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("I'll wait for the export job, and round its totals.");
    script.said("<task-notification><task-id>a1</task-id><status>completed</status></task-notification>");
    script.ran("cat export.log", 0, "12 totals");
    assert!(action(&sealed).contains("The agent had got past \"I'll wait"), "{}", action(&sealed));
}

#[test]
fn the_step_that_several_looks_serve_is_quoted_with_the_last_of_them() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Now item 3, the export.").ran("cat export.py", 0, "sum");
    script.reply("Let me check how the monthly ledger report imports its helpers.").ran("cat report.py", 0, "import");
    assert!(action(&sealed).contains("after \"Now item 3, the export.\" [e2]"), "{}", action(&sealed));
}

#[test]
fn a_workaround_goes_once_the_plain_command_works() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("go test ./...", 1, "FAIL").ran("env GOFLAGS=-mod=mod go test ./...", 0, "ok  \tshop\t0.1s");
    assert!(draft(&sealed).contains("worked where"));
    script.edit("go.mod", "1").ran("go test ./...", 0, "ok  \tshop\t0.1s");
    assert!(!draft(&sealed).contains("worked where"));
}

#[test]
fn words_that_only_lead_up_to_a_call_are_not_quoted() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Now add the `round_cents` helper next to `subtotal`:").edit("billing.py", "1");
    script.reply("Now I'll keep `Decimal` in the ledger, because floats drift by cents:").edit("ledger.py", "1");
    script.reply("Done.").said("Thanks, and what about the export?").reply("It needs no change.");
    assert!(!draft(&sealed).contains("round_cents") && draft(&sealed).contains("floats drift"), "{}", draft(&sealed));
}

#[test]
fn a_todo_or_a_plan_s_file_is_not_ordered_after_the_person_has_spoken() {
    let sealed = Sealed::new();
    let todos =
        json!([{"content": "Round once", "status": "completed"}, {"content": "Push to main", "status": "pending"}]);
    let script = Script::claude(&sealed, 1);
    script.said(PLAN).edit("billing.py", "1").tool("TodoWrite", json!({"todos": todos}), "ok", false);
    script.said("[Request interrupted by user]").said("Don't push, and don't touch the export.");
    assert!(!action(&sealed).contains("Push to main") && !action(&sealed).contains("plan also"), "{}", action(&sealed));
}

#[test]
fn a_failure_leads_when_the_person_insists_or_only_mentions_a_review() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Get the suite green so that it is ready for review.").ran(TESTS, 1, RED).reply("One test fails.");
    assert!(action(&sealed).starts_with("Make `"), "{}", action(&sealed));
    script.said("Why?").reply("It looks flaky.");
    assert!(action(&sealed).contains("seem mended or beside its work"), "{}", action(&sealed));
    script.said("Yes, that one is flaky. Don't fix it.").reply("Understood.");
    assert!(!action(&sealed).starts_with("Make `"), "{}", action(&sealed));
    script.said("It is not flaky.").reply("You are right.");
    assert!(action(&sealed).starts_with("Make `"), "{}", action(&sealed));
}
