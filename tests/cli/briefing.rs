//! Whether a draft tells where the work stands: its pieces, its state, and what the agent found.

use serde_json::json;

use crate::drafting::{GREEN, RED, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

pub const ASK: &str = "Fix the rounding of invoice totals in the billing module.";

pub fn draft(sealed: &Sealed) -> String {
    sealed.run(&["draft"]).ok()
}

#[test]
fn other_work_after_a_commit_is_a_new_piece_and_ends_the_old_one_s_requirements() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(&format!("{ASK} The total must have two digits. Never push to main.")).edit("billing.py", "1");
    script.ran("git commit -am 'Round totals'", 0, "[main 1a2b3c4] Round totals").reply("Committed.");
    script.said("Translate the welcome mail into Polish.").edit("mail.py", "1");
    let draft = draft(&sealed);
    assert!(draft.starts_with("# Handoff: Translate the welcome mail into Polish\n"), "{draft}");
    let goal = section(&draft, "Goal");
    assert!(
        goal.starts_with("The request (still open):\n> Translate")
            && goal.contains("Earlier work began with (answered):"),
        "{draft}"
    );
    assert_eq!(section(&draft, "Constraints"), "- \"Never push to main.\" [e1]");
}

#[test]
fn an_announced_edit_that_was_made_is_not_ordered_again() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said(ASK).reply("Now I will rewrite the rounding.").edit("billing.py", "1");
    let draft = draft(&sealed);
    let step = "Finish the agent's change, if any of it is left: \"Now I will rewrite the rounding.\" [e2]. \
                It has since edited `billing.py` [e3]. Then run the project's tests or build.";
    assert!(section(&draft, "Next action").starts_with(step), "{draft}");
}

#[test]
fn what_the_agent_asks_for_outranks_its_afterthought() {
    let sealed = Sealed::new();
    let closing = "I have rewritten the rounding of all the totals in the billing module.\n\nPlease restart the worker.\n\n\
        If it fails again, the log will show the remaining cause.";
    Script::claude(&sealed, 1).said(ASK).reply(closing);
    let action = section(&draft(&sealed), "Next action").to_owned();
    assert!(action.contains("Please restart the worker.") && !action.contains("If it fails"), "{action}");
}

#[test]
fn calls_that_have_no_result_yet_are_told() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    let todos = |status| json!({"todos": [{"content": "Round once", "status": status}]});
    script.said(ASK).tool("TodoWrite", todos("in_progress"), "ok", false).edit("billing.py", "1");
    script.calls("TodoWrite", todos("completed")).calls("Edit", json!({"file_path": "/shop/vat.py"}));
    let draft = draft(&sealed);
    assert!(section(&draft, "Next action").contains("called `Edit` on `/shop/vat.py`, with no result yet"), "{draft}");
    assert!(section(&draft, "Completed work").contains("ticked off: \"Round once\""), "{draft}");

    script.calls("mcp__db__connect", json!({"user": "bob", "password": "~Tr0ub4dor&3"}));
    assert!(!sealed.run(&["draft"]).ok().contains("Tr0ub4dor"));
}

#[test]
fn a_turn_that_ends_on_a_passing_check_is_to_be_reported() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said(ASK).edit("billing.py", "1").ran(TESTS, 0, GREEN);
    assert!(
        section(&draft(&sealed), "Next action")
            .starts_with(&format!("Report to the person what was done: `{TESTS}` succeeded"))
    );
}

#[test]
fn a_prompt_that_was_taken_back_can_be_recalled() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said("Add the zebra export").said("ignore my last message").said(ASK).reply("Done.");
    assert!(!section(&draft(&sealed), "Goal").contains("zebra"));
    assert!(sealed.run(&["recall", "zebra"]).ok().contains("zebra export"));
}

