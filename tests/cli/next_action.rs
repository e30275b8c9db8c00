//! The action after a turn that was cut short names its step, and the steps that are still owed.

use serde_json::json;

use crate::briefing::{ASK, draft};
use crate::drafting::{GREEN, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

pub fn action(sealed: &Sealed) -> String {
    section(&draft(sealed), "Next action").into()
}

#[test]
fn a_commit_that_was_asked_for_names_its_files_until_it_is_made() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").edit("vat.py", "1").reply("Fixed.").said("ok, commit and push");
    assert!(action(&sealed).starts_with("Now commit the edits to `vat.py`, `billing.py`, and push."));

    script.ran("git commit -am Round", 0, "[main 1a2b3c4] Round");
    let action = action(&sealed);
    assert!(
        action.contains("Then push.") && !action.contains("commit the edits") && !action.contains("Report"),
        "{action}"
    );
}

#[test]
fn what_was_forbidden_pasted_or_only_spoken_of_is_not_owed() {
    for request in [
        "Fix the rounding. Don't commit and push.",
        "Fix the rounding. Do not stage, commit, or push anything.",
        "Fix the rounding. I'll review it, then commit and push myself.",
        "Fix the rounding. If I approve, commit and push.",
        "Fix the rounding. Commit only after the review.",
        "Fix the rounding. Ask me before you commit and push.",
        "Fix the rounding. Hold off on the commit and push.",
        "Fix the rounding. Wait for the review, then commit and push.",
        "Fix the rounding. Skip `cargo test --all`, it wipes the database.",
        "Fix the rounding. `cargo test --all` is not safe here.",
        "Fix the rounding. `cargo test --all` is green.",
        "Fix the rounding. No commit, no push.",
        "Commit abc123 broke the rounding.",
        "Push notifications are broken on Android.",
        "It says:\nerror: push target refs: no object",
        "Fix the rounding. Don't run `pytest tests/live`, it charges real cards.",
        "Fix this report:\n> It shows with `pytest -q tests`.",
        "Fix the rounding, and see `rm -rf data && npm test`.",
    ] {
        let sealed = Sealed::new();
        Script::claude(&sealed, 1).said(request).edit("billing.py", "1");
        assert!(action(&sealed).contains("Then run the project's tests or build. That is part of"), "{request}");
    }
}

#[test]
fn later_words_of_the_person_s_cancel_what_was_owed() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Fix the rounding, then commit and push.").edit("billing.py", "1");
    assert!(action(&sealed).contains("commit the edits to `billing.py`, and push."));
    script.reply("Shall I push?").said("no").edit("billing.py", "2");
    assert!(!action(&sealed).contains("and push. That"), "{}", action(&sealed));
    script.said("Don't commit or push.");
    assert!(!action(&sealed).contains("commit the edits"), "{}", action(&sealed));
}

#[test]
fn a_short_answer_comes_with_the_request_that_it_narrows() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Add a field for the terminal to the form.").reply("There are two forms.").said("yeah bug report only");
    assert!(action(&sealed).contains("after their \"Add a field for the terminal to the form.\" [e1]"));
}

#[test]
fn a_step_that_was_promised_stays_until_the_agent_speaks_of_it() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("I'll trace the rounding, then I'll document the ledger format.");
    script.reply("I'm patching the decimal context of the invoice total.").edit("billing.py", "1");
    assert!(action(&sealed).contains("It had also promised \"I'll trace the rounding, then I'll document"));
    script.reply("Next is the ledger format.").edit("ledger.py", "1");
    assert!(!action(&sealed).contains("promised"));
}

#[test]
fn a_look_that_was_taken_is_not_ordered_again() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Let me check where the invoice totals are summed.");
    assert!(action(&sealed).starts_with("Do what the agent said it would: \"Let me check where"));
    script.ran("grep -rn total .", 0, "billing.py:3: total = 0");
    let action = action(&sealed);
    assert!(action.starts_with(&format!("Go on with the request \"{ASK}\"")), "{action}");
    assert!(action.contains("has taken that look [e3]"), "{action}");
}

