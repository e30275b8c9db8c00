use std::fs;

use super::*;
use crate::settings::Environment;

fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, Context) {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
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
    let pickup = pick_up(&context, &path, Some("tax")).unwrap();
    assert_eq!(pickup.next_action.unwrap(), "Round as in § 7.");
    assert!(pickup.text.starts_with("# Foreign handoff: `work.md#tax`") && !pickup.text.contains("Sum."));
    assert_eq!(pickup.reading_list.unwrap().command.unwrap(), "handoff docs read work.md#7");
    assert_eq!(pick_up(&context, &path, Some("txa")).unwrap_err().hints()[0], "nearest: #tax  (Tax)");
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
