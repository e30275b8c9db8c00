//! Which handoff a pickup takes, what a successor inherits, and how handoffs end.

use serde_json::json;

use crate::drafting::{GREEN, RED, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

fn worked<'a>(sealed: &'a Sealed, number: u32, topic: &str) -> Script<'a> {
    let script = Script::claude(sealed, number);
    script
        .said(&format!("Please work on the {topic} page of the shop."))
        .edit(&format!("{topic}.py"), topic)
        .reply("Done.");
    script
}

fn states(sealed: &Sealed) -> Vec<(String, String)> {
    let rows = sealed.run(&["list", "--all", "--json"]).json();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    rows.as_array().unwrap().iter().map(|row| (text(&row["ref"]), text(&row["state"]))).collect()
}

fn state(sealed: &Sealed, reference: &str) -> String {
    states(sealed).into_iter().find(|(listed, _)| listed == reference).map_or("gone".into(), |(_, state)| state)
}

#[test]
fn a_first_constraint_is_there_once_after_ten_handoffs() {
    let sealed = Sealed::new();
    let first = Script::claude(&sealed, 1);
    first
        .said("Port the shop to the new API. Never change the signature of total().")
        .edit("cart.py", "1")
        .reply("Begun.");
    let mut reference =
        first.write("## Decisions\n- Amounts are cents.\n## Session state\n- The dev server is on port 3001.\n");
    let mut sizes = Vec::new();
    for number in 2..=10 {
        let script = if number % 2 == 0 { Script::codex(&sealed, number) } else { Script::claude(&sealed, number) };
        script.said(&format!("Run `handoff pickup {reference}` and continue."));
        script.handoff(&["pickup", &reference], "").ok();
        script
            .said(&format!("Now port endpoint number {number} to the new API as well."))
            .edit("cart.py", &number.to_string())
            .reply("Ported.");
        reference = script.write("");
        sizes.push(sealed.run(&["pickup", &reference]).ok().len());
    }
    let tenth = sealed.run(&["pickup", &reference]).ok();
    assert_eq!(tenth.matches("Never change the signature of total().").count(), 1, "{tenth}");
    assert_eq!(section(&tenth, "Decisions"), "- Amounts are cents.");
    assert!(!tenth.contains("port 3001") && !tenth.contains("Run `handoff pickup"), "{tenth}");
    assert!(sizes[8] < sizes[1] + 20, "{sizes:?}");
    assert_eq!(states(&sealed).iter().filter(|(_, state)| state != "superseded").count(), 1);
    let inherited = section(&tenth, "Goal").rsplit_once('[').unwrap().1.trim_end_matches(']');
    assert!(sealed.run(&["recall", inherited]).ok().contains("> Port the shop to the new API."));
}

#[test]
fn a_rule_in_a_middle_goal_outlives_that_goal() {
    let sealed = Sealed::new();
    let mut reference = worked(&sealed, 1, "cart").write("");
    for (number, request) in (2..).zip([
        "Add the VAT table, and do not use floats for it.",
        "Add the invoice page to the shop as well.",
        "Add the refund page to the shop as well.",
    ]) {
        let script = Script::claude(&sealed, number);
        script.handoff(&["pickup", &reference], "").ok();
        reference = script.said(request).reply("Added.").write("");
    }
    let pickup = sealed.run(&["pickup", &reference]).ok();
    assert!(
        section(&pickup, "Constraints").contains("do not use floats") && pickup.matches("floats").count() == 1,
        "{pickup}"
    );
}

#[test]
fn a_successor_settles_retires_and_regrades_what_it_inherits() {
    let sealed = Sealed::new();
    let first = Script::claude(&sealed, 1);
    first.said("Fix the discount in the cart, please.").edit("cart.py", "1").ran("mypy .", 0, "").ran(TESTS, 1, RED);
    let parent = first.write(
        "## Constraints\n- Stay on Python 3.9.\n- Keep the API.\n## Unresolved work\n- Document rounding\n- Ask about refunds\n\
         ## Verified facts\n- Types are right (passed: `mypy .`)\n- It is about the cart (said: \"discount in the cart\")\n",
    );
    let second = Script::codex(&sealed, 2);
    second.handoff(&["pickup"], "").ok();
    second.edit("cart.py", "2").ran(TESTS, 0, GREEN);
    let child = second.write("## Retired\n- stay on Python 3.9\n## Completed work\n- Document rounding\n");
    let pickup = sealed.run(&["pickup", &child]).ok();
    assert!(
        section(&pickup, "Goal").contains(&format!("> Fix the discount in the cart, please. [{parent}:e1]")),
        "{pickup}"
    );
    assert_eq!(section(&pickup, "Constraints"), "- Keep the API.");
    assert_eq!(section(&pickup, "Unresolved work"), "- Ask about refunds");
    assert!(section(&pickup, "Verified facts").contains("It is about the cart"), "{pickup}");
    assert!(section(&pickup, "Hypotheses").contains("Types are right (passed: `mypy .`) **Stale**"), "{pickup}");
    assert!(sealed.run(&["pickup", &parent]).ok().contains(&format!("**Superseded**: `handoff pickup {child}`")));
}

