//! Runs among other runs, edits and claims.

use super::*;
use crate::evidence::repository::Making;

fn green() -> Story {
    Story::new().ran("pytest", 0, GREEN)
}

fn red() -> Story {
    Story::new().ran("pytest 2>&1 | tail", 0, RED)
}

#[test]
fn an_edit_counts_however_its_drive_is_spelt() {
    let mut story = green().edited(r"C:\shop\cart.py");
    story.session.cwd = Some(r"c:\shop".into());
    assert_eq!(story.checks()[0].stale_since, Some(e(2)));
}

#[test]
fn changes_to_the_project_make_a_check_stale() {
    assert_eq!(green().edited("README.md").edited("cart.py").checks()[0].stale_since, Some(e(3)));
    assert_eq!(Story::new().ran("pytest && black .", 0, "").checks()[0].stale_since, Some(e(1)));
    for line in [
        "sed -i '' s/a/b/ cart.py",
        "perl -pi -e s/a/b/ src/*.py",
        "git ls-files | xargs sed -i s/a/b/",
        "cargo fmt",
        "npm run lint:fix",
        "ruff check --fix",
        "git checkout main",
        "git checkout -- cart.py",
        "git stash",
        "git pull",
        "git reset --hard",
        "git apply fix.diff",
        "python3 - <<'EOF'\nPath('cart.py').write_text(s)\nEOF",
    ] {
        assert_eq!(green().ran(line, 0, "").checks()[0].stale_since, Some(e(2)), "{line}");
    }
}

#[test]
fn other_changes_do_not() {
    let story = green().edited("/tmp/try.py").edited("/home/dev/.claude/plans/a.md").edited("/home/dev/other/x.py");
    assert_eq!((story.checks()[0].stale_since, story.checks()[0].markdown_edited_since), (None, false));
    let run = green().edited("/home/dev/shop/NOTES.md").checks().remove(0);
    assert_eq!((run.stale_since, run.markdown_edited_since), (None, true));
    for (line, code, output) in [
        ("git add -A && git commit -m x && git push", 0, ""),
        ("git checkout -b fix", 0, ""),
        ("git restore --staged cart.py", 0, ""),
        ("git stash list", 0, ""),
        ("git pull", 0, "Already up to date."),
        ("cargo fmt --check", 0, ""),
        ("sed -n 1,5p cart.py > /tmp/x 2>/dev/null", 0, ""),
        ("rm -rf __pycache__ target", 0, ""),
        ("mypy . | tee types.txt", 0, ""),
        ("rm nothing.py", 1, ""),
        ("cd /tmp/try && git pull && touch a.py", 0, ""),
    ] {
        assert_eq!(green().ran(line, code, output).checks()[0].stale_since, None, "{line}");
    }
    assert_eq!(green().ended("rm cart.py", Exit::NeverRan, "").checks()[0].stale_since, None);
    assert_eq!(Story::new().ran("black . && pytest", 0, "").checks()[0].stale_since, None);
}

#[test]
fn shell_edits_are_joined_to_their_folder() {
    let story = Story::new()
        .ran("cd src && sed -i.bak -e s/a/b/ a.py b.py && echo x >> ../NOTES.txt", 0, "")
        .ran("cat <<EOF | tee 'my file' >/dev/null\nx > y\nEOF", 0, "")
        .ran("mv old.py new.py; cp /tmp/c.py lib/; rm *.orig; ls > /tmp/list; echo > $OUT", 0, "")
        .ran("patch -p1 <<EOF\n--- a/d.py\n+++ b/d.py\nEOF", 0, "");
    let edits = story.ledger().shell_edits();
    let edits: Vec<_> =
        edits.iter().map(|(event, path)| format!("{event} {}", path.replace("/home/dev/shop/", ""))).collect();
    let expected = [
        "e1 src/a.py",
        "e1 src/b.py",
        "e1 NOTES.txt",
        "e2 my file",
        "e3 new.py",
        "e3 old.py",
        "e3 lib/c.py",
        "e4 d.py",
    ];
    assert_eq!(edits, expected);
}

#[test]
fn commits_come_from_gits_own_report() {
    let story = Story::new()
        .ran(
            "git add . && git -C . commit -m \"$(cat <<'EOF'\nIt's done\nEOF\n)\"",
            0,
            "[INFO] hook\n[main (root-commit) 4f2a9c1] It's done",
        )
        .ran("git commit -m again", 1, "nothing to commit")
        .ran("echo '[main 1234567] git commit'", 0, "[main 1234567] git commit");
    let made = Commit { event: e(1), hash: Some("4f2a9c1".into()), subject: "It's done".into(), making: Making::New };
    assert_eq!(story.ledger().commits(), [made]);
}

#[test]
fn a_commit_in_a_repository_made_for_an_experiment_is_no_work() {
    let story = Story::new()
        .ran("cd /tmp && git init -b main probe && cd probe && git commit -m one", 0, "[main 1111111] one")
        .ran("git -C /tmp/probe commit -m two", 0, "[main 2222222] two")
        .ran("git init && git commit -m own", 0, "[main 3333333] own");
    assert_eq!(story.ledger().commits().iter().map(|commit| &commit.subject).collect::<Vec<_>>(), ["own"]);
}

