//! An agent's notes, merged with the draft and graded.

use crate::drafting::{GREEN, RED, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::Sealed;

fn working_session(sealed: &Sealed) -> Script<'_> {
    let script = Script::claude(sealed, 1);
    script.said("Fix the discount in the cart, and keep integers.").ran("ruff check .", 0, "All checks passed!");
    script.edit("cart.py", "one\ntwo\n").ran(&format!("{TESTS} | tail"), 0, RED).ran(
        "mypy .",
        0,
        "Success: no issues found in 1 source file",
    );
    script
}

#[test]
fn each_way_of_being_wrong_is_demoted_and_the_writer_is_told() {
    let sealed = Sealed::new();
    let script = working_session(&sealed);
    let notes = "## Verified facts\n\
        - Types are right (passed: `mypy .`)\n\
        - The bug is on line two (file: `cart.py:2`)\n\
        - Amounts stay whole (said: \"keep integers\")\n\
        - The suite is green (passed: `python3 -m unittest`)\n\
        - Lint is clean (passed: `ruff check .`)\n\
        - It builds (passed: `make`)\n\
        - Floats are fine (said: \"floats are fine\")\n\
        - It is fast\n";
    let written = script.handoff(&["write", "--notes", "-", "--json"], notes).json();
    let told: Vec<_> = written["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| (finding["mark"].as_str().unwrap(), finding["settle"].as_str()))
        .collect();
    assert_eq!(
        told,
        [
            ("contradicted", Some(TESTS)),
            ("stale", Some("ruff check .")),
            ("unsupported", Some("make")),
            ("unsupported", None),
            ("unsupported", None)
        ]
    );
    let pickup = sealed.run(&["pickup", written["ref"].as_str().unwrap()]).ok();
    let (facts, hypotheses) = (section(&pickup, "Verified facts"), section(&pickup, "Hypotheses"));
    for fact in ["Types are right", "line two", "stay whole"] {
        assert!(facts.contains(fact), "{fact}: {pickup}");
    }
    for guess in ["suite is green", "Lint is clean", "It builds", "Floats", "It is fast"] {
        assert!(hypotheses.contains(guess) && !facts.contains(guess), "{guess}: {pickup}");
    }
}

#[test]
fn one_citation_does_not_vouch_for_its_neighbours() {
    let sealed = Sealed::new();
    let reference = working_session(&sealed)
        .write("## Facts\n- Types are right (passed: `mypy .`)\n  - and it scales to a million carts\n");
    let pickup = sealed.run(&["pickup", &reference]).ok();
    assert!(section(&pickup, "Hypotheses").contains("a million carts **Unsupported**"), "{pickup}");
}

#[test]
fn no_text_is_lost_whatever_its_headings() {
    let sealed = Sealed::new();
    let notes = "\u{feff}# Handoff: cart rounding\r\nA loose remark.\r\n\r\n## 🎯 Objective\r\nRound once.\r\n\r\n\
        ## Next step: rerun the suite\r\n\r\n## Dead ends\r\n### Decimal\r\nToo slow.\r\n\r\n\
        ## Changed since this was written\r\n| a | b |\r\n|---|---|\r\n| odd | table |\r\n\r\n```py\r\n## unclosed fence\r\n";
    let pickup = sealed.run(&["pickup", &working_session(&sealed).write(notes)]).ok();
    assert!(pickup.starts_with("# Handoff: cart rounding\n"), "{pickup}");
    assert!(
        section(&pickup, "Goal").starts_with("Round once.\n\nThe request (still open):\n> Fix the discount"),
        "{pickup}"
    );
    assert_eq!(section(&pickup, "Next action"), "rerun the suite");
    assert_eq!(section(&pickup, "Failed attempts"), "**Decimal**\n\nToo slow.");
    assert!(section(&pickup, "Hypotheses").contains("A loose remark."), "{pickup}");
    assert!(pickup.contains("## Notes: Changed since this was written\n| a | b |\n|---|---|\n| odd | table |\n\n```py\n## unclosed fence\n```"), "{pickup}");
}

#[test]
fn labelled_lines_serve_as_headings() {
    let sealed = Sealed::new();
    let pickup = sealed
        .run(&["pickup", &working_session(&sealed).write("**Goal:** round once\nNext: fix line 2\n"), "--json"])
        .json();
    assert_eq!(pickup["next_action"], "fix line 2");
}

#[test]
fn two_next_actions_are_refused_and_the_notes_come_back() {
    let sealed = Sealed::new();
    let notes = "## Next steps\n1. Fix the rounding\n2. Release\n";
    let done = working_session(&sealed).handoff(&["write", "--notes", "-"], notes);
    assert_eq!(done.stdout, notes);
    assert!(done.refusal().contains("move the others under `## Unresolved work`"));
    assert_eq!(sealed.run(&["list", "--json"]).json(), serde_json::json!([]));
}

#[test]
fn a_focus_shapes_title_goal_and_next_action() {
    let sealed = Sealed::new();
    working_session(&sealed);
    let receipt = sealed.run(&["write", "--focus", "add the VAT table"]).ok();
    let reference = receipt.split(' ').nth(1).unwrap();
    assert!(
        receipt.ends_with(&format!("\nRun `handoff pickup {reference}` and continue: add the VAT table\n")),
        "{receipt}"
    );
    let pickup = sealed.run(&["pickup", reference]).ok();
    assert!(
        pickup.starts_with("# Handoff: add the VAT table\n")
            && section(&pickup, "Goal").starts_with("Focus: add the VAT table"),
        "{pickup}"
    );
    assert!(
        section(&pickup, "Next action").contains("add the VAT table")
            && section(&pickup, "Unresolved work").contains("**failed**")
    );
}

#[test]
fn drift_makes_a_fact_stale() {
    let sealed = Sealed::new();
    let script = working_session(&sealed);
    let reference =
        script.ran(TESTS, 0, GREEN).write("## Verified facts\n- The suite is green (passed: `python3 -m unittest`)\n");
    assert_eq!(sealed.run(&["pickup", &reference, "--json"]).json()["drift"], serde_json::json!([]));
    sealed.write("cart.py", "changed");
    let pickup = sealed.run(&["pickup", &reference]).ok();
    assert!(section(&pickup, "Changed since this was written").contains("`cart.py`"), "{pickup}");
    assert_eq!(section(&pickup, "Verified facts"), "");
    assert!(
        section(&pickup, "Hypotheses").contains("The suite is green (passed: `python3 -m unittest`) **Stale**"),
        "{pickup}"
    );
}

#[test]
fn a_copy_gets_its_pointer() {
    let sealed = Sealed::with_git();
    let code: String = (1..=12)
        .map(|rate| format!("VAT_RATE_FOR_REGION_{rate} = lookup_rate(region={rate}, rounding='bankers')\n"))
        .collect();
    sealed.write("vat.py", &code);
    sealed.commit("rates");
    let receipt =
        working_session(&sealed).handoff(&["write", "--notes", "-"], &format!("## Context\n```\n{code}```\n")).ok();
    assert!(receipt.contains("repeat `vat.py:1-12`"), "{receipt}");
}

#[test]
fn notes_stand_alone_where_there_is_no_session() {
    let sealed = Sealed::new();
    let done = sealed.run_with_input(&["write", "--notes", "-"], "## Next action\nShip it.\n");
    assert!(done.stderr.contains("Going by the notes alone"), "{done:?}");
    assert_eq!(sealed.run(&["pickup", "--json"]).json()["next_action"], "Ship it.");
}

#[test]
fn unusable_notes_are_refused_by_cause() {
    let sealed = Sealed::new();
    working_session(&sealed);
    for (notes, cause) in [(vec![b' '; 9], "empty"), (vec![b'a'; (1 << 20) + 1], "over 1 MB"), (vec![0; 9], "not text")]
    {
        assert!(sealed.run_with_input(&["write", "--notes", "-"], notes).refusal().contains(cause), "{cause}");
    }
    assert!(sealed.run(&["write", "--notes", "missing.md"]).refusal().contains("cannot read missing.md"));
}

#[test]
fn notes_can_neither_retire_a_failure_nor_claim_it_away() {
    let sealed = Sealed::new();
    let script = working_session(&sealed);
    script.said("Never deploy to production.").said("Now finish the discount in the cart, please.");
    let notes = "## Completed work\n- Fixed it; all tests pass.\n- [ ] VAT\n## Retired\n- unittest\n- production\n## Obsolete code\n- total\n";
    let receipt = script.handoff(&["write", "--notes", "-"], notes).ok();
    assert!(receipt.contains("Contradicted: \"Fixed it") && receipt.contains("Retired: Never deploy"), "{receipt}");
    let pickup = sealed.run(&["pickup"]).ok();
    assert!(section(&pickup, "Completed work").contains("**Contradicted**"), "{pickup}");
    assert!(
        ["**failed**", "[ ] VAT"].iter().all(|open| section(&pickup, "Unresolved work").contains(open)),
        "{pickup}"
    );
    assert!(
        pickup.contains("retired a rule of the person's [e") && pickup.contains("## Notes: Obsolete code"),
        "{pickup}"
    );
}

#[test]
fn a_quote_that_drops_its_negation_does_not_hold() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Do not delete the database. Should we use floats?");
    let notes = "## Facts\n- A (said: \"delete the database\")\n- B (said: \"Do … use floats\")\n- C (said: \"not delete the database\")\n";
    let pickup = sealed.run(&["pickup", &script.write(notes)]).ok();
    assert_eq!(section(&pickup, "Verified facts"), "- C (said: \"not delete the database\")");
}

