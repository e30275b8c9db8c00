//! A cut view proves only what it shows.

use proptest::prelude::*;

use super::*;
use Outcome::{Failed, Passed, Unknown};

const OK: &str = "ok  \tshop/a\t0.1s";
const JEST: &str = "Test Suites: 1 passed, 1 total\nTests:       1 passed, 1 total\nTime:        0.59 s";
const VET: &str = "cart.go:3:2: unreachable code";

#[test]
fn the_last_part_does_not_speak_for_the_run() {
    let listed = "    [chromium] › cart.spec.ts:3:1 › totals\n  14 passed (12.3s)";
    let dotnet = "Passed!  - Failed:     0, Passed:     3";
    expect(&[
        ("npm test 2>&1 | tail -3", 0, JEST, &[Passed]),
        ("npm test --workspaces 2>&1 | tail -3", 0, JEST, &[Unknown]),
        ("npm test --workspaces 2>&1 | tail -30", 0, JEST, &[Passed]),
        ("yarn workspaces foreach -A run test | tail -3", 0, JEST, &[Unknown]),
        ("for d in a b; do pytest $d; done | tail -1", 0, GREEN, &[Unknown]),
        ("dotnet test | tail -1", 0, dotnet, &[Unknown]),
        ("pre-commit run -a | tail -1", 0, "ruff.......Passed", &[Unknown]),
        ("npx playwright test | tail -2", 0, listed, &[Unknown]),
        ("npx playwright test | tail -1", 0, "14 passed (12.3s)", &[Unknown]),
        ("npx playwright test | tail -2", 0, "✓ 14 [chromium] › cart.spec.ts › totals\n14 passed (12.3s)", &[Passed]),
        ("timeout 60 go test ./... | tail", 0, OK, &[Unknown]),
        ("timeout 60 bash -c 'go test ./...' | tail", 0, OK, &[Unknown]),
        ("timeout 60 go test ./a | tail", 0, OK, &[Passed]),
        ("timeout 60 pytest | tail", 0, GREEN, &[Passed]),
        ("timeout 60 tsc | tail", 0, "", &[Unknown]),
        ("timeout -s INT 60 pytest | tail -1", 0, GREEN, &[Unknown]),
        ("pytest | tail", 0, "!!!!!!! KeyboardInterrupt !!!!!!!\n2 passed in 9.01s", &[Unknown]),
        ("tsc | tail -n +50", 0, "", &[Unknown]),
        ("pnpm -r test 2>&1 | tail -3", 0, JEST, &[Unknown]),
        ("npx turbo run test 2>&1 | tail -3", 0, JEST, &[Unknown]),
        ("npx turbo run test 2>&1 | tail -1", 0, "Tasks:    3 successful, 3 total", &[Passed]),
        ("cargo test --no-fail-fast | grep result | tail -1", 0, "test result: ok. 3 passed; 0 failed", &[Unknown]),
    ]);
}

#[test]
fn a_filter_must_have_let_a_failure_through() {
    expect(&[
        ("go test ./... | grep -E 'FAIL|ok'", 0, OK, &[Passed]),
        ("go test ./... | grep '^ok\\|--- FAIL'", 0, OK, &[Unknown]),
        ("go test ./... 2>&1 | grep -v '^ok\\|no test files'; echo done", 0, "done", &[Passed]),
        ("go test ./... 2>&1 | grep -v '^ok\\|FAIL'; echo done", 0, "done", &[Unknown]),
        ("go test ./... -run Typo | grep -v ^ok", 1, "", &[Unknown]),
        ("npm test | grep -E 'Suites:|Tests:'", 0, JEST, &[Passed]),
        ("npx mocha | grep passing", 0, "2 passing (3ms)", &[Unknown]),
        ("npx mocha | grep -E 'passing|failing'", 0, "2 passing (3ms)", &[Passed]),
        ("tsc | grep cart.ts", 1, "", &[Unknown]),
        ("tsc | grep -v legacy.ts | head", 0, "", &[Unknown]),
        ("go build ./... 2>&1 | grep -v '^#' | head", 0, "", &[Passed]),
    ]);
}

#[test]
fn a_compiler_that_would_have_spoken_has_passed() {
    expect(&[
        ("go build ./... 2>&1 | head -20", 0, "", &[Passed]),
        ("npm run typecheck | tail", 0, "> shop@1.0.0 typecheck\n> tsc --noEmit", &[Passed]),
        ("go vet ./... | head; git status --short", 0, " M cart.go", &[Passed]),
        ("go vet ./... | head; git status --short", 0, "go: cannot find module\n M cart.go", &[Unknown]),
        ("go build ./... 2>&1 | head", 0, "import cycle between cart and tax", &[Unknown]),
        ("go build ./... 2>/dev/null | head", 0, "", &[Unknown]),
        ("go build ./... >/dev/null 2>&1; echo done", 0, "done", &[Unknown]),
        ("go build ./... | head; ls", 0, "Command running in background with ID: b1", &[Unknown]),
        ("test -f go.mod && go build ./...; echo done", 0, "done", &[Unknown]),
        ("./lint.sh | tail", 0, "", &[Unknown]),
    ]);
}

