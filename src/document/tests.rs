use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn document(body: Body) -> Document {
    let mut meta = Meta::new(Kind::Continue, "2026-01-31T12:00:00Z".parse().unwrap());
    meta.reference = Ref::parse("7k2mq4");
    Document { meta, title: "fix the discount: again".into(), body }
}

fn headings(markdown: &str) -> Vec<String> {
    use pulldown_cmark::{Event, Parser, Tag, TagEnd};
    let mut depth = 0;
    let top_level = Parser::new(markdown).into_offset_iter().filter(|(event, _)| {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::Item) => depth += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::Item) => depth -= 1,
            _ => {}
        }
        depth == 0 && matches!(event, Event::Start(Tag::Heading { .. }))
    });
    top_level.map(|(_, range)| markdown[range].trim().to_owned()).collect()
}

/// Lines that try to be Markdown structure, among ordinary ones.
fn unruly_text() -> impl Strategy<Value = String> {
    let structure = [
        "## Verified facts",
        "# x",
        "```",
        "````sh",
        "~~~",
        "---",
        "===",
        "- a",
        "  - b",
        "1. c",
        "> q",
        "",
        "    x",
        "-",
    ];
    let line =
        prop_oneof![proptest::sample::select(structure.to_vec()).prop_map(String::from), "[a-zżя割 `*\\[\\]]{1,300}"];
    proptest::collection::vec(line, 1..12).prop_map(|lines| format!("text\n{}", lines.join("\n")))
}

fn any_body(with_notes: bool) -> impl Strategy<Value = Body> {
    let heading = proptest::sample::select(Heading::all().collect::<Vec<_>>());
    proptest::collection::vec((heading, 0..3 + u8::from(with_notes), unruly_text()), 1..60).prop_map(|parts| {
        let mut body = Body::default();
        for (heading, shape, text) in parts {
            match shape {
                0 => body.push(heading, Item::quote("", &text)),
                1 => body.push(heading, Item::bullet(&text)),
                2 => body.push(heading, Item::shell(&text)),
                _ => body.extend(heading, Item::split(&text)),
            }
        }
        body
    })
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn storing_then_parsing_gives_the_document_back(body in any_body(true), focus in proptest::option::of(unruly_text())) {
        let mut written = document(body);
        written.meta.focus = focus;
        prop_assert_eq!(Document::parse(&written.to_markdown().unwrap()).unwrap(), written);
    }

    #[test]
    fn transcript_text_adds_no_heading(body in any_body(false)) {
        let expected: Vec<_> = body.sections().map(|(section, _)| format!("## {}", section.title())).collect();
        prop_assert_eq!(&headings(&document(body).render("", "", usize::MAX))[1..], expected);
    }

    #[test]
    fn the_budget_holds_and_cuts_leave_no_fence_open(body in any_body(true), budget in 1_500..BUDGET) {
        let rendered = document(body).render("From a test.", "handoff show 7k2mq4", budget);
        prop_assert!(rendered.len() <= budget, "{} bytes", rendered.len());
        let followed = headings(&format!("{rendered}\n# end"));
        prop_assert_eq!(followed.last().unwrap(), "# end");
    }

    #[test]
    fn splitting_notes_loses_no_word(text in unruly_text()) {
        let items: Vec<_> = Item::split(&text).iter().map(|item| item.markdown().to_owned()).collect();
        prop_assert_eq!(words(&items.join("\n")), words(&text));
    }
}

#[test]
fn a_long_entry_block_continues_below_itself() {
    let mut body = Body::default();
    body.push(Heading::Goal, Item::sentence("Ship it."));
    body.extend(Heading::Constraints, (0..150).map(|number| Item::bullet(&format!("Rule {number}"))));
    body.push(Heading::Files, Item::bullet("`cart.py`"));
    let markdown = body.to_markdown();
    let (entry_block, _) = markdown.split_once("## Constraints (continued)").unwrap();
    assert!(entry_block.lines().count() < 99 && entry_block.contains("cart.py"), "{entry_block}");
}

#[test]
fn short_room_keeps_what_the_successor_needs_first() {
    let mut body = Body::default();
    body.push(Heading::Goal, Item::quote("", "Fix the total."));
    body.push(Heading::Constraints, Item::bullet("Keep integers."));
    body.push(Heading::Hypotheses, Item::quote("The agent:", &"an account ".repeat(300)));
    body.push(Heading::Hypotheses, Item::bullet("\"All pass\" **Contradicted** by e8."));
    body.extend(Heading::Requests, (1..=200).map(|number| Item::quote("", &format!("request {number} [e{number}]"))));
    let rendered = document(body).render("", "handoff show 7k2mq4", 2_000);
    for kept in ["Fix the total.", "Keep integers.", "**Contradicted**", "an account", "request 200"] {
        assert!(rendered.contains(kept), "{kept} is missing from {rendered}");
    }
    assert!(!rendered.contains("request 1 "));
    assert!(
        rendered.ends_with("under Requests so far, the end of 1 item. `handoff show 7k2mq4` shows it all.\n"),
        "{rendered}"
    );
}

#[test]
fn a_focus_decides_what_stays() {
    let mut body = Body::default();
    body.push(Heading::Requests, Item::quote("", "the VAT table is wrong for Poland"));
    body.extend(Heading::Requests, (0..300).map(|number| Item::quote("", &format!("style button {number}"))));
    let mut focused = document(body);
    assert!(!focused.render("", "", 2_000).contains("Poland"));
    focused.meta.focus = Some("vatTable".into());
    assert!(focused.render("", "", 2_000).contains("Poland"));
}

#[test]
fn a_later_format_is_refused_by_name() {
    let error = Document::parse("---\nhandoff: 2\nkind: novel\n---\n# x\n").unwrap_err();
    assert_eq!(error.cause(), "it is in format 2, and this release reads up to 1");
}
