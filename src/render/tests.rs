use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::document::{Body, Document, GoalPlace, Heading, Item, ItemKind, Kind, Meta, Ref, RequestState, Source};
use crate::markdown::{Block, Outline};
use crate::session::EventNumber;
use crate::text::words::normalised;

pub fn document(body: Body) -> Document {
    let mut meta = Meta::new(Kind::Continue, "2026-01-31T12:00:00Z".parse().unwrap());
    meta.reference = Ref::parse("7k2mq4");
    Document { meta, title: "fix the discount: again".into(), body }
}

pub fn headings(markdown: &str) -> Vec<String> {
    Outline::of(markdown).sections.into_iter().map(|section| section.title).collect()
}

pub fn passage(text: &str, event: usize, place: u32, worth: u16) -> Item {
    Item::new(ItemKind::Passage { place, worth, is_recent: true }, Source::Agent, text).at(EventNumber::at(event - 1))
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

pub fn any_body(with_notes: bool) -> impl Strategy<Value = Body> {
    let heading = proptest::sample::select(Heading::all().collect::<Vec<_>>());
    proptest::collection::vec((heading, 0..6 + u8::from(with_notes), unruly_text(), 0..3_u32), 1..60).prop_map(
        |parts| {
            let mut body = Body::default();
            for (heading, shape, text, place) in parts {
                let request = ItemKind::Request { place: GoalPlace::Only, state: RequestState::Open };
                match shape {
                    0 => body.push(heading, Item::new(request, Source::Person, text)),
                    1 => body.push(heading, Item::statement(text)),
                    2 => body.push(heading, Item::ours(ItemKind::Command { check: None }, text)),
                    3 => body.push(heading, Item::new(ItemKind::Rule, Source::Person, text)),
                    4 | 5 => body.push(heading, passage(&text, usize::from(shape), place, text.len() as u16)),
                    _ => body.extend(heading, Block::split(&text).iter().map(Item::note)),
                }
            }
            body
        },
    )
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn storing_then_loading_gives_the_document_back(body in any_body(true), focus in proptest::option::of(unruly_text())) {
        let mut written = document(body);
        written.meta.focus = focus;
        let items = serde_json::from_str(&serde_json::to_string(&written.body).unwrap()).unwrap();
        prop_assert_eq!(Document::parse(&file(&written).unwrap(), Some(items)).unwrap(), written);
    }

    #[test]
    fn transcript_text_adds_no_heading(body in any_body(false)) {
        let all = body.sections().map(|(section, items)| (section, items.iter().map(Shown::from).collect()));
        prop_assert_eq!(headings(&sections(all)), body.sections().map(|(section, _)| section.title()).collect::<Vec<_>>());
    }

    #[test]
    fn splitting_notes_loses_no_word(text in unruly_text()) {
        prop_assert_eq!(normalised(&crate::markdown::join(&Block::split(&text))), normalised(&text));
    }
}

#[test]
fn passages_of_one_message_share_a_quotation_that_marks_its_gaps() {
    let mut findings = Body::default();
    findings.extend(
        Heading::Findings,
        [passage("A.", 4, 0, 1), passage("B.", 4, 1, 1), passage("D.", 4, 3, 1), passage("E.", 9, 0, 1)],
    );
    assert_eq!(
        body(&findings),
        "\n## Unverified findings\nFrom the last turn, unverified:\n\n- Agent: \"A. B. […] D.\" [e4]\n- Agent: \"E.\" [e9]\n"
    );
}

#[test]
fn items_of_a_list_do_not_run_together() {
    let mut findings = Body::default();
    let items = ["Add the column", "Fill it (in batches.)", "Drop the view"];
    findings.extend(Heading::Findings, (0..).zip(items).map(|(place, text)| passage(text, 4, place, 1)));
    assert!(body(&findings).contains("\"Add the column; Fill it (in batches.) Drop the view\""));

    let mut pasted = Body::default();
    let lines = (0..).zip(["It is awkward. An", "alternative is closer."]);
    pasted.extend(
        Heading::Requests,
        lines.map(|(place, text)| Item { source: Source::Paste, ..passage(text, 4, place, 1) }),
    );
    assert!(body(&pasted).contains("An alternative"));
}

#[test]
fn a_long_entry_block_continues_below_itself() {
    let mut long = Body::default();
    long.push(Heading::Goal, Item::statement("Ship it."));
    long.extend(Heading::Constraints, (0..150).map(|number| Item::statement(format!("Rule {number}"))));
    long.push(Heading::Files, Item::statement("`cart.py`"));
    let markdown = body(&long);
    let (entry_block, _) = markdown.split_once("## Constraints (continued)").unwrap();
    assert!(entry_block.lines().count() < 99 && entry_block.contains("cart.py"), "{entry_block}");
}

#[test]
fn a_later_format_is_refused_by_name() {
    let error = Document::parse("---\nhandoff: 3\nkind: novel\n---\n# x\n", None).unwrap_err();
    assert_eq!(error.cause(), "it is in format 3, and this release reads up to 2");
}

#[test]
fn open_work_in_a_shared_copy_reads_back_as_the_same_value() {
    use crate::document::{Check, CheckAge, Outcome, TodoState, format_1};
    let check = |outcome, age, basis| {
        Item::ours(ItemKind::Check(Check { command: "make".into(), folder: "web".into(), outcome, age }), basis)
    };
    let todo = |state| Item::new(ItemKind::Todo(state), Source::Agent, "Add VAT");
    for item in [
        check(Outcome::Failed, CheckAge::Fresh, "It exited with 2."),
        check(Outcome::Failed, CheckAge::Stale, "That is **stale**: files changed."),
        check(Outcome::Failed, CheckAge::PassedBy, "It may be mended."),
        check(Outcome::Unknown, CheckAge::Fresh, "A pipe hid the exit code."),
        check(Outcome::Passed, CheckAge::Stale, "files changed."),
        todo(TodoState::Waiting),
        todo(TodoState::InProgress),
        todo(TodoState::Overtaken),
    ] {
        assert_eq!(format_1::item(&Heading::Unresolved.into(), &super::block(&item)), item);
    }
}
