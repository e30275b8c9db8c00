//! `write --into`: a thread's entry block.

use crate::drafting::{GREEN, RED, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::{Done, Sealed};

const THREAD: &str = "---\nrole: thread\n---\n# VAT\n\nWhy this  matters.\n\n## 🎯 Objective\n\nCharge the right VAT.\n\n\
    ## Next step\n\nRead the law.\n\n## Remaining\n\n* Polish rates\n* Czech rates,\n  reduced ones too\n* Ask about refunds\n\n---\n\n\
    ## Log\n\n- Polish rates\n- password = hunter2hunter2";

fn session(sealed: &Sealed) -> Script<'_> {
    let script = Script::claude(sealed, 1);
    script.said("Start on the VAT table of the shop, please.").reply("Begun.").said("A private aside.").reply("Noted.");
    script.said("Now add the Polish rates to the VAT table.").edit("vat.py", "1");
    script
}

fn write_into(script: &Script, extra: &[&str], notes: &str) -> Done {
    script.handoff(&[&["write", "--into", "docs/vat thread.md", "--notes", "-"], extra].concat(), notes)
}

#[test]
fn only_what_changed_is_touched_and_open_items_stay() {
    for newline in ["\n", "\r\n"] {
        let sealed = Sealed::new();
        let before = format!("\u{feff}{}", THREAD.replace('\n', newline));
        let path = sealed.write("docs/vat thread.md", &before);
        let script = session(&sealed);
        let notes = "## Next action\nAdd the Czech rates.\n## Completed work\n- Polish rates\n## Unresolved work\n- Slovak rates\n- Czech rates, reduced ones too\n## Retired\n- refunds\n";
        assert!(write_into(&script, &["--dry-run"], notes).ok().contains("-Read the law.\n+Add the Czech rates.\n"));
        assert_eq!(sealed.read(&path), before);
        let receipt = write_into(&script, &[], notes).ok();
        assert!(
            receipt.ends_with("\n\nRun `handoff pickup 'docs/vat thread.md#next-step'` and continue.\n")
                && !receipt.contains("Nothing retired"),
            "{receipt}"
        );
        let expected = THREAD
            .replace("Read the law.\n\n", "Add the Czech rates.\n\n## Completed work\n- Polish rates\n\n")
            .replace("* Polish rates\n", "")
            .replace("* Ask about refunds\n", "- Slovak rates\n\n## Repos / files / paths\n- Edited: `vat.py`\n");
        assert_eq!(sealed.read(&path), format!("\u{feff}{}", expected.replace('\n', newline)));
        write_into(&script, &[], notes).ok();
        assert_eq!(sealed.read(&path), format!("\u{feff}{}", expected.replace('\n', newline)));
    }
}

#[test]
fn a_new_thread_is_fit_to_commit_and_picks_up_as_its_entry_block() {
    let sealed = Sealed::new();
    let script = session(&sealed);
    script.ran(TESTS, 1, RED);
    write_into(
        &script,
        &[],
        "# VAT\n## Goal\nCharge the right VAT.\n## Next action\nAdd the Czech rates.\n## Decisions\n- Cents.\n",
    )
    .ok();
    let thread = sealed.read("docs/vat thread.md");
    assert!(
        thread.starts_with("# VAT\n\n## Goal\nCharge the right VAT.\n\n## Next action\n")
            && thread.contains("**failed**"),
        "{thread}"
    );
    assert!(!thread.contains("[e") && !thread.contains("private aside"), "{thread}");
    let pickup = sealed.run(&["pickup", "docs/vat thread.md#next-action", "--json"]).json();
    assert_eq!(pickup["next_action"], "Add the Czech rates.");
    assert!(pickup["text"].as_str().unwrap().contains("Charge the right VAT."), "{pickup}");
    assert!(pickup["text"].as_str().unwrap().starts_with("# Thread: "), "{pickup}");
    sealed.write("docs/vat thread.md", format!("{thread}\n## Log\nEdited by hand.\n"));
    assert!(sealed.run(&["pickup", "docs/vat thread.md"]).ok().starts_with("# Foreign handoff: "));
    write_into(script.ran(TESTS, 0, GREEN), &[], "## Completed work\n- The suite is green\n").ok();
    let thread = sealed.read("docs/vat thread.md");
    assert!(!thread.contains("**failed**") && section(&thread, "Next action") == "Add the Czech rates.", "{thread}");
}

#[test]
fn a_file_with_no_block_gets_one_below_its_title() {
    let sealed = Sealed::new();
    sealed.write("docs/vat thread.md", "# VAT\nIntro.\n## History\nOld.");
    write_into(&session(&sealed), &[], "## Goal\nRight VAT.\n## Next action\nCzech rates.\n").ok();
    assert_eq!(
        sealed.read("docs/vat thread.md"),
        "# VAT\nIntro.\n\n## Goal\nRight VAT.\n\n## Next action\nCzech rates.\n\n## Repos / files / paths\n- Edited: `vat.py`\n\n## History\nOld."
    );
}

