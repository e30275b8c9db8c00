use std::fs;

use super::*;
use crate::settings::Environment;

const PLAN: &str = "# Plan\n## Phase 3: Keys\n### Task 3.1: Hash\n### Task 3.2: Salt\n### Task 3.3: Store\n\
    ## Phase 30: Locks\n## Rollback procedure\n## Task F1: Schema\n## #40 Slow start\n";

fn list(step: &str) -> ReadingList {
    let scratch = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(scratch.path()).unwrap();
    let thread = format!("# Work\n## Next action\n{step}\n## Files\n- plan.md\n\n[back]: plan.md#rollback-procedure\n");
    for (name, text) in [
        ("work.md", thread.as_str()),
        ("plan.md", PLAN),
        ("backlog.md", "| Id | Item | Status |\n|-|-|-|\n| BL-220 | After BL-221 | Open |\n| BL-221 | Keys | Done |\n"),
        ("tasks.md", "# Tasks\n- [x] T020 Hash\n- [ ] T021 Salt\n"),
        ("adr/0007-sqlite.md", "# SQLite\n"),
        ("tasks/task-42 - Login.md", "# Login\n"),
    ] {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    crate::pickup::foreign::reading_list(
        &Context::load(Environment::bare(&root, &root)).unwrap(),
        &root.join("work.md"),
        None,
    )
    .unwrap()
}

#[test]
fn a_step_names_sections_in_many_ways() {
    for (step, expected) in [
        ("Implement Phase 3 of `plan.md`.", "Phase 3: Keys"),
        ("Start Task 3.2 in plan.md.", "Task 3.2: Salt"),
        ("Open plan.md and do task 3.2.", "Task 3.2: Salt"),
        ("Follow the \"Rollback procedure\" section of `plan.md`.", "Rollback procedure"),
        ("Follow [the way back][back].", "Rollback procedure"),
        ("Continue at `plan.md:4-5`.", "Task 3.2: Salt, Task 3.3: Store"),
        ("Work through `plan.md` §§ 3.1–3.3.", "Task 3.1: Hash, Task 3.2: Salt, Task 3.3: Store"),
        ("Do sections 3.1 and 3.3 of plan.md.", "Task 3.1: Hash, Task 3.3: Store"),
        ("Fix #40 in plan.md.", "#40 Slow start"),
        ("Merge #40, then update plan.md.", "plan.md"),
        ("**F1: Create the schema.**", "Task F1: Schema"),
        ("Implement ADR-0007.", "adr/0007-sqlite.md"),
        ("Finish task-42.", "tasks/task-42 - Login.md"),
    ] {
        let names: Vec<_> = list(step).sections.into_iter().map(|read| read.title.unwrap_or(read.address)).collect();
        assert_eq!(names.join(", "), expected, "{step}");
    }
}

#[test]
fn a_row_or_an_item_goes_by_its_id() {
    let list = list("Fix BL-221, and T021 from tasks.md.");
    let read: Vec<_> = list.sections.iter().map(|read| (read.address.as_str(), read.closed)).collect();
    assert_eq!(read, [("backlog.md#BL-221", true), ("tasks.md#T021", false)]);
}

#[test]
fn a_section_that_is_gone_is_said_to_be() {
    let list = list("Do `plan.md#9-rollout` and `plan.md` § 7.");
    assert_eq!(list.missing, ["plan.md#9-rollout", "plan.md#7"]);
    assert!(list.markdown().contains("`plan.md#9-rollout`, which is **no section**"));
}