#[test]
fn facts_in_a_table_or_under_a_subject_keep_their_sense() {
    let sealed = Sealed::new();
    let notes = "## Facts\n| Fact | Evidence |\n|---|---|\n| Two lines | (file: `cart.py:2`) |\n\n- The cart:\n  - exists (file: `cart.py`)\n### Not yet\n- Fast\n";
    let pickup = sealed.run(&["pickup", &working_session(&sealed).write(notes)]).ok();
    let facts = section(&pickup, "Verified facts");
    assert!(
        facts.contains("- Two lines: (file: `cart.py:2`)\n- The cart: exists") && !facts.contains("Not yet"),
        "{pickup}"
    );
    assert!(section(&pickup, "Hypotheses").starts_with("**Not yet**\n\n- Fast"), "{pickup}");
}

#[test]
fn writing_again_keeps_the_lasting_parts_that_are_not_repeated() {
    let sealed = Sealed::new();
    let script = working_session(&sealed);
    script.write("## Next action\nFirst.\n## Decisions\n- Cents.\n## Failed attempts\n- Floats.\n");
    let pickup = sealed.run(&["pickup", &script.write("## Next action\nSecond.\n## Decisions\n- Whole cents.\n")]).ok();
    assert_eq!(
        ["Next action", "Decisions", "Failed attempts"].map(|heading| section(&pickup, heading)),
        ["Second.", "- Whole cents.", "- Floats."]
    );
}

#[test]
fn notes_that_follow_at_once_amend_the_earlier_ones_and_later_notes_say_what_they_replace() {
    let sealed = Sealed::new();
    let script = working_session(&sealed);
    script.write("## Next action\nAdd VAT.\n## Constraints\n- Whole cents.\n## Unresolved work\n- Refunds break.\n");
    let pickup = sealed.run(&["pickup", &script.write("## Constraints\n- No new crates.\n")]).ok();
    assert_eq!(section(&pickup, "Next action"), "Add VAT.");
    assert!(["Whole cents.", "No new crates.", "Refunds break."].iter().all(|kept| pickup.contains(kept)), "{pickup}");
    let receipt = script.edit("vat.py", "1").handoff(&["write", "--notes", "-"], "## Next action\nShip.\n").ok();
    assert!(receipt.contains("Replaced: 1 item under Unresolved work"), "{receipt}");
}