#[test]
fn echoed_headings_part_the_output() {
    expect(&[
        ("go build 2>&1 | head; echo ---; go vet 2>&1 | head", 0, &format!("---\n{VET}"), &[Passed, Failed]),
        ("go build 2>&1 | head; echo ---; go vet 2>&1 | head", 0, &format!("{VET}\n---"), &[Failed, Passed]),
        ("cat a.yml; echo '== tests =='; pytest | tail", 0, &format!("a: 1\n== tests ==\n{GREEN}"), &[Passed]),
        ("cat old.log; echo '== tests =='; pytest | tail", 0, &format!("{GREEN}\n== tests =="), &[Unknown]),
        // Its errors come last where a client records the two streams apart.
        ("go vet | head; echo ---; ls", 0, &format!("---\ncart.go\n{VET}"), &[Failed]),
    ]);
}

#[test]
fn a_run_that_was_refused_is_no_failure() {
    for (line, output) in [
        ("go test ./a", "stat /shop/a/a: directory not found\nFAIL\t./a [setup failed]\nFAIL"),
        ("cargo test", "error: could not find `Cargo.toml` in `/shop` or any parent directory"),
        ("pytest --cov", "ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --cov"),
        ("docker compose exec api pytest", "service \"api\" is not running"),
        ("cargo test -p cart", "error: package ID specification `cart` did not match any packages"),
        ("npx jest", "/usr/bin/env: 'node': No such file or directory"),
        ("dotnet test", "MSBUILD : error MSB1003: Specify a project or solution file."),
        ("./run_tests.sh", "bash: ./run_tests.sh: Permission denied"),
    ] {
        let run = Story::new().ran(line, 1, output).checks().remove(0);
        assert!(matches!((run.outcome, &run.basis), (Unknown, Basis::Missing { .. })), "{run:?}");
    }
    expect(&[("./run_tests.sh", 1, "./run_tests.sh: line 3: cart.txt: No such file or directory", &[Failed])]);
}

#[test]
fn checks_are_seen_behind_wrappers() {
    for line in [
        "docker compose exec -T api sh -c 'pytest -q'",
        "direnv exec . pytest",
        "devbox run pytest",
        "./scripts/with-db.sh pytest",
        "eval 'pytest -q'",
        "flock /tmp/lock cargo test",
        "nix-shell --run 'cargo test'",
        "infisical run --env dev -- npm test",
        "kubectl exec api -- pytest",
        "go run example.com/staticcheck@latest ./...",
        "node node_modules/mocha/bin/mocha.js",
    ] {
        expect(&[(line, 1, "", &[Failed])]);
    }
    let run = Story::new().ran("docker exec api sh -c 'pytest -q | tail'", 0, RED).checks().remove(0);
    assert_eq!(run.command, "docker exec api pytest -q");
}

/// What a run of Go's tests prints, for packages that pass or fail.
fn go_output(packages: &[bool]) -> Vec<String> {
    let package = |(number, passes): (usize, &bool)| match passes {
        true => vec![format!("ok  \tshop/p{number}\t0.1s")],
        false => vec!["--- FAIL: TestTotal (0.00s)".into(), "FAIL".into(), format!("FAIL\tshop/p{number}\t0.1s")],
    };
    packages.iter().enumerate().flat_map(package).chain(["FAIL".into()]).collect()
}

/// A stage of a pipe, and what it does.
type Stage = (String, fn(Vec<String>, usize) -> Vec<String>, usize);

fn stage() -> impl Strategy<Value = Stage> {
    fn keep(lines: Vec<String>, is_kept: impl Fn(&str) -> bool) -> Vec<String> {
        lines.into_iter().filter(|line| is_kept(line)).collect()
    }
    (0..8, 1..8usize).prop_map(|(kind, count)| -> Stage {
        match kind {
            0 => (format!("head -{count}"), |lines, count| lines.into_iter().take(count).collect(), count),
            1 => (format!("tail -{count}"), |lines, count| lines[lines.len().saturating_sub(count)..].into(), count),
            2 => ("grep ok".into(), |lines, _| keep(lines, |line| line.contains("ok")), 0),
            3 => ("grep -v ^ok".into(), |lines, _| keep(lines, |line| !line.starts_with("ok")), 0),
            4 => ("grep -v FAIL".into(), |lines, _| keep(lines, |line| !line.contains("FAIL")), 0),
            5 => ("grep shop".into(), |lines, _| keep(lines, |line| line.contains("shop")), 0),
            6 => ("grep -v p1".into(), |lines, _| keep(lines, |line| !line.contains("p1")), 0),
            _ => ("grep -E 'ok|FAIL'".into(), |lines, _| lines, 0),
        }
    })
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_pipe_turns_a_failing_run_into_a_pass(
        mut packages in prop::collection::vec(any::<bool>(), 1..6),
        failing in any::<prop::sample::Index>(),
        stages in prop::collection::vec(stage(), 1..4),
    ) {
        *failing.get_mut(&mut packages) = false;
        let shown = stages.iter().fold(go_output(&packages), |lines, (_, apply, count)| apply(lines, *count));
        let pipe: String = stages.iter().map(|(text, ..)| format!(" | {text}")).collect();
        let line = format!("go test ./... 2>&1{pipe}; echo done");
        prop_assert_ne!(outcomes(&line, 0, &format!("{}\ndone", shown.join("\n"))), [Passed], "{}", line);
    }
}
