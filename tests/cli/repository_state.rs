//! What a draft says of commits, pushes, branches and discarded edits.

use serde_json::json;

use crate::briefing::{ASK, draft};
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

#[test]
fn a_repository_made_around_the_project_is_its_own() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("cd .. && git init", 0, "").ran("git commit -qm 'Round once'", 0, "").reply("Done.");
    assert!(section(&draft(&sealed), "Completed work").contains("Round once"));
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
fn a_file_that_a_shell_line_removed_is_no_longer_edited() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).edit("billing.py", "1").edit("probe.py", "1").ran("rm probe.py", 0, "").reply("Done.");
    assert!(section(&draft(&sealed), "Repos / files / paths").contains("Deleted or moved: `probe.py`"));
    let scratch = sealed.write("scratch.py", "1");
    script.on("vat").ran("git commit -qam Round", 0, "");
    script.tool("Write", json!({"file_path": scratch}), "File created successfully at: scratch.py", false);
    script.ran("rm scratch.py", 0, "").reply("Done.");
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
fn a_switch_counts_by_what_git_printed_and_a_commit_that_timed_out_does_not() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("git switch vat && git pull", 128, "Switched to branch 'vat'\nfatal: no upstream");
    script.ran("git commit -am Round", 0, "Timed out. Sign this commit? [Y/n]").reply("Stuck.");
    let draft = draft(&sealed);
    assert!(draft.contains("Switched to the branch `vat`") && !draft.contains("Committed"), "{draft}");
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
fn a_rebase_makes_no_new_work_and_a_printed_push_counts() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("bring it up to date").ran("git commit -am Round", 0, "[vat 1a2b3c4] Round");
    script.ran("git rebase --continue", 0, "[detached HEAD 5d6e7f8] Translate the welcome mail\nSuccessfully rebased.");
    script.ran("git push && gh pr view", 1, "   1a2b3c4..5d6e7f8  vat -> vat\nno pull requests found");
    let draft = draft(&sealed);
    let completed = "- Replayed an older commit as 5d6e7f8: \"Translate the welcome mail\" [e3]\n\
                     - Committed 1a2b3c4: \"Round\", before a rewrite of history that may have changed or dropped it [e2]";
    assert_eq!(section(&draft, "Completed work"), completed);
    assert!(!draft.starts_with("# Handoff: Translate") && draft.contains("The session pushed [e4]"), "{draft}");
    assert!(section(&draft, "Goal").contains("it may be done by now"), "{draft}");
}

#[test]
fn pulling_main_is_only_the_way_in_and_a_clean_status_counts() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.on("main").said("git pull and delete the stale spike branches").reply("Up to date.").said(ASK);
    script.edit("billing.py", "1").reply("Done.");
    assert!(draft(&sealed).starts_with("# Handoff: Fix the rounding") && draft(&sealed).contains("did not commit"));
    script.said("I committed it").ran("git status", 0, "On branch main\nnothing to commit, working tree clean");
    assert!(!draft(&sealed).contains("did not commit"));
}

#[test]
fn a_move_a_stash_and_a_dry_run_deliver_nothing() {
    for lines in [
        &["git mv billing.py invoice.py"][..],
        &["git stash", "git status --short", "git stash pop"],
        &["git push --dry-run"],
    ] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        script.on("vat").said(ASK).edit("billing.py", "1");
        lines.iter().for_each(|line| _ = script.ran(line, 0, ""));
        let draft = draft(&sealed);
        assert!(draft.contains("did not commit") && !draft.contains("pushed"), "{draft}");
    }
}

#[test]
fn a_switch_counts_when_git_is_pointed_at_the_project() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("git -C /elsewhere switch -c docs", 0, "Switched to a new branch 'docs'");
    assert!(!draft(&sealed).contains("Switched to the branch"));
    script.ran(&format!("git -C {} switch -c vat", sealed.project.display()), 0, "Switched to a new branch 'vat'");
    assert!(draft(&sealed).contains("Switched to the branch `vat`"));
}

#[test]
fn a_file_that_was_restored_after_its_commit_counts_as_edited() {
    for (commit, label) in [("true", "- Edited, then restored from git:"), ("git commit -qam Round", "- Edited:")] {
        let sealed = Sealed::new();
        let script = Script::claude(&sealed, 1);
        script.said(ASK).edit("billing.py", "1").ran(commit, 0, "").ran("git checkout -- billing.py", 0, "");
        assert!(section(&draft(&sealed), "Repos / files / paths").starts_with(label), "{}", draft(&sealed));
    }
}

#[test]
fn a_pull_request_is_merged_only_when_the_command_shows_it() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("gh pr merge 7 --auto", 0, "").ran("gh pr merge 8 2>&1 | tail -1", 0, "not mergeable");
    script.ran("gh pr merge 9", 1, "not mergeable").ran("gh pr merge --squash 12", 0, "");
    assert_eq!(section(&draft(&sealed), "Session state"), "- Merged pull request `12` [e5]");
}

#[test]
fn commits_from_before_a_filter_of_history_are_marked() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said(ASK).ran("git commit -am Round", 0, "[main 1a2b3c4] Round").ran(
        "git filter-branch -f --msg-filter cat",
        0,
        "",
    );
    assert!(section(&draft(&sealed), "Completed work").contains("before a rewrite of history"));
}