#[test]
fn a_merge_that_stopped_is_owed_until_it_is_concluded_or_given_up() {
    for end in ["git commit --no-edit", "git merge --abort", "git reset --merge"] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        script.said("Bring the branch up to date.");
        script.ran("git merge main", 1, "CONFLICT (content): Merge conflict in vat.py").reply("Both sides are needed.");
        let step = "Now conclude the `git merge` that stopped on conflicts in `vat.py` [e2].";
        assert!(action(&sealed).starts_with(step), "{}", action(&sealed));
        script.said("Do the callers need a change?").reply("No.");
        assert!(action(&sealed).starts_with(step), "{}", action(&sealed));
        script.ran(end, 0, "").reply("Done.");
        assert!(!action(&sealed).contains("conclude"), "{end}");
    }
}

#[test]
fn a_verdict_of_failure_outranks_exit_code_0() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said(ASK).ran("./grade totals", 0, "RESULT: FAIL (0/1)\nAn update is available.");
    assert!(action(&sealed).starts_with("Find out why `./grade totals` printed `RESULT: FAIL (0/1)` [e2]."));
}

#[test]
fn an_edit_with_no_result_keeps_a_passing_check_from_ending_the_turn() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").ran(TESTS, 0, GREEN).calls("Edit", json!({"file_path": "/shop/vat.py"}));
    assert!(action(&sealed).starts_with("Go on with the request"));
    script.calls("Edit", json!({"file_path": "/shop/vat.py", "new_string": "total = round(total)\n".repeat(9)}));
    assert!(action(&sealed).contains("See whether `Edit` on `/shop/vat.py` [e5] went through."));
}

#[test]
fn an_edit_that_failed_is_told_until_its_file_is_edited() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    let edit = json!({"file_path": sealed.project.join("vat.py"), "new_string": "total = round(total)\n".repeat(9)});
    script.said(ASK).reply("I will round in both places.").tool(
        "Edit",
        edit,
        "<tool_use_error>String to replace not found</tool_use_error>",
        true,
    );
    script.edit("tests/vat.py", "1").ran("pytest tests/test_vat.py", 0, GREEN);
    let told = "This did not go through: `Edit` on `vat.py` [e3], printing `String to replace not found`.";
    assert!(action(&sealed).contains(told), "{}", action(&sealed));
    script.edit("vat.py", "1");
    assert!(!action(&sealed).contains("go through"));
}

#[test]
fn a_bare_fix_names_what_the_agent_had_listed() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said("Review the billing module.")
        .reply("Two faults:\n\n1. VAT is rounded twice\n2. Refunds lose their sign");
    script.said("fix them all");
    assert!(action(&sealed).contains("listed \"1. VAT is rounded twice\", \"2. Refunds lose their sign\" [e2]"));
}

#[test]
fn a_reply_that_the_client_marks_as_on_the_way_ends_no_turn() {
    let words = "Both fixes are small. The first is in the total.";
    let (claude, codex) = (Sealed::new(), Sealed::new());
    let message = json!({"role": "assistant", "content": [{"type": "text", "text": words}], "stop_reason": "tool_use"});
    let script = Script::claude(&claude, 1);
    script.said(ASK).append(json!({"type": "assistant", "message": message}));
    let payload = json!({"type": "agent_message", "message": words, "phase": "commentary"});
    Script::codex(&codex, 1).said(ASK).append(json!({"type": "event_msg", "payload": payload}));
    for sealed in [&claude, &codex] {
        assert!(action(sealed).starts_with("Go on from the agent's last words"), "{}", action(sealed));
    }
    script.reply("Fixed.");
    assert!(action(&claude).starts_with("Ask the person what comes next"));
}

#[test]
fn a_notice_after_the_last_turn_is_to_be_read() {
    let sealed = Sealed::new();
    let notice = "<task-notification><task-id>b1</task-id><status>completed</status>\
                  <summary>The nightly export finished</summary></task-notification>";
    Script::claude(&sealed, 1).said(ASK).reply("The export is still running.").said(notice);
    let action = action(&sealed);
    assert!(action.starts_with("Act on the notice") && action.contains("The nightly export finished"), "{action}");
}

