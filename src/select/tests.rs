use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::document::{BUDGET, Body, Check, CheckAge, Heading, Item, ItemKind, Mark, Outcome, Source};
use crate::render::tests::{any_body, document, headings, passage};

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_budget_holds_and_cuts_leave_no_fence_open(body in any_body(true), budget in 1_500..BUDGET) {
        let shown = fit(&document(body), "From a test.", "handoff show 7k2mq4", budget);
        prop_assert!(shown.len() <= budget, "{} bytes", shown.len());
        prop_assert_eq!(headings(&format!("{shown}\n# end")).pop().unwrap(), "end");
    }

    #[test]
    fn every_failing_check_is_shown_or_counted(count in 1..200_usize, budget in 2_000..BUDGET) {
        let check = |number| Check { command: format!("sh test_{number}.sh"), folder: String::new(), outcome: Outcome::Failed, age: CheckAge::Fresh };
        let mut body = Body::default();
        body.extend(Heading::Unresolved, (0..count).map(|number| Item::ours(ItemKind::Check(check(number)), "It exited with 1.")));
        let shown = fit(&document(body), "", "handoff show 7k2mq4", budget);
        let missing = count - shown.matches("**failed**").count();
        prop_assert!(missing == 0 || shown.contains(&format!("Left out for room: {missing} failing check")), "{}", shown);
    }
}

#[test]
fn short_room_keeps_what_the_successor_needs_first_and_is_filled() {
    let mut body = Body::default();
    body.push(Heading::Goal, Item::statement("Fix the total."));
    body.push(Heading::Constraints, Item::new(ItemKind::Rule, Source::Person, "Keep integers."));
    body.push(Heading::Hypotheses, passage("All pass.", 300, 0, 0).doubted(Mark::Contradicted.because("It failed.")));
    body.extend(
        Heading::Findings,
        (1..=200).map(|number| passage(&format!("Finding {number}."), number, 0, number as u16)),
    );
    let shown = fit(&document(body), "", "handoff show 7k2mq4", 2_000);
    for kept in ["Fix the total.", "Keep integers.", "**Contradicted**", "Finding 200."] {
        assert!(shown.contains(kept), "{kept} is missing from {shown}");
    }
    assert!(!shown.contains("Finding 1.") && shown.len() > 1_800, "{shown}");
    assert!(shown.ends_with(" quotes. `handoff show 7k2mq4` shows it all.\n"), "{shown}");
}

#[test]
fn a_focus_decides_what_stays() {
    let mut body = Body::default();
    body.extend(Heading::Decisions, (0..300).map(|number| Item::statement(format!("style button {number}"))));
    body.push(Heading::Decisions, Item::statement("the VAT table is wrong for Poland"));
    let mut focused = document(body);
    assert!(!fit(&focused, "", "", 2_000).contains("Poland"));
    focused.meta.focus = Some("vatTable".into());
    assert!(fit(&focused, "", "", 2_000).contains("Poland"));
}