#[test]
fn another_terminals_handoff_is_never_superseded() {
    let sealed = Sealed::new();
    let (one, other) = (worked(&sealed, 1, "cart"), worked(&sealed, 2, "search"));
    let (first, theirs, second) = (one.write(""), other.write(""), one.write(""));
    assert_eq!([first, theirs, second].map(|reference| state(&sealed, &reference)), ["superseded", "open", "open"]);
}

#[test]
fn a_draft_never_displaces_notes() {
    let sealed = Sealed::new();
    let script = worked(&sealed, 1, "cart");
    let noted = script.write("## Next action\nAdd the totals row.\n## Decisions\n- Amounts are cents.\n");
    script.reply("The handoff is written.");
    assert_eq!(sealed.run(&["pickup", "--json"]).json()["ref"], json!(noted));
    script.edit("totals.py", "1").ran(TESTS, 1, RED).reply("Hm.");
    let pickup = sealed.run(&["pickup", &noted]).ok();
    assert!(section(&pickup, "Next action").starts_with("Add the totals row.\n\n(Files were edited after"), "{pickup}");
    assert!(
        section(&pickup, "After the notes were written")
            .starts_with("- Edited: `totals.py`\n- `python3 -m unittest`: failed"),
        "{pickup}"
    );
    script.said("Drop that, and rename the module to basket instead, please.");
    let pickup = sealed.run(&["pickup"]).ok();
    assert!(
        section(&pickup, "Goal").contains("(still open):\n> Drop that") && pickup.contains("Amounts are cents."),
        "{pickup}"
    );
    assert!(section(&pickup, "Unresolved work").contains("may have overtaken:\n  Add the totals row."), "{pickup}");
    assert_eq!(states(&sealed).iter().filter(|(_, state)| state != "superseded").count(), 2);
    assert_eq!(state(&sealed, &noted), "picked_up");
}

#[test]
fn a_bare_pickup_takes_real_work_before_later_lesser_sessions() {
    let sealed = Sealed::new();
    worked(&sealed, 1, "older");
    worked(&sealed, 2, "cart");
    let headless = worked(&sealed, 3, "nightly");
    sealed.write(&headless.path, sealed.read(&headless.path).replace("\"cli\"", "\"sdk-cli\""));
    Script::claude(&sealed, 4).said("What does total() return?").reply("Cents.");
    Script::claude(&sealed, 5).at("19:59").said("Rewrite the search page.").edit("search.py", "1");
    let caller = Script::codex(&sealed, 6);
    let done = caller.at("19:59").said("$handoff-pickup").handoff(&["pickup"], "");
    assert!(done.stdout.contains("the cart page"), "{done:?}");
    for other in ["at work in another terminal", "a passing question", "a headless job", "--session 00000001-"] {
        assert!(done.stderr.contains(other), "{other}: {done:?}");
    }
}

#[test]
fn a_bare_pickup_considers_handoff_files() {
    let sealed = Sealed::with_git();
    sealed.write("HANDOFF.md", "# Shop\n## Next steps\n- Ship the cart\n");
    sealed.commit("notes");
    assert_eq!(sealed.run(&["pickup", "--json"]).json()["ref"], json!(null));
    worked(&sealed, 1, "search");
    let done = sealed.run(&["pickup"]);
    assert!(done.stdout.contains("search page") && done.stderr.contains("handoff pickup HANDOFF.md"), "{done:?}");
}

#[test]
fn closed_work_is_not_offered_again_and_gc_takes_only_what_is_finished() {
    let sealed = Sealed::new();
    let script = worked(&sealed, 1, "cart");
    let (old, closed) = (script.write(""), script.write("## Decisions\n- Cents.\n"));
    sealed.run(&["close", &closed]).ok();
    assert!(sealed.run(&["pickup"]).refusal().contains("nothing to pick up"));
    let open = worked(&sealed, 2, "search").write("");
    assert_eq!(sealed.run(&["gc", "--dry-run"]).ok().matches("Would remove").count(), 2);
    assert_eq!(states(&sealed).len(), 3);
    sealed.run(&["gc"]).ok();
    assert_eq!([&old, &closed, &open].map(|reference| state(&sealed, reference)), ["gone", "gone", "open"]);
    assert!(sealed.run(&["show", &old]).refusal().contains("is gone"));
}

#[test]
fn only_automatic_drafts_expire() {
    let mut sealed = Sealed::new();
    let written = worked(&sealed, 1, "cart").write("");
    worked(&sealed, 2, "search");
    let drafted = sealed.run(&["pickup", "--json"]).json()["ref"].as_str().unwrap().to_owned();
    sealed.set("HANDOFF_NOW", "2027-02-01T00:00:00Z");
    sealed.run_with_input(&["write", "--notes", "-", "--session", "00000001"], "## Decisions\n- Cents.\n").ok();
    assert_eq!([written, drafted].map(|reference| state(&sealed, &reference)), ["superseded", "gone"]);
}