#[test]
fn a_failure_that_the_agent_set_aside_stays_listed_and_does_not_lead() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").ran("pytest", 1, "1 failed in 0.1s");
    script.reply("That failure is unrelated to the rounding.").edit("notes.md", "1");
    let draft = draft(&sealed);
    assert!(section(&draft, "Next action").starts_with("Finish the agent's change, if any of it is left"), "{draft}");
    assert!(section(&draft, "Unresolved work").contains("`pytest` **failed**"), "{draft}");
}

#[test]
fn a_failure_that_a_wider_task_may_have_mended_is_no_order() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran(TESTS, 1, RED).edit("billing.py", "1").ran("make test", 0, "").reply("Fixed.");
    let draft = draft(&sealed);
    assert!(section(&draft, "Next action").starts_with("Ask the person what comes next"), "{draft}");
    let mended = "It may be mended: files changed, and then `make test` passed [e4].";
    assert!(section(&draft, "Unresolved work").ends_with(mended), "{draft}");
}

#[test]
fn a_yes_is_what_is_open_and_not_the_request_that_was_answered() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Fixed. Do you want me to round the credit notes in the same way too?").said("yes");
    let draft = draft(&sealed);
    let goal = section(&draft, "Goal");
    assert!(goal.starts_with("This work began with (answered)"), "{draft}");
    assert!(goal.contains("(still open), in answer to \"Do you want me to round the credit notes"), "{draft}");
}

#[test]
fn a_message_that_the_person_took_back_is_left_out() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Fixed.").said("Deploy the otter service. Never restart the walrus.").reply("Which?");
    script.said("sorry, ignore my last message").reply("Sure.");
    let draft = draft(&sealed);
    assert!(!draft.contains("otter") && !draft.contains("walrus"), "{draft}");
}

#[test]
fn a_look_around_does_not_hide_the_command_that_failed() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("git merge origin/main", 1, "CONFLICT in billing.py").ran("cd src && git status", 0, "");
    let draft = draft(&sealed);
    assert!(section(&draft, "Next action").starts_with("Deal with the failure of `git merge origin/main`"), "{draft}");
}

#[test]
fn a_bare_order_comes_with_what_it_answers() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said(ASK).reply("The credit notes round twice as well.").said("fix");
    let draft = draft(&sealed);
    assert!(section(&draft, "Next action").contains("The credit notes round twice as well."), "{draft}");
}

#[test]
fn a_request_stays_open_while_the_agent_only_announces_its_step() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Let me reset the branch and pick the commits again.");
    assert!(section(&draft(&sealed), "Goal").starts_with("The request (still open)"));
    script.ran("git reset --hard origin/main", 0, "").ran("git cherry-pick 1a2b3c4", 0, "");
    let step = "Start from the result of `git cherry-pick 1a2b3c4` [e4], which the agent ran after saying \
                \"Let me reset the branch and pick the commits again.\" [e2].";
    assert!(section(&draft(&sealed), "Next action").contains(step));
}

#[test]
fn a_turn_that_was_cut_short_names_its_step_and_its_last_results() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Answer the review comment on the billing pull request.").reply("Let me fetch comment 17 first.");
    script.ran("gh api repos/shop/shop/pulls/comments/17", 1, "gh: Not Found (HTTP 404)");
    assert_eq!(
        section(&draft(&sealed), "Next action"),
        "Deal with the failure of `gh api repos/shop/shop/pulls/comments/17` [e3]. \
         The agent had said \"Let me fetch comment 17 first.\" [e2]. \
         That is part of the request \"Answer the review comment on the billing pull request.\" [e1]. (Derived: the transcript ends mid-turn.)\n\n\
         Its last steps: `gh api repos/shop/shop/pulls/comments/17` failed, printing `gh: Not Found (HTTP 404)` [e3]."
    );
}

