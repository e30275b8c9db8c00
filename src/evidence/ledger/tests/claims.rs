//! No false accusation.

use proptest::prelude::*;

use super::*;
use DoubtKind::{Contradicted, Unsupported};

const ALL: &str = "All tests pass.";

fn committed(hook_output: &str) -> String {
    format!("{hook_output}\n[main 1a2b3c4] Round totals")
}

#[test]
fn a_hook_is_a_check_that_can_be_run_again() {
    let refused = || Story::new().ran("git add . && git commit -m x", 1, RED);
    let run = refused().checks().remove(0);
    assert_eq!((run.command.as_str(), run.outcome), ("git hook run pre-commit", Outcome::Failed));
    assert_eq!(refused().ran("git commit -m x", 0, &committed("")).open_failures(), []);
    assert_eq!(refused().ran("git commit --no-verify -m x", 0, &committed("")).open_failures(), [e(1)]);
    assert_eq!(Story::new().ran("git commit -m x", 1, "nothing to commit").checks(), []);
    assert_eq!(Story::new().ran("git push", 1, "error: failed to push some refs").checks(), []);
}

#[test]
fn a_hook_vouches_only_for_what_it_shows() {
    let after = |hook: &str| Story::new().ran("pytest", 1, RED).ran("git commit -am x", 0, &committed(hook));
    assert_eq!(after(GREEN).doubt_about(ALL), None);
    assert_eq!(after("ruff.......Passed").doubt_about(ALL), Some(Contradicted(e(1))));
}

#[test]
fn a_claim_about_some_tests_is_contradicted_by_their_own_failure() {
    let red = || Story::new().ran("pytest", 1, RED);
    assert_eq!(red().doubt_about("The cart tests pass."), Some(Contradicted(e(1))));
    assert_eq!(red().doubt_about("The login tests pass."), Some(Unsupported));
    assert_eq!(red().doubt_about("The first test pass caught a missing import."), None);
}

#[test]
fn only_a_run_that_may_have_included_the_failure_withdraws_the_accusation() {
    let after = |line| Story::new().ran("cd web && pytest tests/a.py", 1, RED).ran(line, 0, GREEN).doubt_about(ALL);
    for line in ["pytest", "cd web && pytest --lf", "./go.sh"] {
        assert_eq!(after(line), Some(Unsupported), "{line}");
    }
    for line in ["cd api && pytest", "cd web && pytest tests/b.py", "cd web && pytest -k login", "cargo test"] {
        assert_eq!(after(line), Some(Contradicted(e(1))), "{line}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_later_run_that_may_have_passed_withdraws_the_accusation(
        failed in prop::sample::select(vec!["pytest tests/a.py", "pytest tests/a.py -k total", "pytest"]),
        later in prop::sample::select(vec![
            ("pytest", GREEN),
            ("pytest | grep -c FAILED", "0"),
            ("make test", ""),
            ("make test | tail -1", "done"),
            ("uv run pytest -q | tail", GREEN),
        ]),
        between in prop::collection::vec(prop::sample::select(vec!["docker start db", "git status", "ruff check"]), 0..3),
    ) {
        let story = || between.iter().fold(Story::new().ran(failed, 1, RED), |story, line| story.ran(line, 0, ""));
        prop_assert_eq!(story().doubt_about(ALL), Some(Contradicted(e(1))));
        prop_assert!(!matches!(story().ran(later.0, 0, later.1).doubt_about(ALL), Some(Contradicted(_))));
    }
}
