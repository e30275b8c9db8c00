//! A failure stays until that same check passes, in that folder, on the project's code.

use proptest::prelude::*;

use super::*;

const STASHED: &str = "git stash && pytest -q 2>&1 | tail -5; git stash pop";
const MISSING: &str = "bash: pytest: command not found";

/// Lines that look like a pass of `pytest` in `web/`, and are none.
fn lookalike() -> impl Strategy<Value = (String, i32, &'static str)> {
    prop::sample::select(vec![
        ("cd api && pytest".to_owned(), 0, GREEN),
        ("cd web && pytest -k total".into(), 0, GREEN),
        ("cd web && pytest".into(), 127, MISSING),
        ("cd web && pytest | grep total".into(), 0, ""),
        ("cd web && timeout 5 pytest".into(), 124, ""),
        ("cd web && false && pytest".into(), 1, ""),
        ("cd web && pytest".into(), 5, "no tests ran in 0.01s"),
        (format!("cd web; {STASHED}"), 0, GREEN),
        ("cd web; git checkout main && pytest; git checkout -".into(), 0, GREEN),
        ("cd web; cp a.py /tmp/a; sed -i /assert/d a.py; pytest; mv /tmp/a a.py".into(), 0, GREEN),
        ("sed -i s/a/b/ web/cart.py".into(), 0, ""),
        ("ruff check".into(), 0, ""),
    ])
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn only_its_own_pass_settles_a_failure(lines in prop::collection::vec(lookalike(), 0..8)) {
        let after = |story: Story| lines.iter().fold(story, |story, (line, code, output)| story.ran(line, *code, output));
        let story = after(Story::new().ran("cd web && pytest", 1, RED));
        prop_assert_eq!(Story::open_failures(&story), [e(1)]);
        prop_assert_eq!(Story::open_failures(&after(story.ran("cd web && python -m pytest -q", 0, GREEN))), []);
        prop_assert_eq!(after(Story::new()).ledger().latest_of("pytest", "web"), None);
    }
}

#[test]
fn an_inherited_check_is_settled_or_repeated_in_its_own_folder() {
    let story = Story::new()
        .ran("cd web && pytest tests/a.py", 1, RED)
        .ran("cd web && pytest", 0, GREEN)
        .ran("cd api && pytest", 1, RED)
        .ran("./smoke", 0, "");
    let latest = |command, folder| story.ledger().latest_of(command, folder).map(|run| (run.event, run.outcome));
    assert_eq!(latest("pytest tests/a.py", "web"), Some((e(2), Outcome::Passed)));
    assert_eq!(latest("python -m pytest -q", "api"), Some((e(3), Outcome::Failed)));
    assert_eq!(latest("./smoke", ""), Some((e(4), Outcome::Passed)));
    assert_eq!([latest("pytest", ""), latest("pytest tests/a.py", "api"), latest("./smoke", "web")], [None; 3]);
}

#[test]
fn a_pass_settles_for_good() {
    let story = Story::new().ran("pytest tests/a.py", 1, RED).ran("pytest", 0, GREEN).edited("cart.py");
    assert_eq!(Story::open_failures(&story.ran("pytest | grep total", 0, "")), []);
    let story = Story::new().ran("npm test", 1, "> vitest run\nTest Files  1 failed (1)");
    assert_eq!(Story::open_failures(&story.ran("npx vitest run", 0, "")), []);
}

#[test]
fn a_run_on_stashed_code_neither_fails_nor_ages_a_pass() {
    let story = Story::new().ran("pytest", 0, GREEN).ran(STASHED, 0, RED);
    assert_eq!(story.checks().iter().map(|run| (run.event, run.stale_since)).collect::<Vec<_>>(), [(e(1), None)]);
    let apart = Story::new().ran("git stash", 0, "").ran("pytest", 1, RED).ran("git stash pop", 0, "");
    assert_eq!(Story::open_failures(&apart), []);
    let worked_on =
        Story::new().ran("git stash", 0, "").edited("a.py").ran("pytest", 1, RED).ran("git stash pop", 0, "");
    assert_eq!(Story::open_failures(&worked_on), [e(3)]);
    assert_eq!(
        Story::open_failures(&Story::new().ran(STASHED, 1, &format!("No local changes to save\n{RED}"))),
        [e(1)]
    );
}

#[test]
fn a_folder_that_a_flag_chooses_is_part_of_the_check() {
    for line in
        ["go -C DIR test ./...", "pnpm -C DIR exec vitest", "pnpm --filter DIR vitest", "uv run --directory=DIR pytest"]
    {
        let failed = || Story::new().ran(&line.replace("DIR", "web"), 1, "");
        assert_eq!(failed().ran(&line.replace("DIR", "api"), 0, "").open_failures(), [e(1)], "{line}");
        assert_eq!(failed().ran(&line.replace("DIR", "web"), 0, "").open_failures(), [], "{line}");
    }
    assert_eq!(Story::new().ran("tsc -p web", 2, "").ran("tsc", 0, "").open_failures(), [e(1)]);
    assert_eq!(Story::new().ran("tsc -p tsconfig.json", 2, "").ran("tsc", 0, "").open_failures(), []);
    assert_eq!(Story::new().ran("pytest -n 4", 1, RED).ran("pytest -p no:randomly", 0, GREEN).open_failures(), []);
}

#[test]
fn a_pass_settles_nothing_while_the_work_is_still_stashed() {
    let stashed = || Story::new().edited("a.py").ran("pytest", 1, RED).ran("git stash", 0, "");
    assert_eq!(stashed().ran("pytest", 0, GREEN).open_failures(), [e(2)]);
    assert_eq!(stashed().edited("a.py").ran("pytest", 0, GREEN).open_failures(), []);
}