#[test]
fn a_bare_draft_does_not_go_into_the_repository() {
    let sealed = Sealed::new();
    assert!(session(&sealed).handoff(&["write", "--into", "t.md"], "").refusal().contains("only a handoff with notes"));
    assert!(!sealed.project.join("t.md").exists());
}

#[test]
fn waiting_steps_and_items_that_the_notes_only_mention_stay_open() {
    let sealed = Sealed::with_git();
    sealed.write(
        "docs/vat thread.md",
        "# VAT\n## Next steps\n1. Do b\n2. Do c\n3. Tell finance\n## Remaining\n- Deploy to production\n",
    );
    sealed.commit("thread");
    let reference = write_into(
        &session(&sealed),
        &["--json"],
        "## Next action\nDo c\n## Completed work\n- Deploy to production is still blocked\n",
    )
    .json()["ref"]
        .take();
    assert_eq!(section(&sealed.read("docs/vat thread.md"), "Remaining"), "- Deploy to production\n- Tell finance");
    assert_eq!(sealed.run(&["pickup", reference.as_str().unwrap(), "--json"]).json()["drift"], serde_json::json!([]));
    assert!(sealed.run(&["pickup", "docs/vat thread.md"]).stderr.contains(reference.as_str().unwrap()));
}

#[test]
fn a_labelled_next_step_does_not_contradict_the_new_block() {
    let sealed = Sealed::new();
    sealed.write("docs/vat thread.md", "# VAT\n\n## Status\n**Next:** read the law\nMore.\n");
    write_into(&session(&sealed), &[], "## Next action\nCzech rates.\n").ok();
    assert!(sealed.read("docs/vat thread.md").ends_with("## Status\n**Next:** Czech rates.\nMore.\n"));
}

#[test]
fn the_entries_of_a_log_are_left_alone_below_a_new_block() {
    for (title, log) in [
        ("# VAT\n", "## 2025-01-02\n### Next steps\n- One\n## 2025-02-03\n### Next steps\n- Two\n"),
        ("# VAT\n", "### Session 2\n**Next:** two\n### Session 1\n**Next:** one\n"),
        ("", "# 2025-01-02\n## Next steps\n- One\n# 2025-02-03\n## Next steps\n- Two\n"),
        ("# VAT\n", "- 2025-01-02: one\n- 2025-02-03: two\n"),
    ] {
        let sealed = Sealed::new();
        sealed.write("docs/vat thread.md", format!("{title}{log}"));
        let script = session(&sealed);
        for step in ["Czech rates.", "Slovak rates."] {
            let notes = format!("## Goal\nRight VAT.\n## Next action\n{step}\n## Retired\n- one\n");
            assert!(write_into(&script, &[], &notes).ok().contains("thread.md#next-action"));
            let thread = sealed.read("docs/vat thread.md");
            assert!(thread.ends_with(log) && thread.matches("Next action").count() == 1, "{thread}");
            let pickup = sealed.run(&["pickup", "docs/vat thread.md#next-action", "--json"]).json();
            assert!(pickup["next_action"].as_str().unwrap().starts_with(step), "{pickup}");
        }
    }
}

#[test]
fn all_that_stands_beside_a_goal_or_a_step_stays_or_is_printed() {
    let sealed = Sealed::new();
    let (goals, table) =
        ("- [ ] Fix rounding\n- [ ] Add Malta\n\nDo not touch prod.", "| # | Task |\n|-|-|\n| 1 | Refunds |");
    let steps = format!("- [ ] Read the law\n- [x] List rates\n\nThen ask Ana.\n\n```sh\nmake rates\n```\n\n{table}");
    sealed.write("docs/vat thread.md", format!("# VAT\n## Current focus\n{goals}\n## Next steps\n{steps}\n"));
    let script = session(&sealed);
    write_into(&script, &[], "## Goal\nRight VAT.\n## Next action\nCzech rates.\n").ok();
    let notes = "## Goal\nFair VAT.\n## Next action\nSlovak rates.\n## Completed work\n- Add Malta\n";
    let done = write_into(&script, &[], notes);
    let (printed, thread) = (done.stdout + &done.stderr, sealed.read("docs/vat thread.md"));
    for removal in ["goal was \"Right VAT.\"", "action was \"Czech rates.\"", "of Current focus: [ ] Add Malta"] {
        assert!(printed.contains(removal), "{printed}");
    }
    assert_eq!(section(&thread, "Current focus"), "Fair VAT.\n\n- [ ] Fix rounding\n\nDo not touch prod.");
    assert_eq!(section(&thread, "Next steps"), "Slovak rates.");
    assert_eq!(section(&thread, "Completed work"), "- [x] List rates\n- Add Malta");
    assert_eq!(
        section(&thread, "Unresolved work"),
        format!("- [ ] Read the law\n- Then ask Ana.\n  ```sh\n  make rates\n  ```\n\n{table}")
    );
}