#[test]
fn each_check_appears_once_with_its_latest_telling_run() {
    let events = |story: Story| story.checks().iter().map(|run| run.event).collect::<Vec<_>>();
    assert_eq!(events(red().ran("mypy .", 0, "").ran("python -m pytest -q --tb short", 0, "")), [e(2), e(3)]);
    assert_eq!(events(red().ran("cd api && pytest", 0, "")), [e(1), e(2)]);
    assert_eq!(events(red().ended("pytest", Exit::NeverRan, "")), [e(1)]);
    assert_eq!(events(red().ran("pytest | grep total", 0, "")), [e(1)]);
    assert_eq!(events(green().edited("cart.py").ran("pytest | grep total", 0, "")), [e(3)]);
    let run = red().edited("cart.py").ran("pytest | grep total", 0, "").checks().remove(0);
    assert_eq!((run.event, run.inconclusive_rerun), (e(1), Some(e(3))));
}

#[test]
fn a_later_pass_settles_what_it_covers() {
    let go = "ok  \tshop/x\t0.1s";
    for (failed, passed, output, settles) in [
        ("go test ./x -run Y -v", "go test ./...", "", true),
        ("go test ./x/y", "go test -race ./x/...", "", true),
        ("go test ./x", "go test", "", false),
        ("go test ./...", "go test ./x", "", false),
        ("go test -tags=integration ./x", "go test ./...", "", false),
        ("go test ./x -run Y", "mise run test", go, true),
        ("go test -tags=integration ./x", "mise run test", go, false),
        ("go test -tags=integration ./x", "mise run test:ci", go, true),
        ("go build ./x", "go test ./...", go, true),
        ("pytest", "mise run test", go, false),
        ("pytest tests/a.py::test_b", "pytest tests", "", true),
        ("pytest", "pytest -k total", "", false),
        ("pytest", "pytest --lf", "", false),
        ("pytest", "PYTHONPATH=. pytest", "", true),
        ("SLOW=1 pytest", "pytest", "", false),
        ("cargo test -p cart total", "cargo test --workspace", "", true),
        ("cargo test", "cargo test --lib", "", false),
        ("cargo test", "cargo build", "", false),
        ("npm test -- cart", "npm run test", "", true),
        ("npm run test:e2e", "npm test", "", false),
        ("npm run lint", "npm test", "", false),
    ] {
        let runs = Story::new().ran(failed, 1, "").ran(passed, 0, output).checks();
        assert_eq!(runs[0].settled_by, settles.then_some(e(2)), "{failed}, then {passed}");
    }
}

#[test]
fn a_failure_stands_after_a_pass_of_something_else() {
    let shows = |command: &str| format!("{command}\n{GREEN}");
    for (failed, passed, output, stands) in [
        ("pytest tests/integration", "make test", shows("pytest tests/unit"), true),
        ("pytest", "npm test", shows("> pytest -q tests/unit"), true),
        ("pytest tests/a.py", "make test", shows("pytest -k quick"), true),
        ("pytest tests/a.py", "make test", shows("pytest -n auto --cov src"), false),
        ("pytest", "make test", shows("python -m pytest tests/"), false),
        ("pytest tests/db/a.py", "make test", shows("pytest tests/unit\npytest tests/db"), false),
        ("python3.9 -m pytest", "python3.12 -m pytest", shows(""), true),
        ("uv run --python 3.9 pytest -k a", "uv run --python 3.12 pytest", shows(""), true),
        ("python -m pytest", "python3 -m pytest", shows(""), false),
        ("python3.9 -m pytest", "uv run pytest", shows(""), false),
        ("docker compose exec api pytest", "docker compose exec worker pytest", shows(""), true),
        ("docker compose exec api pytest", "docker compose run --rm api python -m pytest", shows(""), false),
        ("pytest", "docker compose exec api pytest", shows(""), false),
        ("pytest", "SKIP_DB=1 pytest", shows(""), true),
        ("pytest", "RUN_DB_TESTS=0 make test", shows(""), true),
        ("pytest", "PYTHONPATH=. DATABASE_URL=sqlite:// pytest", shows(""), false),
        ("SKIP_DB=1 pytest", "pytest", shows(""), false),
    ] {
        let runs = Story::new().ran(failed, 1, RED).ran(passed, 0, &output).checks();
        let is_open = runs.iter().any(|run| run.outcome == Outcome::Failed && run.settled_by.is_none());
        assert_eq!(is_open, stands, "{failed}, then {passed}: {output}");
    }
    let mended =
        Story::new().ran("python3.9 -m pytest", 1, "No module named pytest").ran("python3.12 -m pytest", 0, GREEN);
    assert_eq!(mended.checks().len(), 1);
}