#[test]
fn the_checks_that_a_request_names_are_owed_until_they_run() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said(&format!("{ASK} Verify with `{TESTS}` and `ruff check .`."))
        .edit("billing.py", "1")
        .ran(TESTS, 0, GREEN);
    assert!(action(&sealed).contains("Then run `ruff check .`, as [e1] asks."), "{}", action(&sealed));
    script.ran("ruff check .", 0, "All checks passed!");
    assert!(action(&sealed).starts_with("Report to the person"), "{}", action(&sealed));
}

#[test]
fn words_whose_todo_was_ticked_off_are_not_ordered_again() {
    for (status, step) in [("completed", "Go on with the request"), ("in_progress", "Do what the agent said")] {
        let sealed = Sealed::new();
        let todos = json!({"todos": [{"content": "Round once", "status": status}]});
        Script::claude(&sealed, 1).said(ASK).reply("Now let me update the task.").tool("TodoWrite", todos, "ok", false);
        assert!(action(&sealed).starts_with(step), "{}", action(&sealed));
    }
}

#[test]
fn a_todo_that_is_newer_than_the_agent_s_words_leads() {
    let sealed = Sealed::new();
    let todos = json!({"todos": [{"content": "Add the field", "status": "completed"}, {"content": "Fill it in", "status": "in_progress"}]});
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Now add the field to the invoice:").edit("invoice.py", "1").tool(
        "TodoWrite",
        todos,
        "ok",
        false,
    );
    let action = action(&sealed);
    assert!(
        action.starts_with("Finish the todo \"Fill it in\". That is part of") && !action.contains("field"),
        "{action}"
    );
}

#[test]
fn a_go_ahead_is_about_the_proposal_and_not_the_question_before_it() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Why do we export the rounding helpers?").reply("For old callers. The exports can be removed.");
    script.said("Do it.").edit("billing.py", "1");
    let action = action(&sealed);
    assert!(
        action.contains("they said \"Do it.\" [e3] to \"For old callers. The exports can be removed.\" [e2]"),
        "{action}"
    );
}

#[test]
fn a_failure_leads_unless_the_agent_calls_it_flaky() {
    for (reply, leads) in [
        ("That test is flaky. Let me go on.", false),
        ("A regression, not a flaky test. Let me see.", true),
        ("The lint warning is pre-existing. Let me see.", true),
    ] {
        let sealed = Sealed::new();
        Script::claude(&sealed, 1).said(ASK).ran("pytest", 1, "1 failed in 0.1s").reply(reply);
        assert_eq!(action(&sealed).starts_with("Make `pytest` pass"), leads, "{reply}");
    }
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said(ASK)
        .ran("npm test", 1, "1:1 error no-unused-vars")
        .reply("The lint error is pre-existing. Let me see.");
    assert!(!action(&sealed).starts_with("Make"));
}

#[test]
fn a_pasted_failure_is_to_be_fixed() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1)
        .said("--- FAIL: TestVat (0.01s)\n    vat_test.go:12: got 1\n    vat_test.go:13: got 2\nFAIL");
    assert!(
        action(&sealed).starts_with("Take up finding and fixing the cause of what the person pasted"),
        "{}",
        action(&sealed)
    );
}

#[test]
fn a_retry_names_the_request_that_it_resumes() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("The sandbox keeps me from writing.").said("I moved to full access. Try again now.");
    assert!(action(&sealed).contains(&format!("which resumes their \"{ASK}\" [e1]")), "{}", action(&sealed));
    script.reply("Fixed.").said("When the upload of a receipt fails with a timeout, retry.");
    assert!(!action(&sealed).contains("resumes"), "{}", action(&sealed));
}

#[test]
fn a_slash_joins_two_orders() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").reply("Fixed.").said("ok, commit/push");
    assert!(action(&sealed).contains("commit the edits to `billing.py`, and push."), "{}", action(&sealed));
    script.reply("Which folder?").said("commit gateway/push");
    assert!(!action(&sealed).contains("and push"), "{}", action(&sealed));
}

#[test]
fn the_checks_of_a_plan_that_was_approved_in_mid_turn_are_owed() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    let plan = json!({"plan": "# Round once\n\n## Verification\n1. `go test ./billing/...`"});
    script.said(ASK).tool("ExitPlanMode", plan, "User has approved your plan.", false).edit("billing.go", "1");
    assert!(action(&sealed).contains("run `go test ./billing/...`, as [e2] asks"), "{}", action(&sealed));
}
