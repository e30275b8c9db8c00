//! Each runner against its recorded output. A fixture's folder names the command, and its name the outcome.

use std::fs;
use std::path::Path;

use crate::evidence::ledger::tests::Story;
use crate::evidence::{Basis, CheckRun, Outcome};

/// Folder, the command of its `built` and `broken` files, and the command of the others.
const COMMANDS: &[(&str, &str, &str)] = &[
    ("bun", "", "bun test"),
    ("cargo", "cargo build", "cargo test"),
    ("ctest", "", "ctest"),
    ("dotnet", "dotnet build", "dotnet test"),
    ("eslint", "", "npx eslint cart.js"),
    ("go", "go build ./...", "go test ./..."),
    ("gradle", "", "./gradlew test"),
    ("jest", "", "npx jest"),
    ("maven", "", "mvn test"),
    ("mocha", "", "npx mocha"),
    ("mypy", "", "mypy ."),
    ("nextest", "", "cargo nextest run"),
    ("node", "", "node --test"),
    ("phpunit", "", "vendor/bin/phpunit"),
    ("pytest", "pytest -q", "uv run pytest"),
    ("rspec", "", "bundle exec rspec"),
    ("ruff", "", "ruff check"),
    ("tasks", "make test", "npm run lint"),
    ("tsc", "", "npx tsc --noEmit"),
    ("unittest", "", "python3 -m unittest"),
    ("vitest", "", "pnpm vitest run"),
];

struct Fixture {
    name: String,
    command: &'static str,
    output: String,
    outcome: Outcome,
}

fn fixtures() -> Vec<Fixture> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/runners");
    let mut fixtures = Vec::new();
    for (folder, builds, checks) in COMMANDS {
        for file in fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = file.file_stem().unwrap().to_str().unwrap();
            let (command, outcome) = match stem.split('-').next().unwrap() {
                "built" => (builds, Outcome::Passed),
                "broken" => (builds, Outcome::Failed),
                "passed" => (checks, Outcome::Passed),
                "failed" => (checks, Outcome::Failed),
                _ => (checks, Outcome::Unknown),
            };
            let output = fs::read_to_string(&file).unwrap();
            fixtures.push(Fixture { name: format!("{folder}/{stem}"), command, output, outcome });
        }
    }
    fixtures.sort_by(|a, b| a.name.cmp(&b.name));
    fixtures
}

fn judge(line: &str, output: &str) -> CheckRun {
    Story::new().ran(line, 0, output).checks().remove(0)
}

#[test]
fn summaries_decide_when_the_exit_code_is_hidden() {
    let mut report = String::new();
    for Fixture { name, command, output, outcome } in fixtures() {
        let run = judge(&format!("{command} 2>&1 || true"), &output);
        assert_eq!(run.outcome, outcome, "{name}: {run:?}");
        assert_eq!(judge(&format!("{command} || true"), &output.replace('\n', "\r\n")).basis, run.basis, "{name}");
        report += &format!("{name}: {}\n", run.basis.explain());
        run.failures.iter().for_each(|failure| report += &format!("    {failure}\n"));
        let plain = super::plain_text(&output);
        let complaint = run.names_failing_tests.then(|| super::complaint(&plain, &run.failures[0])).flatten();
        report.extend(complaint.map(|line| format!("    because {line}\n")));
    }
    insta::assert_snapshot!(report);
}

#[test]
fn summaries_are_found_behind_a_task_runner_and_its_labels() {
    for Fixture { name, command, output, outcome } in fixtures().into_iter().filter(|f| f.outcome != Outcome::Unknown) {
        let task = match judge(command, "").kind {
            crate::evidence::CheckKind::Test => "test",
            _ => "check",
        };
        for label in ["", "[all] ", "shop:test: "] {
            let labelled: String = output.lines().map(|line| format!("{label}{line}\n")).collect();
            assert_eq!(judge(&format!("mise run {task} | tail -500"), &labelled).outcome, outcome, "{name} {label}");
        }
    }
}

#[test]
fn no_cut_of_a_failing_run_reads_as_a_pass() {
    for Fixture { name, command, output, .. } in fixtures().into_iter().filter(|f| f.outcome == Outcome::Failed) {
        let lines: Vec<_> = output.lines().collect();
        for count in 1..=lines.len() {
            for (filter, kept) in [("head", &lines[..count]), ("tail", &lines[lines.len() - count..])] {
                let run = judge(&format!("{command} 2>&1 | {filter} -{count}"), &kept.join("\n"));
                assert_ne!(run.outcome, Outcome::Passed, "{name} | {filter} -{count}");
            }
        }
    }
}

#[test]
fn a_run_of_no_tests_is_no_pass_even_with_its_own_exit_code() {
    for Fixture { name, command, output, .. } in fixtures().into_iter().filter(|f| f.name.contains("/empty")) {
        assert!(matches!(judge(command, &output).basis, Basis::NoTests { .. }), "{name}");
    }
}

#[test]
fn other_runners_are_read_by_their_tally() {
    for (output, outcome) in [
        ("  2 failed\n  14 passed (12.3s)", Outcome::Failed),
        ("  14 passed (12.3s)", Outcome::Passed),
        ("ok | 3 passed | 0 failed (12ms)", Outcome::Passed),
        ("12 tests, 1 failure", Outcome::Failed),
        ("12 runs, 30 assertions, 0 failures, 0 errors, 0 skips", Outcome::Passed),
        ("Passed: 3 Failed: 0", Outcome::Passed),
        ("FAIL: checkout totals", Outcome::Failed),
        ("retrying after 3 failed attempts", Outcome::Unknown),
    ] {
        assert_eq!(judge("npm test | tail", output).outcome, outcome, "{output}");
    }
}
