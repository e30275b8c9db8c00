//! Whether a title names the work.

use serde_json::json;

use crate::briefing::{ASK, draft};
use crate::drafting::{GREEN, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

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

#[test]
fn an_order_about_the_branch_is_titled_with_its_name() {
    let sealed = Sealed::new();
    let request = "Compare the schema, queries, indexes and views unique to this branch";
    Script::claude(&sealed, 1).on("fix/vat-rounding").said(request).reply("Compared.");
    assert!(draft(&sealed).starts_with(&format!("# Handoff: {request} (vat-rounding)\n")));
}

#[test]
fn an_opening_aside_and_the_labels_of_a_form_are_no_title() {
    let form = "# Target\n`/shop`\n# Change (three validated items)\nRound the invoice totals once.\n# Acceptance\n"
        .to_owned()
        + &"1. `0`\n".repeat(150);
    for (request, title) in [
        (
            "while we wait for the nightly build to come back, round the invoice totals once in the export",
            "round the invoice",
        ),
        (&form, "Round the invoice"),
    ] {
        let sealed = Sealed::new();
        Script::claude(&sealed, 1).said(request);
        assert!(draft(&sealed).starts_with(&format!("# Handoff: {title}")), "{}", draft(&sealed));
    }
}
