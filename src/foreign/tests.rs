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
fn a_negated_past_or_out_of_scope_title_offers_no_step() {
    let titles = "What NOT to do next | What **not** to do next | Previous next steps | Out of scope | Next steps (old) | \
        Next steps (out of scope) | Czego nie robić dalej | Poprzednie następne kroki | Poza zakresem | \
        Чого не робити далі | Попередні наступні кроки | Поза межами задачі | \
        Что не делать дальше | Предыдущие следующие шаги | Вне рамок | 下一步不要做什么 | 之前的下一步 | 范围外 | \
        次にやってはいけないこと | 前回の次のステップ | スコープ外 | 다음에 하지 말 것 | 이전 다음 단계 | 범위 밖 | \
        Qué no hacer ahora | Próximos pasos anteriores | Fuera de alcance | \
        O que não fazer a seguir | Próximos passos anteriores | Fora do escopo | \
        Was als Nächstes nicht zu tun ist | Frühere nächste Schritte | Nicht im Umfang | \
        Cosa non fare dopo | Prossimi passi precedenti | Fuori ambito | \
        À ne pas faire ensuite | Anciennes prochaines étapes | Hors périmètre";
    for title in titles.split(" | ") {
        for place in [format!("## {title}"), format!("## {title}\n### Database"), format!("## State\n{title}:")] {
            let text = format!("# Shop\n{place}\n- [ ] Drop the table\n");
            assert_eq!(next(&text), Next::NotStated, "{text}");
            let step = Foreign::read(&format!("{text}## Remaining\n- Add tax\n")).step().map(Step::text);
            assert_eq!(step.as_deref(), Some("- Add tax"), "{text}");
        }
    }
    assert_eq!(next("# Shop\n## Next steps\n- [x] Add tax\n### Out of scope\n- Drop the table\n"), Next::AllDone);
    for title in
        ["Next steps and what not to do", "Next steps (do not skip)", "Remaining from the previous working session"]
    {
        assert!(first(&format!("# Shop\n## {title}\n- Add tax\n")).ends_with("- Add tax"), "{title}");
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
fn work_is_named_in_many_ways() {
    for title in
        ["Open", "What to try next", "Suggested order", "Перше завдання", "目前尚未处理", "積み残し", "Deine Aufgabe"]
    {
        assert_eq!(first(&format!("# Shop\n## Stack\n- Rust\n## {title}\n- Add tax\n")), "- Add tax", "{title}");
    }
    assert_eq!(first("Next → add tax\n"), "add tax");
    assert_eq!(first("| Key | Value |\n|---|---|\n| Next milestone | add tax |\n"), "add tax");
    assert_eq!(first("The cart works. The next task is the tax.\n"), "The next task is the tax.");
    assert_eq!(next("# H\n## Правила продовження\n- a\n## Open source licences\n- b\n"), Next::NotStated);
}

#[test]
fn a_prompt_counts_when_nothing_plainer_does() {
    let prompt = "## Prompt (paste first in a new session)\n```\nAdd tax.\n```\n## Resume prompt\n```\nAdd tax.\n```\n";
    assert!(first(&format!("# H\n{prompt}")).contains("Add tax."));
    assert_eq!(first(&format!("# H\n{prompt}## Still open\n- Round\n")), "- Round");
}

#[test]
fn a_second_plausible_place_is_named_after_the_best() {
    let text = |text: &str| Foreign::read(text).step().unwrap().text();
    assert_eq!(
        text("# H\n## Mail\n### Next steps\n- Retry\n- Log\n## Next steps\n- Add tax\n- Ship\n")
            .lines()
            .collect::<Vec<_>>(),
        ["- Add tax", "- Ship", "", "Elsewhere it also says:", "Mail", "- Retry"]
    );
    for unrivalled in [
        "# H\n## Remaining\n- Mail\n## Next steps\n- Add tax\n",
        "# H\n## To do\n- Add tax\n## Resume prompt\nRead this file.\n",
        "# H\nNext: add tax\n## Next steps\n- Add tax\n",
        "# H\n## Phase 1\n### Next\n- Cart\n## Phase 2\n### Next\n- Add tax\n",
        "# H\n## 2026-03-01\n### Next\n- Cart\n## 2026-03-02\n### Next\n- Add tax\n",
    ] {
        assert_eq!(text(unrivalled), "- Add tax", "{unrivalled}");
    }
    let full = text(&format!("## Start here\n- Pull\n## Next\n{}", "- more\n".repeat(900)));
    assert!(full.len() <= 1_500 && full.ends_with("- Pull"), "{full}");
}

#[test]
fn a_flat_log_is_read_at_its_newest_end() {
    assert_eq!(first("# Log\n## 2026-03-01\n## Next\n- a\n## 2026-03-02\n## Next\n- b\n"), "- b");
    let same_day = Foreign::read("# Log\n## 2026-03-01\nNext: sum\n## 2026-03-01\nNext: round\n");
    assert_eq!(same_day.step().unwrap().elsewhere, "2026-03-01\nround");
}

#[test]
fn a_title_that_names_the_step_is_part_of_it() {
    assert!(first("# H\n## Next task: tax (rounding)\nSee below.\n").starts_with("## Next task: tax"));
    assert!(first("# H\n## ✅ Next steps — checkout\n- Add tax\n").ends_with("- Add tax"));
}

#[test]
fn a_dated_title_about_what_is_next_is_no_log_entry() {
    let text = "# H\n## Priorities for the next session (2026-03-01)\n- a\n## Cart, 2026-03-02\n## Mail, 2026-03-03\n";
    assert_eq!(first(text), "- a");
}

#[test]
fn a_long_preamble_leaves_room_for_the_step() {
    let text = format!("## Next\n{}\n\n### Add tax\nRound it.\n\n- see cart.rs\n", "word ".repeat(400));
    assert!(first(&text).ends_with("…\n\n### Add tax\n\nRound it.\n- see cart.rs"));
}

#[test]
fn a_mark_after_a_bold_name_closes_its_item() {
    let text = "## Next\n1. **Cart** ✅ since 1.2\n2. **Mail** — DONE in 1.3\n3. **Tax** done right, this time\n";
    assert_eq!(first(text), "3. **Tax** done right, this time");
}

#[test]
fn nothing_left_holds_beside_optional_items() {
    for words in [
        "Nothing is open. If you want more:\n- dark mode",
        "The work is complete. No further steps.",
        "예정된 작업 없음.",
    ] {
        assert!(matches!(next(&format!("# H\n## Next\n{words}\n")), Next::Nothing(_)), "{words}");
    }
    assert!(first("## Next\nNothing urgent. In order:\n- Add tax\n").ends_with("- Add tax"));
    assert_eq!(first("## Next\nMerge it. Nothing else is left.\n"), "Merge it. Nothing else is left.");
    assert_eq!(next("# H\n## Next\n_What should happen first?_\n"), Next::NotStated);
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
        "# H\n## Read first in a new session\n- a\n## Steps 5-7: mail\n- b\n## Remaining (v2+)\n- c\n",
        "# H\n## Resume parser\n- a\n## Hard constraints\n- [ ] b\n## Ongoing costs\nWe left it\nopen: it is cheap.\n",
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
    for top in [
        "# H\n> Supersedes old.md.",
        "# H\nArchived sessions are in old.md.",
        "# Deprecated API removal",
        "# H\nThis file lists the\nobsolete flags.",
    ] {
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

#[test]
fn a_settled_entry_of_open_work_is_completed_work() {
    let foreign = Foreign::read("# Shop\n## Open work\n### Red build — RESOLVED\nIt is red.\n### Tax\nRound.\n");
    let headings: Vec<_> = foreign.parts[3..].iter().map(|part| part.heading).collect();
    assert_eq!(headings, [Some(Heading::Completed), Some(Heading::Unresolved)]);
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

#[test]
fn an_unfilled_list_does_not_end_the_work_and_a_status_may_name_what_is_next() {
    let state = |status: &str| format!("# State\n## Position\nStatus: {status}\n## Pending Todos\nNone yet.\n");
    assert_eq!(first(&state("Phase 3 complete, Phase 4 next")), "Phase 4 next");
    assert_eq!(next(&state("Deciding what comes next")), Next::NotStated);
}
