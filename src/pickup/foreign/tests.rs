use std::fs;

use super::*;
use crate::settings::Environment;

fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, Context) {
    let scratch = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(scratch.path()).unwrap();
    for (name, text) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    (scratch, Context::load(Environment::bare(&root, &root)).unwrap())
}

#[test]
fn an_anchor_picks_up_one_section() {
    let text = "# Threads\n## Cart\n### Next\nSum.\n## Tax\n### Next\nRound as in § 7.\n## 7. Rounding\nHalf even.\n";
    let (_scratch, context) = project(&[("work.md", text)]);
    let path = context.project.root.join("work.md");
    let pickup = pick_up(&context, &path, Some("tax"), crate::document::BUDGET).unwrap();
    assert_eq!(pickup.next_action.unwrap(), "Round as in § 7.");
    assert!(pickup.text.starts_with("# Foreign handoff: `work.md#tax`") && !pickup.text.contains("Sum."));
    assert_eq!(pickup.reading_list.unwrap().command.unwrap(), "handoff docs read work.md#7");
    assert_eq!(
        pick_up(&context, &path, Some("txa"), crate::document::BUDGET).unwrap_err().hints()[0],
        "nearest: #tax  (Tax)"
    );
}

#[test]
fn a_path_is_redacted_wherever_the_pickup_shows_it() {
    let address = format!("{}@{}", "mira.kowal", "fastmail.com");
    let name = format!("{address}/from {address} today.md");
    let text =
        format!("## Next\nRound as in § 7.\n## 7. Rounding\nHalf even.\n## Log\n{}", "An entry.\n".repeat(2_000));
    let (_scratch, context) = project(&[(&name, &text)]);
    let text = pick_up(&context, &context.project.root.join(name), None, crate::document::BUDGET).unwrap().text;
    assert!(text.contains("## Reading list") && text.contains("## Left out") && !text.contains(&address), "{text}");
}

#[test]
fn candidates_are_the_well_known_files() {
    let wanted = [".planning/.continue-here.md", "Handoff.md", "docs/NEXT_STEPS.md", "memory-bank/activeContext.md"];
    let others = [("README.md", "x"), ("HANDOFF_TEMPLATE.md", "x"), ("HANDOVER.md", ""), ("src/HANDOFF.md", "x")];
    let (_scratch, context) = project(&[wanted.map(|name| (name, "x")), others].concat());
    let mut found = candidates(&context);
    found.sort();
    assert_eq!(found, wanted.map(|name| context.project.root.join(name)));
}

#[test]
fn of_many_decisions_the_current_ones_are_shown() {
    type Entry = fn(usize, &str) -> String;
    let forms: [(&str, Entry); 3] = [
        ("", |number, words| format!("- [Phase {number}] {words}\n")),
        ("| Id | What |\n|---|---|\n", |number, words| format!("| D-{number} | {words} |\n")),
        ("", |number, words| format!("### D-{number}\n{words}\n")),
    ];
    for (head, form) in forms {
        let entry = |number| {
            let status = if number == 120 { "Superseded: " } else { "" };
            form(number, &format!("{status}Keep choice {number}. {}", "It is cheaper to run. ".repeat(6)))
        };
        for entries in [(1..=122).map(entry).collect::<String>(), (1..=122).rev().map(entry).collect()] {
            let (_scratch, context) =
                project(&[("STATE.md", &format!("# State\n## Next\nShip.\n## Decisions\n{head}{entries}"))]);
            let text =
                pick_up(&context, &context.project.root.join("STATE.md"), None, crate::document::BUDGET).unwrap().text;
            let shown = [122, 121, 120, 119, 1].map(|number| text.contains(&format!("choice {number}.")));
            assert_eq!(shown, [true, true, false, true, false], "{text}");
            assert!(text.len() <= crate::document::BUDGET);
        }
    }
}
