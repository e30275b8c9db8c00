//! Whether a draft tells where the work stands: its title, its state, and what the agent found.

use serde_json::json;

use crate::drafting::{GREEN, RED, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

const ASK: &str = "Fix the rounding of invoice totals in the billing module.";

fn draft(sealed: &Sealed) -> String {
    sealed.run(&["draft"]).ok()
}

#[test]
fn committed_work_is_finished_and_keeps_its_title_in_every_list() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said(&format!("ok, can you please {}", ASK.to_lowercase()))
        .ran(TESTS, 0, GREEN)
        .edit("billing.py", "1")
        .reply("Fixed.");
    script.said("hmm, and does that hold for the other one?").reply("Yes.").said("ok, commit and push");
    script.ran("git commit -qam Round && git push", 0, "").reply("Pushed.");
    let draft = draft(&sealed);
    let title = "fix the rounding of invoice totals in the billing module";
    assert!(draft.starts_with(&format!("# Handoff: {title}\n")), "{draft}");
    assert!(!section(&draft, "Goal").contains("commit"), "{draft}");
    assert!(section(&draft, "Next action").starts_with("Ask the person what comes next"), "{draft}");
    assert_eq!(section(&draft, "Completed work"), "- Committed: \"Round\" [e8]");
    assert_eq!(section(&draft, "Session state"), "- The session pushed [e8]");
    assert_eq!(sealed.run(&["sessions", "--json"]).json()[0]["title"], title);
    script.write("");
    assert_eq!(sealed.run(&["list", "--json"]).json()[0]["title"], title);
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
    let step = "Finish what is left of the change that the agent was making: \"Now I will rewrite the rounding.\" [e2]. \
                It has edited `billing.py` for that [e3]. Then run the project's tests or build.";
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
fn a_command_line_or_a_passing_question_is_no_title() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").reply("The invoice totals round once.");
    script.said("what is the rounding of invoice totals in the billing module and once").reply("Half up.");
    script.said("env MODE=billing/invoice ./totals/rounding --module=billing --once").reply("That ran.");
    assert!(draft(&sealed).starts_with("# Handoff: Fix the rounding of invoice totals"));
}

#[test]
fn a_vague_title_of_the_client_s_gets_its_branch() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.on("loopback-flow").said("Is this true?").reply("It is.");
    script.append(json!({"type": "ai-title", "aiTitle": "Evaluate statement validity"}));
    assert!(draft(&sealed).starts_with("# Handoff: Evaluate statement validity (loopback-flow)\n"));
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
fn a_repository_made_around_the_project_is_its_own() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("cd .. && git init", 0, "").ran("git commit -qm 'Round once'", 0, "").reply("Done.");
    assert!(section(&draft(&sealed), "Completed work").contains("Round once"));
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
    assert!(
        section(&draft, "Next action").starts_with("Finish what is left of the change that the agent was making"),
        "{draft}"
    );
    assert!(section(&draft, "Unresolved work").contains("`pytest` **failed**"), "{draft}");
}

#[test]
fn a_commit_that_was_taken_back_is_no_completed_work() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("git commit -am Round", 0, "[main 1a2b3c4] Round");
    script.ran("git commit -am Oops", 0, "[main 5d6e7f8] Oops").ran("git reset --soft HEAD~1", 0, "").reply("Undone.");
    assert_eq!(section(&draft(&sealed), "Completed work"), "- Committed 1a2b3c4: \"Round\" [e2]");
}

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
fn a_chore_is_titled_with_its_branch_and_does_not_rename_larger_work() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).on("fix/vat-rounding").said("can you address the PR comments").reply("Done.");
    assert!(draft(&sealed).starts_with("# Handoff: address the PR comments (vat-rounding)\n"));

    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.on("feat/welcome-mail-in-polish").said(ASK).edit("billing.py", "1");
    script.ran("git commit -qam x", 0, "").reply("Done.").said("update the changelog with a small sentence");
    assert!(draft(&sealed).starts_with("# Handoff: Fix the rounding of invoice totals in the billing module\n"));
}

#[test]
fn a_prepared_prompt_leaves_the_title_to_the_result() {
    let sealed = Sealed::new();
    let prompt = format!(
        "# Context\n{}## Task\nDo the first open box.",
        "You are the night shift's playbook agent.\n".repeat(60)
    );
    Script::claude(&sealed, 1)
        .said(&prompt)
        .edit("board.py", "1")
        .reply("Defined the columns of the kanban board. Exiting.");
    assert!(draft(&sealed).starts_with("# Handoff: Defined the columns of the kanban board\n"));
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
    let step = "Carry on with what the agent was doing: \"Let me reset the branch and pick the commits again.\" [e2]. \
                It has since run `git cherry-pick 1a2b3c4` [e4]: use that result";
    assert!(section(&draft(&sealed), "Next action").starts_with(step));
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
fn a_file_that_a_shell_line_removed_is_no_longer_edited() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").edit("probe.py", "1").ran("rm probe.py", 0, "").reply("Done.");
    assert!(section(&draft(&sealed), "Repos / files / paths").contains("Deleted or moved: `probe.py`"));
    script.on("vat").ran("git commit -qam Round", 0, "").edit("probe.py", "2").ran("rm probe.py", 0, "").reply("Done.");
    assert!(!draft(&sealed).contains("not commit"));
}

