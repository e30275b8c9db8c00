//! Which of a session's topics a fork takes with it.

use crate::scripted::{Script, section};
use crate::sealed::Sealed;

/// Whether the fork holds the session's goal, and whether its side topic, each as its request and its file.
fn carried(goal: &str, side: &str, focus: &str) -> [[bool; 2]; 2] {
    let sealed = Sealed::new();
    let parent = Script::claude(&sealed, 1);
    parent.said(goal).edit("one.py", "").reply("Done.").said(side).edit("two.py", "").reply("Done.");
    let fork = parent.handoff(&["fork", focus, "--json"], "").json();
    let brief = sealed.run(&["pickup", fork["ref"].as_str().unwrap()]).ok();
    [[goal, "one.py"], [side, "two.py"]].map(|topic| topic.map(|text| brief.contains(text)))
}

#[test]
fn a_topic_begins_where_it_is_named_and_takes_its_follow_ups() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Build the orders page.").edit("page.py", "1").reply("The page lists the orders.");
    script.said("Sort the invoice rows by date.").edit("invoice.py", "1").reply("The invoice rows are sorted by date.");
    script
        .said("The VAT rounding of invoice rows is off.")
        .edit("invoice.py", "2")
        .reply("VAT was rounded twice in the rows.");
    script.said("go on").edit("rates.py", "1").reply("Hungary needed its own VAT precision.");
    let fork = script.handoff(&["fork", "VAT rounding", "--json"], "").json();
    let fork = sealed.run(&["show", fork["ref"].as_str().unwrap()]).ok();
    assert!(fork.contains("Hungary") && fork.contains("rounded twice") && !fork.contains("by date"), "{fork}");
}

#[test]
fn a_generic_word_takes_nothing_along() {
    for (goal, focus) in [
        ("Add tests for the checkout page.", "add tests for the parser"),
        ("Refactor the checkout into three steps.", "refactor parser"),
        ("Build the checkout page.", "fix test_parser.py"),
        ("请帮我实现一个结账页面。", "请帮我实现登录页面"),
        ("チェックアウト画面を実装してください。", "ログインを実装してください"),
    ] {
        assert_eq!(carried(goal, "The logger crashes at midnight.", focus), [[false; 2]; 2], "{focus}");
    }
}

#[test]
fn one_distinctive_term_finds_its_topic_alone() {
    for (side, focus) in [
        ("The logger crashes at midnight.", "refactor logger"),
        ("The logger crashes at midnight.", "build a prototype page for the logger"),
        ("Would Redis be faster for sessions?", "Prototype Redis and benchmark it against Postgres"),
        ("Would SQLite work as the cache here?", "prototype a sqlite store and measure write latency"),
        ("would valkey be faster?", "Try Valkey as a queue under heavy load"),
        ("The C++ build is broken.", "C++"),
    ] {
        let goal = "Build and refactor the checkout page.";
        assert_eq!(carried(goal, side, focus), [[false; 2], [true; 2]], "{focus}");
    }
}

#[test]
fn an_aside_in_the_opening_turn_travels_without_that_turn_s_work() {
    let sealed = Sealed::new();
    let parent = Script::claude(&sealed, 1);
    parent.said("Build the checkout page.").edit("checkout.py", "").edit("coupon.py", "").edit("address.py", "");
    parent.ran("pytest test_logger.py", 1, "FAILED test_logger.py::test_rotate\n1 failed in 0.1s");
    parent.reply("I built the cart. Next comes the payment step.\n\nUnrelated: log rotation is broken.");
    let fork = parent.said("Fork the log rotation thing.").handoff(&["fork", "fix log rotation", "--json"], "").json();
    let brief = sealed.run(&["pickup", fork["ref"].as_str().unwrap()]).ok();
    assert!(brief.contains("log rotation is broken") && brief.contains("test_rotate"), "{brief}");
    assert!(!brief.contains("coupon.py") && !brief.contains("payment"), "{brief}");
}

#[test]
fn a_failing_check_leaves_the_parent_with_the_fork_that_is_about_it() {
    let (vat, cart) = ("FAILED test_vat.py::test_pl\n", "FAILED test_cart.py::test_sum\n");
    for (command, failures, stays) in [
        ("pytest test_vat.py", vat.to_owned(), false),
        ("pytest", vat.into(), false),
        ("pytest", [vat, cart].concat(), true),
    ] {
        let sealed = Sealed::new();
        let parent = Script::claude(&sealed, 1);
        parent.said("Build the checkout page.").edit("checkout.py", "").reply("Done.");
        parent.said("Invoices are a cent off for customers abroad since Monday, and the cart total differs too. Look at vat_table.py");
        parent.ran(command, 1, &format!("{failures}1 failed in 0.1s")).reply("The VAT table uses floats.");
        parent.handoff(&["fork", "fix the VAT table rounding"], "").ok();
        parent.said("Now build the address step of checkout.").edit("address.py", "").reply("Done.");
        let draft = parent.handoff(&["draft"], "").ok();
        let named = ["Unresolved work", "Next action"].map(|heading| section(&draft, heading).contains("pytest"));
        assert_eq!(named, [stays; 2], "{draft}");
    }
}

/// How many of the findings on each of two subjects the fork of a session quotes. Each subject has one long turn.
fn findings_quoted(focus: &str) -> [usize; 2] {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Build the checkout page.").reply("Done.");
    let subjects = ["image", "price"];
    for subject in subjects {
        let finding = |n| format!("Probe {subject}{n}a found that shard {subject}{n}b drops bucket {subject}{n}c.");
        let findings: Vec<_> = (0..40).map(finding).collect();
        script.said(&format!("Why does the {subject} cache expire early?")).reply(&findings.join("\n\n"));
        script.said("Translate the footer into Polish.").reply("The footer is translated.");
        script.said("Upgrade the linter to its latest release.").reply("The linter is upgraded.");
    }
    let fork = script.handoff(&["fork", focus, "--json"], "").json();
    let fork = sealed.run(&["show", fork["ref"].as_str().unwrap()]).ok();
    subjects.map(|subject| fork.matches(&format!("Probe {subject}")).count())
}

#[test]
fn a_turn_is_quoted_at_length_only_when_it_is_surely_the_topic_s() {
    let [image, price] = findings_quoted("image");
    assert!(image == 40 && price <= 2, "{image} and {price}");
    // Both turns speak of probes, so the second may belong too.
    let [image, price] = findings_quoted("image probe");
    assert!(image == 40 && (5..20).contains(&price), "{image} and {price}");
}
