//! `handoff check`.

use crate::sealed::Sealed;

const START: &str = "# Handoff\n## Goal\nFix the totals.\n## Next action\nAdd `tests/test_tax.py`.\n";

fn project() -> Sealed {
    let sealed = Sealed::with_git();
    sealed.write("shop/core/cart.py", "def total():\n    return 1\n");
    sealed.write("docs/plan.md", "# Plan\n## Roll-out\n");
    sealed
}

/// Each finding as `line rule`.
fn findings(sealed: &Sealed, document: impl AsRef<[u8]>) -> Vec<String> {
    sealed.write("docs/HANDOFF.md", document);
    let done = sealed.run(&["check", "docs/HANDOFF.md", "--json"]);
    let findings = done.json()["findings"].as_array().unwrap().clone();
    assert_eq!(done.code, i32::from(!findings.is_empty()));
    findings.iter().map(|finding| format!("{} {}", finding["line"], finding["rule"].as_str().unwrap())).collect()
}

#[test]
fn a_sound_handoff_has_no_findings() {
    let sealed = project();
    let commit = sealed.commit("Start");
    let document = format!(
        "{START}## Repos / files / paths\n- `core/cart.py`, [the plan](plan.md#roll-out), `/etc/shop/a.conf`, [up](#goal)\n\
         - Deleted: `shop/old.py`\n## Verified facts\nAs of today:\n- Totals are whole,\n  always (file: `shop/core/cart.py:2`)\n\
         - It builds (passed: `make`) (commit: {commit}).\n## Hypotheses\n- Tax is wrong (file: `tax.py`)\n"
    );
    assert_eq!(findings(&sealed, document), [""; 0]);
    assert_eq!(sealed.run(&["check", "docs/HANDOFF.md"]).ok(), "docs/HANDOFF.md: no findings\n");
}

#[test]
fn parts_are_found_by_meaning() {
    let sealed = project();
    assert_eq!(
        findings(&sealed, "# Stan\n## 🎯 Cel\nNaprawić sumy.\n## Następne kroki\n1. Test\n2. Wdrożenie\n"),
        [""; 0]
    );
    assert_eq!(findings(&sealed, "**Goal:** fix the totals.\n\n**Next step:** add a test.\n"), [""; 0]);
    assert_eq!(findings(&sealed, "# Notes\n## Goal\n## Done\n- Much\n"), ["1 missing-part", "1 missing-part"]);
    assert_eq!(findings(&sealed, "## Goal\nX\n## Next action\n- One\n- Two\n"), ["5 many-next-actions"]);
}

#[test]
fn only_the_entry_block_is_limited() {
    let (sealed, list) = (project(), "- A step\n".repeat(100));
    assert_eq!(findings(&sealed, format!("{START}## Completed work\n{list}")), ["101 long-entry-block"]);
    assert_eq!(findings(&sealed, format!("{START}## Decisions\n{list}")), [""; 0]);
}

#[test]
fn each_bare_fact_and_dead_pointer_has_its_line_in_any_encoding() {
    let sealed = project();
    let document = format!(
        "{START}## Verified facts\n- All pass\n- A (file: `shop/core/cart.py:9`)\n- B (commit: 4f2a9c1)\n\nIt is\nfast.\n\
         ## Decisions\n- See [the plan](plan.md#scope)\n- See `shop/tax.py`\n- See [7k2mq4:e8]\n"
    );
    let expected = [
        "7 no-evidence",
        "8 dead-pointer",
        "9 dead-pointer",
        "11 no-evidence",
        "14 dead-pointer",
        "15 dead-pointer",
        "16 dead-pointer",
    ];
    assert_eq!(findings(&sealed, &document), expected);
    let windows = format!("\u{feff}{}", document.replace('\n', "\r\n"));
    assert_eq!(findings(&sealed, windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
}

#[test]
fn a_copy_names_its_pointer_and_a_secret_is_not_printed() {
    let sealed = project();
    let code: String =
        ["net", "tax", "fee", "tip", "sum"].map(|name| format!("{name}_amount = compute_{name}(order)\n")).concat();
    sealed.write("shop/pay.py", format!("import order\n{code}"));
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    sealed.write(
        "notes.md",
        format!("{START}## Decisions\n```\n{code}```\n- Log in with {token}, see `a/{token}/b.py`\n"),
    );
    let done = sealed.run(&["check", "notes.md"]);
    assert_eq!(done.code, 1);
    assert!(done.stdout.contains("notes.md:8: copy: A passage of 5 lines repeats `shop/pay.py:2-6`."), "{done:#?}");
    assert!(done.stdout.contains("notes.md:14: secret: ") && !done.stdout.contains(&token[4..12]), "{done:#?}");
}

#[test]
fn what_cannot_be_read_is_an_error() {
    let sealed = project();
    assert!(sealed.run(&["check", "missing.md"]).refusal().contains("cannot read"));
    assert!(sealed.run(&["check", "docs"]).refusal().contains("it is a folder"));
    assert!(sealed.run(&["check", "7k2mq4"]).refusal().contains("no handoff is called"));
}

#[test]
fn old_line_endings_read_alike_and_a_binary_file_is_refused() {
    let sealed = Sealed::new();
    for newline in ["\n", "\r\n", "\r"] {
        sealed.write(
            "HANDOFF.md",
            "# Shop\n## Goal\nShip it.\n## Next action\nTag the release.\n".replace('\n', newline),
        );
        sealed.run(&["check", "HANDOFF.md"]).ok();
    }
    sealed.write("HANDOFF.md", "# Shop\0");
    assert!(sealed.run(&["check", "HANDOFF.md"]).refusal().contains("it is not text"));
}