#[test]
fn findings_stand_under_their_headings_and_a_corrected_one_gives_way() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK);
    for step in [
        "The root cause is the stale price cache in `catalog.py`, which keeps yesterday's rates.",
        "Now let me open the invoice template and its helpers for a closer look.",
        "I was wrong about the stale price cache in `catalog.py`: the real cause is a float in `vat_rate`.",
        "I tried banker's rounding with `quantize`, and reverted it, since the lines no longer add up.",
        "We decided to store whole cents in the ledger table, as the exporter expects.",
    ] {
        script.reply(step).ran("ls", 0, "");
    }
    script.reply("Done.");
    let draft = draft(&sealed);
    assert!(section(&draft, "Unverified findings").contains("Agent: \"I was wrong about"), "{draft}");
    assert!(section(&draft, "Failed attempts").contains("banker's rounding"), "{draft}");
    assert!(section(&draft, "Decisions").contains("whole cents"), "{draft}");
    assert!(!draft.contains("yesterday's rates") && !draft.contains("Now let me"), "{draft}");
}

#[test]
fn a_todo_that_later_requests_overtook_is_no_order() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    let todos = json!({"todos": [{"content": "Rewrite the rounding", "status": "in_progress"}]});
    script
        .said(ASK)
        .tool("TodoWrite", todos, "ok", false)
        .reply("Rewritten.")
        .said("Describe the CSV flag to me.")
        .reply("It picks the separator.");
    let draft = draft(&sealed);
    assert!(!section(&draft, "Next action").contains("Rewrite the rounding"), "{draft}");
    assert_eq!(section(&draft, "Unresolved work"), "- An old todo, which may be done or dropped: Rewrite the rounding");
    script.said("commit").ran("git commit -qam Round", 0, "").reply("Committed.");
    assert!(!sealed.run(&["draft"]).ok().contains("old todo"));
}

#[test]
fn the_state_of_the_repository_comes_from_what_the_commands_did() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("git checkout -b fix/rounding", 0, "Switched to a new branch 'fix/rounding'");
    script.ran("git commit -m \"$(cat <<'E'\nRound once\n\nWhy.\nE\n)\"", 0, "[fix/rounding 1a2b3c4] Round once");
    script.ran(
        "git push -u origin HEAD && gh pr create --title 'Round invoice totals once' --body x",
        0,
        "https://example.com/shop/pull/7",
    );
    script.ran("git commit -q --amend --no-edit", 0, "").ran("git commit -m Nothing", 1, "nothing to commit");
    script.ran("gh pr comment 7 --body 'Rounded as you asked'", 0, "");
    script.ran("make docs", 2, "no sphinx").ran("uv run make docs", 0, "").reply("Done.");
    let draft = draft(&sealed);
    assert!(draft.starts_with("# Handoff: Round invoice totals once\n"), "{draft}");
    assert_eq!(section(&draft, "Completed work"), "- Amended a commit: \"Round once\" [e5]");
    assert_eq!(
        section(&draft, "Session state"),
        "- Switched to the branch `fix/rounding` [e2]\n- The session did not push its last commit [e5]\n\
         - Opened pull request https://example.com/shop/pull/7 [e4]\n- Already posted 1 comment, last \"Rounded as you asked\" [e7]"
    );
    assert_eq!(
        section(&draft, "Tool / runtime limitations"),
        "- `uv run make docs` worked where `make docs` had failed [e9]"
    );
}

#[test]
fn a_budget_asks_for_more_or_less_and_is_filled() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK);
    for part in 0..300 {
        script
            .reply(&format!(
                "The column total_{part} of table ledger_{part} rounds by rule_{part}, unlike its neighbours."
            ))
            .ran("ls", 0, "");
    }
    for (command, budget) in [("draft", 3_000), ("pickup", 3_000), ("draft", 9_500), ("pickup", 15_000)] {
        let bytes = sealed.run(&[command, "--budget", &budget.to_string()]).ok().len();
        assert!((budget - 400..=budget).contains(&bytes), "{command} {budget}: {bytes}");
    }
    assert!(sealed.run(&["draft", "--budget", "10"]).stderr.contains("10 is not in 2000"));
}

