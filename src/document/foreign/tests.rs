use super::*;

fn first(text: &str) -> String {
    let foreign = Foreign::read(text);
    foreign.step().unwrap_or_else(|| panic!("{:?} for\n{text}", foreign.next)).first.clone()
}

fn next(text: &str) -> Next {
    Foreign::read(text).next
}

#[test]
fn the_next_step_is_found_in_every_language() {
    for title in [
        "Recommended next steps for the importer",
        "4. Co dalej",
        "Наступні кроки (за пріоритетом)",
        "**Что осталось сделать**",
        "五、下次会话计划",
        "次セッションでやること",
        "🚀 다음 세션 할 일",
        "Tareas pendientes del módulo",
        "Próximos passos",
        "Offene Punkte, nach Wichtigkeit",
        "Da dove ripartire",
        "Reste à faire",
    ] {
        assert_eq!(
            first(&format!("# Shop\n## Stack\n- Rust\n## {title}\n1. Add tax\n2. Ship\n")),
            "1. Add tax",
            "{title}"
        );
    }
}

#[test]
fn a_label_marks_a_step_wherever_it_stands() {
    for text in [
        "## Status\n- **Branch:** main\n- **Next action:** add tax\n- **Owner:** ops\n",
        "**Date:** today\n**Next session**: add tax\n**Status:** green\n",
        "The cart works. Next: add tax\n",
        "| Key | Value |\n|---|---|\n| Next step | add tax |\n",
        "---\nnext_action: \"add tax\"\n---\n# State\n",
        "<state>\nGreen.\n</state>\n\n<next_action>\nadd tax\n</next_action>\nA footer.\n",
        "<next_action>add tax</next_action>\n",
        "```markdown\n# Context\n## Next\nadd tax\n```\n",
        "> ## Next steps\n> add tax\n",
        "次の一手：add tax\n",
        "NEXT STEPS\n\nadd tax\n",
    ] {
        assert_eq!(first(text), "add tax", "{text}");
    }
    assert_eq!(first("**Next:**\n\n- add tax\n- ship\n\n**Done:**\n- cart\n"), "- add tax");
}

#[test]
fn closed_steps_are_passed_over() {
    let text = "## Next steps\n### Cart — DONE\n- sum\n### Checkout\n1. [x] form\n2. ~~totals~~\n3. ✅ coupons\n\
        4. Mail (done 2026-03-01)\n5. Parts\n   - [x] a\n6. Add tax\n   - done when: rounding holds\n7. Ship\n";
    let foreign = Foreign::read(text);
    let step = foreign.step().unwrap();
    assert_eq!(step.first, "### Checkout\n6. Add tax\n   - done when: rounding holds");
    assert_eq!(step.then, "7. Ship");
    assert!(
        first("## Next\n| Task | State |\n|---|---|\n| Cart | ✅ |\n| Tax | open |\n")
            .ends_with("---|\n| Tax | open |")
    );
    assert_eq!(first("Next: TX-1\n## Open work\n1. ~~TX-1~~\n2. TX-2\n"), "2. TX-2");
}

#[test]
fn the_plainest_offer_wins() {
    let parts = ["## Next steps\n- a\n", "## Remaining work\n- b\n", "## How to resume\n- c\n", "## Plan\n- [ ] d\n"];
    for (skipped, wanted) in ["- a", "- b", "- c", "- [ ] d"].into_iter().enumerate() {
        let text: String = parts[skipped..].iter().rev().copied().collect();
        assert_eq!(first(&format!("# Shop\n{text}")), wanted);
    }
}

#[test]
fn a_plan_or_the_title_is_the_last_resort() {
    assert_eq!(first("# Shop\n## Plan\n1. ✅ Sum\n2. Add tax\n"), "2. Add tax");
    assert_eq!(first("# Shop - Next steps\n\n## Status\n- Green\n## Tax\n- Round\n"), "## Tax\n- Round");
    assert_eq!(next("# Handoff: next is tax\n## Stack\n- Rust\n"), Next::NotStated);
}

#[test]
fn a_log_is_read_at_its_newest_end() {
    for titles in [
        ["2026-03-01", "2026-03-02", "2026-03-10"],
        ["Session 8", "Session 9", "Session 10"],
        ["28.02.2026", "01.03.2026 09:00", "01.03.2026 17:30"],
        ["Dec 30, 2025", "January 2, 2026", "Feb 1, 2026"],
    ] {
        let mut entries: Vec<_> =
            titles.iter().zip(["a", "b", "c"]).map(|(title, step)| format!("## {title}\nNext: {step}\n")).collect();
        assert_eq!(first(&format!("# Log\n{}", entries.concat())), "c", "{titles:?}");
        entries.reverse();
        assert_eq!(first(&format!("# Log\n{}", entries.concat())), "c", "{titles:?}");
    }
    assert_eq!(first("- 2026-03-01: cart. Next: a\n- 2026-03-02: tax. Next: b\n"), "b");
    assert_eq!(
        next("# Log\n## 2026-03-03\nShipped.\n## 2026-03-02\nNext: a\n## 2026-03-01\nBegan.\n"),
        Next::NotStated
    );
    assert_eq!(first("# H\n## Previous session\n### Next steps\n- a\n## To do\n- b\n"), "- b");
}