#[test]
fn a_pull_request_from_before_a_switch_of_branch_says_so() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("gh pr create --fill", 0, "https://github.com/shop/shop/pull/7");
    script.ran("git switch -c mail", 0, "Switched to a new branch 'mail'").reply("Ready.");
    assert!(section(&draft(&sealed), "Session state").contains("pull/7, before it switched branches"));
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
fn the_wording_that_the_work_comes_back_to_is_its_title() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").reply("The invoice totals are rounded once now.");
    for subject in ["Tidy the imports", "Round invoice totals once", "Fix a typo in the footer"] {
        script.ran(&format!("git commit -qam '{subject}'"), 0, "");
    }
    script.reply("Committed.").said("hmm, that seems like a low hanging fruit").edit("billing.py", "2");
    assert!(draft(&sealed).starts_with("# Handoff: Fix the rounding of invoice totals in the billing module\n"));
}

#[test]
fn a_switch_counts_by_what_git_printed_and_a_commit_that_timed_out_does_not() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("git switch vat && git pull", 128, "Switched to branch 'vat'\nfatal: no upstream");
    script.ran("git commit -am Round", 0, "Timed out. Sign this commit? [Y/n]").reply("Stuck.");
    let draft = draft(&sealed);
    assert!(draft.contains("Switched to the branch `vat`") && !draft.contains("Committed"), "{draft}");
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
        "For the parser, write tests first, but skip that for the UI.",
    ] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        script.said(ASK).reply("I see it.").said(rule).edit("billing.py", "1").reply("Done.").said("ok commit");
        assert!(section(&draft(&sealed), "Constraints").contains(rule), "{rule}");
    }
}

#[test]
fn an_edit_that_git_restored_is_not_uncommitted_work() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.on("vat").said(ASK).edit("billing.py", "1").ran("git restore billing.py", 0, "").reply("Dropped.");
    let draft = draft(&sealed);
    assert!(draft.contains("Edited, then restored from git: `billing.py`") && !draft.contains("not commit"), "{draft}");
}

#[test]
fn a_phrase_that_recurs_stands_beside_a_title_that_lacks_it_unless_it_is_a_secret() {
    for (phrase, is_shown) in [("the credit notes", true), ("password: \"orange walrus kettle\"", false)] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        script.said(ASK).reply("Done.");
        for _ in 0..4 {
            script.said("go on").reply(&format!("It is about {phrase} here."));
        }
        let draft = draft(&sealed);
        assert_eq!(draft.lines().next().unwrap().ends_with("(credit notes)"), is_shown, "{draft}");
        assert!(!draft.contains("walrus"), "{draft}");
    }
}

#[test]
fn a_rebase_makes_no_new_work_and_a_printed_push_counts() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("bring it up to date").ran("git commit -am Round", 0, "[vat 1a2b3c4] Round");
    script.ran("git rebase --continue", 0, "[detached HEAD 5d6e7f8] Translate the welcome mail\nSuccessfully rebased.");
    script.ran("git push && gh pr view", 1, "   1a2b3c4..5d6e7f8  vat -> vat\nno pull requests found");
    let draft = draft(&sealed);
    let completed = "- Replayed an older commit as 5d6e7f8: \"Translate the welcome mail\" [e3]\n\
                     - Committed 1a2b3c4: \"Round\", before a rebase that may have changed or dropped it [e2]";
    assert_eq!(section(&draft, "Completed work"), completed);
    assert!(!draft.starts_with("# Handoff: Translate") && draft.contains("The session pushed [e4]"), "{draft}");
    assert!(section(&draft, "Goal").contains("it may be done by now"), "{draft}");
}

#[test]
fn a_long_session_of_two_topics_is_titled_with_both() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    for request in [
        "hmm, look again",
        "and the other one?",
        "what about this?",
        "why is that?",
        "is it so?",
        "how come?",
        "what else?",
    ] {
        script.said(request).reply("Looked.");
    }
    for subject in ["Round invoice totals once per currency", "Translate the welcome mail into Polish"] {
        script.ran(&format!("git commit -qam '{subject}'"), 0, "");
    }
    let draft = draft(&sealed);
    let title = draft.lines().next().unwrap();
    assert!(title.contains("invoice totals") && title.contains(" / ") && title.contains("welcome mail"), "{title}");
}