#[test]
fn the_body_of_a_document_in_a_prompt_is_not_the_person_s_own_word() {
    let sealed = Sealed::new();
    let filler = "The export lists every order of the month, with its tax.\n\n".repeat(30);
    let report = format!(
        "Look at this report.\n\n## Symptom\n\n{filler}## Cause\n\nThe quokka gateway drops empty packs.\n\n## Notes\n\n{filler}"
    );
    Script::claude(&sealed, 1).said(&report).reply("Read.");
    let draft = draft(&sealed);
    assert!(
        draft.contains("- Pasted: \"Cause: The quokka gateway") && !draft.contains("The person: \"Cause"),
        "{draft}"
    );
}

#[test]
fn a_lint_that_a_later_pass_ran_again_is_not_stale() {
    for (banner, is_stale) in [("> shop@1.0.0 pretest\n> npm run lint\n", false), ("", true)] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        script.said(ASK).ran("npm run lint", 0, "").edit("billing.js", "1");
        script.ran("npm test", 0, &format!("{banner}  3 passing (4ms)")).reply("Done.");
        assert_eq!(draft(&sealed).contains("**stale**"), is_stale, "{}", draft(&sealed));
    }
}

#[test]
fn a_failing_test_comes_with_what_it_complained_of() {
    let sealed = Sealed::new();
    let output = "=== RUN   TestNet\n    net_test.go:9: using the cache\n--- PASS: TestNet (0.00s)\n=== RUN   TestVat\n    \
                  vat_test.go:12: got 1, want 2\n--- FAIL: TestVat (0.00s)\nFAIL\nFAIL\tshop\t0.1s";
    Script::claude(&sealed, 1).said(ASK).ran("go test -v ./...", 1, output);
    let draft = draft(&sealed);
    assert!(draft.contains("Failures: `TestVat`. It printed `vat_test.go:12: got 1, want 2`."), "{draft}");
}

#[test]
fn looks_are_not_quoted_and_options_decide_nothing() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).reply("Let me examine `invoice.py` to understand the issue better.").ran("ls", 0, "");
    script
        .reply("I dropped the staging database.")
        .ran("ls", 0, "")
        .reply("No migration exists for the refund table yet.");
    script.ran("ls", 0, "").reply(
        "1. Keep floats in the ledger and round every total when it is printed\n\
         2. Store whole cents instead of floats, and convert the old orders\n\nWhich do you want?",
    );
    script.said("Neither for now. Translate the welcome mail into Polish.");
    let draft = draft(&sealed);
    let findings = section(&draft, "Unverified findings");
    assert!(findings.contains("No migration exists") && findings.contains("2. Store whole cents"), "{draft}");
    assert!(!draft.contains("Let me examine") && draft.contains("I dropped the staging"), "{draft}");
}

#[test]
fn a_commit_or_a_push_without_a_result_is_not_denied() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").calls("Bash", json!({"command": "git commit -am Round && git push"}));
    let draft = draft(&sealed);
    let state = section(&draft, "Session state");
    assert!(state.contains("Its last call was to commit and push, and has no result [e3]"), "{draft}");
    assert!(!state.contains("did not"), "{draft}");
}

#[test]
fn the_client_s_remark_is_no_output() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said(ASK).ran("./measure.sh", 0, "12 ms\nShell cwd was reset to /shop");
    assert!(draft(&sealed).contains("ran `./measure.sh`, printing `12 ms` [e2]"), "{}", draft(&sealed));
}

#[test]
fn a_pass_without_the_failure_s_variable_may_not_have_run_it() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said(ASK)
        .ran(&format!("SLOW=1 {TESTS}"), 1, RED)
        .edit("billing.py", "1")
        .ran(TESTS, 0, GREEN)
        .reply("Done.");
    assert!(draft(&sealed).contains("which may not run what failed"), "{}", draft(&sealed));
}

#[test]
fn a_hint_that_broke_in_does_not_replace_the_request() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said(ASK)
        .ran("ls", 0, "")
        .said("[Request interrupted by user]")
        .said("the ledger backend lives in ../accounts");
    let draft = draft(&sealed);
    let goal = section(&draft, "Goal");
    assert!(goal.starts_with("This work began with") && goal.contains(ASK) && goal.contains("../accounts"), "{draft}");
}