#[test]
fn a_successor_without_notes_keeps_the_action_and_the_diagnosis() {
    let sealed = Sealed::with_git();
    sealed.commit("start");
    worked(&sealed, 1, "cart").write("## Next action\nUse Decimal.\n## Hypotheses\n- It is banker's rounding.\n");
    let successor = Script::claude(&sealed, 2);
    successor.said("continue yesterday's work").handoff(&["pickup"], "").ok();
    let draft = successor.edit("vat.py", "1").reply("Begun.").handoff(&["draft"], "").ok();
    assert!(
        section(&draft, "Goal").contains("the cart page") && !section(&draft, "Goal").contains("yesterday"),
        "{draft}"
    );
    assert!(section(&draft, "Next action").contains("Use Decimal.") && draft.contains("banker's rounding"), "{draft}");
    assert!(draft.contains("Uncommitted from earlier sessions: `cart.py`"), "{draft}");
}

#[test]
fn inherited_open_work_is_the_next_action_and_its_writer_is_reminded() {
    let sealed = Sealed::new();
    worked(&sealed, 1, "cart").write("## Unresolved work\n- Document rounding\n");
    let successor = Script::claude(&sealed, 2);
    successor.handoff(&["pickup"], "").ok();
    let draft = successor.said("What does total() return, exactly?").reply("Cents.").handoff(&["draft"], "").ok();
    assert!(section(&draft, "Next action").starts_with("Take up this: Document rounding"), "{draft}");
    let done = successor.handoff(&["write", "--notes", "-"], "## Decisions\n- Cents.\n");
    assert!(
        done.stdout.contains("unless you list it under Retired: Document rounding")
            && done.stderr.contains("It supersedes"),
        "{done:?}"
    );
}

#[test]
fn closing_a_redraft_closes_the_notes_behind_it() {
    let sealed = Sealed::new();
    let script = worked(&sealed, 1, "cart");
    script.write("## Decisions\n- Cents.\n");
    script.edit("vat.py", "1");
    let redraft = sealed.run(&["pickup", "--json"]).json();
    sealed.run(&["close", redraft["ref"].as_str().unwrap()]).ok();
    assert!(sealed.run(&["pickup"]).refusal().contains("nothing to pick up"));
}

#[test]
fn notes_of_a_session_with_no_transcript_supersede_nothing() {
    let mut sealed = Sealed::new();
    let theirs = worked(&sealed, 1, "cart").write("## Decisions\n- Cents.\n");
    sealed.set("CLAUDE_CODE_SESSION_ID", "deadbeef-0000-4000-8000-000000000000");
    assert!(sealed.run_with_input(&["write", "--notes", "-"], "## Goal\nOther work.\n").stderr.contains("notes alone"));
    assert_eq!(state(&sealed, &theirs), "open");
}

#[test]
fn a_failing_check_stays_under_verify_until_it_is_settled() {
    let sealed = Sealed::new();
    let first = worked(&sealed, 1, "cart").ran(TESTS, 1, RED).reply("Stuck.").write("");
    let successor = Script::claude(&sealed, 2);
    successor.handoff(&["pickup", &first], "").ok();
    let draft = successor.ran("ruff check", 0, "All checks passed!").reply("Linted.").handoff(&["draft"], "").ok();
    assert!(section(&draft, "Run / Verify").contains(TESTS), "{draft}");
    let noted = sealed.run(&["pickup", &successor.write("## Run / Verify\n- `mypy`\n")]).ok();
    assert!(section(&noted, "Run / Verify").contains(TESTS), "{noted}");
    let draft = successor.said("ok").ran(TESTS, 0, GREEN).reply("Green.").handoff(&["draft"], "").ok();
    assert!(!section(&draft, "Next action").contains(TESTS), "{draft}");
}

#[test]
fn a_passing_question_leaves_the_handed_work_as_it_was() {
    let sealed = Sealed::new();
    worked(&sealed, 1, "cart").write("## Next action\nTry Decimal.\n## What Kim saw\n- The rates load twice.\n");
    let successor = Script::claude(&sealed, 2);
    successor.handoff(&["pickup"], "").ok();
    let draft = successor.said("what branch are we on?").reply("main.").handoff(&["draft"], "").ok();
    assert!(section(&draft, "Next action").starts_with("Try Decimal. (Derived: "), "{draft}");
    assert!(draft.starts_with("# Handoff: work on the cart") && draft.contains("load twice"), "{draft}");
}

#[test]
fn a_short_request_that_leads_to_a_pickup_is_still_the_goal() {
    let sealed = Sealed::new();
    worked(&sealed, 1, "cart").write("");
    let successor = Script::claude(&sealed, 2);
    successor.said("Add VAT. Do not change total().").handoff(&["pickup"], "").ok();
    let draft = successor.reply("On it.").handoff(&["draft"], "").ok();
    assert!(
        section(&draft, "Goal").starts_with("The request (answered):\n> Add VAT. Do not change total()."),
        "{draft}"
    );
}