#[test]
fn no_step_is_made_up() {
    assert_eq!(
        next("# H\n## Next step\nNothing is open.\n## Ideas\n- [ ] a\n"),
        Next::Nothing("Nothing is open.".into())
    );
    assert_eq!(next("# H\n## 下一步\n- 无\n"), Next::Nothing("- 无".into()));
    assert_eq!(next("# H\n## Next steps\nIn order:\n- [x] a\n- [x] b\n"), Next::AllDone);
    for text in [
        "# H\n## Next steps\n1. **[STEP_1]** - [why]\n2. (second step)\n3. <third>\n4. TBD\n",
        "# H\n## Next steps\n<!--\n- say what comes next\n-->\n",
        "# H\n## Next.js upgrade\n- a\n## Future ideas\n- b\n## Acceptance criteria\n- [ ] c\n",
        "# H\n```\n## Next steps\nNext: a\n```\nWe learned that the\nnext one will differ:\n- b\n",
        "# H\n## Cómo probar todo\n- a\n## Résumé\n- b\n## Notes for the next agent\n- c\n",
        "# H\n## How to resume\nRun:\n\n```sh\nnpm ci\n```\n",
        "# H\n## Template\n### Next steps\n- a\n",
    ] {
        assert_eq!(next(text), Next::NotStated, "{text}");
    }
    assert_eq!(first("## Next\nNothing is committed yet, so commit.\n"), "Nothing is committed yet, so commit.");
}

#[test]
fn a_banner_retires_the_document() {
    let with = |top: &str| Foreign::read(&format!("{top}\n\n## Next steps\n- a\n"));
    for top in [
        "# H\n> **Archived 2026-03-01:** see new.md",
        "# H\nThis handoff is superseded by new.md.",
        "# H (OBSOLETE)",
        "# H\n**Status:** superseded",
        "---\nstatus: archived\n---\n# H",
        "# H\n> ⚠️ 本文档已过时",
        "# H\n> Этот документ устарел.",
    ] {
        assert_eq!(with(top).next, Next::Superseded, "{top}");
    }
    assert_eq!(with("# H\n> Superseded by\n> new.md").banner.unwrap(), "Superseded by\nnew.md");
    for top in ["# H\n> Supersedes old.md.", "# Deprecated API removal", "# H\nThis file lists the\nobsolete flags."] {
        assert_eq!(with(top).banner, None, "{top}");
    }
}

#[test]
fn a_step_is_short_whatever_surrounds_it() {
    let long = "wörd ".repeat(1_000);
    for text in
        [format!("## Next\n{long}\n\n- add tax {long}\n"), format!("## Next\n- add tax\n{}", "- more\n".repeat(900))]
    {
        let step = Foreign::read(&text).step().unwrap().text();
        assert!(step.len() <= 1_500 && step.contains("add tax"), "{step}");
    }
}

#[test]
fn sections_keep_their_meaning_and_their_text() {
    let foreign = Foreign::read(
        "# Shop\n## Cel\nTax.\n## House rules\n### Money\nCents.\n## Weather\nSee `src/a.rs:4`, docs/b.md.\n",
    );
    let headings: Vec<_> = foreign.parts[2..].iter().map(|part| part.heading).collect();
    assert_eq!(headings, [Some(Heading::Goal), Some(Heading::Constraints), Some(Heading::Constraints), None]);
    assert_eq!(foreign.parts[4].text, "### Money\nCents.");
    assert_eq!((foreign.title.unwrap(), foreign.paths), ("Shop".into(), vec!["src/a.rs".into(), "docs/b.md".into()]));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_is_read(picks in proptest::collection::vec(0..24usize, 0..60)) {
        let pieces = [
            "\n", "\n", "\n\n", "## ", "# ", "Next steps", "Next:", "下一步：", "- ", "1. ", "[ ] ", "**", "```", "|", "---",
            "<next_action>", "</next_action>", "<!--", "> ", "  ", "é", "2026-01-02", "a.md", "\u{3000}",
        ];
        let foreign = Foreign::read(&picks.iter().map(|&pick| pieces[pick]).collect::<String>());
        proptest::prop_assert!(foreign.step().is_none_or(|step| (1..=1_500).contains(&step.text().len())));
    }
}