#[test]
fn a_summary_before_tests_that_never_ended_proves_nothing() {
    let outcome = |output: &str| Story::new().ran("cargo test 2>&1 | tail", 0, output).checks()[0].outcome;
    let started = "test result: ok. 3 passed; 0 failed\nRunning tests/slow.rs\nrunning 1 test\n";
    assert_eq!(outcome(started), Outcome::Unknown);
    assert_eq!(outcome(&format!("{started}test result: ok. 0 passed; 0 failed; 1 ignored")), Outcome::Passed);
}

#[test]
fn a_run_elsewhere_speaks_only_for_a_citation_that_says_so() {
    let story = Story::new().ran("cd /tmp/other && pytest && ./smoke", 0, GREEN).ran("python3.12 -m mypy .", 0, "");
    let has_run = |command| story.ledger().latest_run_of(command).is_some();
    assert_eq!(["pytest", "./smoke", "python3.9 -m mypy ."].map(has_run), [false; 3]);
    assert_eq!(["cd /tmp/other && pytest", "mypy ."].map(has_run), [true; 2]);
}

#[test]
fn a_citation_needs_a_run_at_least_as_wide() {
    let story = Story::new()
        .ran("cargo test cart", 0, "")
        .ran("echo cargo test; echo ./migrate", 0, "")
        .ran("cd api && pytest -q | tail", 0, GREEN)
        .ran("./smoke --fast && curl localhost | head", 0, "")
        .ran("mypy .", 1, "");
    let cite = |command| story.ledger().latest_run_of(command).map(|run| (run.event, run.outcome));
    for command in
        ["cargo test", "./migrate", "echo cargo test", "./smoke", "cd web && pytest", "pytest && ruff check", ""]
    {
        assert_eq!(cite(command), None, "{command}");
    }
    assert_eq!(cite("cargo test cart"), Some((e(1), Outcome::Passed)));
    assert_eq!(cite("python -m pytest tests/a.py | tail"), Some((e(3), Outcome::Passed)));
    assert_eq!(cite("./smoke --fast"), Some((e(4), Outcome::Passed)));
    assert_eq!(cite("curl localhost"), Some((e(4), Outcome::Unknown)));
    assert_eq!(cite("mypy . && pytest"), Some((e(5), Outcome::Failed)));
}

#[test]
fn a_claim_is_held_against_the_runs_before_it() {
    use DoubtKind::*;
    const ALL: &str = "All tests pass.";
    let narrow = |story: Story| story.ran("pytest -k sums", 0, GREEN);
    assert_eq!(green().doubt_about(ALL), None);
    assert_eq!(green().edited("NOTES.md").doubt_about(ALL), None);
    assert_eq!(red().edited("cart.py").ran("pytest", 0, "").doubt_about(ALL), None);
    assert_eq!(red().doubt_about(ALL), Some(Contradicted(e(1))));
    assert_eq!(red().doubt_about("The discount test passes now."), Some(Contradicted(e(1))));
    assert_eq!(red().doubt_about("`pytest` passes."), Some(Contradicted(e(1))));
    assert_eq!(narrow(red()).doubt_about(ALL), Some(Contradicted(e(1))));
    assert_eq!(Story::new().ran("make ci", 2, RED).doubt_about(ALL), Some(Contradicted(e(1))));
    assert_eq!(green().edited("cart.py").doubt_about(ALL), Some(Stale(e(1))));
    assert_eq!(Story::new().doubt_about(ALL), Some(Unsupported));
    assert_eq!(red().edited("cart.py").doubt_about(ALL), Some(Unsupported));
    assert_eq!(narrow(red().edited("cart.py")).doubt_about(ALL), Some(Unsupported));
}

#[test]
fn a_claim_about_another_check_raises_no_alarm() {
    assert_eq!(green().ran("ruff check", 1, "").doubt_about("All tests pass."), None);
    assert_eq!(red().ran("ruff check", 0, "").doubt_about("Lint is clean."), None);
    assert_eq!(red().ran("pytest -k sums", 0, GREEN).doubt_about("The new tests pass."), None);
    assert_eq!(red().doubt_about("The new tests pass. One old one still fails."), None);
    assert_eq!(Story::new().ran("cargo test", 0, "").doubt_about("The build succeeds."), None);
    assert_eq!(Story::new().ran("tsc | head", 0, "").doubt_about("Typecheck is clean."), None);
    let hooks = || Story::new().ran("git commit -am x", 0, "ruff.......Passed");
    assert_eq!(hooks().doubt_about("Lint passes."), None);
    assert_eq!(hooks().edited("cart.py").doubt_about("Lint passes."), Some(DoubtKind::Stale(e(1))));
    assert_eq!(Story::new().ran("make ci", 0, "").doubt_about("Tests and lint pass."), None);
}

#[test]
fn the_output_of_a_superseded_run_is_never_read() {
    let story = Story::new().ran("pytest", 1, RED).ran("pytest", 1, RED).ran("pytest", 0, GREEN);
    let ledger = story.ledger();
    assert_eq!(ledger.latest_checks()[0].outcome, Outcome::Passed);
    let is_judged: Vec<_> = ledger.entries.iter().map(|entry| entry.is_judged()).collect();
    assert_eq!(is_judged, [false, false, true]);
}
