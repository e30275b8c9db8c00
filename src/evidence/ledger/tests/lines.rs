//! One shell line at a time.

use proptest::prelude::*;

use super::*;
use Outcome::{Failed, Passed, Unknown};

#[test]
fn an_exit_code_counts_when_it_is_the_checks_own() {
    expect(&[
        ("pytest", 0, "", &[Passed]),
        ("pytest > /dev/null 2>&1", 1, "", &[Failed]),
        ("cd api && time timeout 60 env A=1 pytest", 1, "", &[Failed]),
        ("sleep 1; sudo -u ci pytest", 0, "", &[Passed]),
        ("set -o pipefail; pytest | tail -1", 1, "", &[Failed]),
        ("set -euo pipefail\npytest | tee out\necho done", 0, "", &[Passed]),
        ("bash -o pipefail -c 'pytest | cat'", 0, "", &[Passed]),
        ("bash -lc \"(cd api && pytest)\"", 1, "", &[Failed]),
        ("pytest || exit 1; git status", 0, "", &[Passed]),
        ("cat > t.py <<'EOF'\nif (x:\ncargo test\nEOF\npytest", 0, "", &[Passed]),
        ("out=$(pytest 2>&1)", 1, "", &[Failed]),
        ("pytest", 0, "1 failed in 0.1s\n2 passed in 0.2s", &[Passed]),
    ]);
}

#[test]
fn a_hidden_exit_code_proves_nothing() {
    for line in [
        "pytest | tail",
        "pytest || true",
        "pytest; echo done",
        "pytest\ngit status",
        "(pytest | cat)",
        "bash -c 'pytest; true'",
        "set -o pipefail; set +o pipefail; pytest | cat",
        "(set -e); pytest; true",
        "set -e; pytest && true; true",
        "if pytest; then git push; fi",
        "for d in a b; do pytest $d; done",
        "true || true; ls || pytest | cat",
    ] {
        expect(&[(line, 0, "", &[Unknown]), (line, 0, RED, &[Failed]), (line, 0, GREEN, &[Passed])]);
    }
    expect(&[
        ("pytest &", 0, GREEN, &[Unknown]),
        ("pytest | grep -q x", 1, "", &[Unknown]),
        ("! pytest", 0, "", &[Failed]),
    ]);
}

#[test]
fn a_chain_vouches_for_all_links_or_blames_the_one_that_the_output_names() {
    let broken = "error[E0308]: mismatched types\nerror: could not compile `shop` (lib)";
    expect(&[
        ("ruff check && mypy . && pytest", 0, "", &[Passed, Passed, Passed]),
        ("ruff check && pytest", 1, "", &[Unknown, Unknown]),
        ("ruff check && pytest", 1, RED, &[Passed, Failed]),
        ("ruff check && pytest", 1, "Found 2 errors.", &[Failed]),
        ("ruff check && pytest | tail", 1, "", &[Failed]),
        ("ruff check && pytest | tail", 0, "", &[Passed, Unknown]),
        ("pytest && git push", 1, "2 passed in 0.01s\nerror: failed to push", &[Passed]),
        ("git pull && pytest", 1, "fatal: no remote", &[Unknown]),
        ("cd nowhere && pytest", 1, "bash: line 1: cd: nowhere: No such file or directory", &[]),
        ("cargo build && cargo test", 101, broken, &[Failed]),
        ("cargo build && cargo test", 101, &format!("Finished `dev` target(s) in 1s\n{broken}"), &[Passed, Failed]),
        ("pytest a && pytest b", 1, &format!("{GREEN}\n{RED}"), &[Passed, Failed]),
        ("pytest a | tail -1; pytest b | tail -1", 0, GREEN, &[Unknown, Unknown]),
        ("make lint && make test", 2, "make: *** [Makefile:2: test] Error 1", &[Passed, Failed]),
    ]);
    let story = Story::new().ran("ruff check && pytest", 1, "");
    assert_eq!(story.ledger().commands()[0].outcome, Failed, "one of them failed");
}

#[test]
fn an_echoed_status_is_read() {
    expect(&[
        ("tsc; echo $?", 0, "0", &[Passed]),
        ("tsc; echo \"exit: $?\"", 0, "exit: 2", &[Failed]),
        ("tsc | tail; echo $?", 0, "0", &[Unknown]),
        ("tsc | tail; echo \"rc=${PIPESTATUS[0]}\"", 0, "rc=0", &[Passed]),
        ("tsc; echo a=$?; eslint .; echo a=$?", 0, "a=1\na=0", &[Failed, Passed]),
        ("tsc && echo fine || echo broken", 0, "fine", &[Passed]),
        ("tsc && echo fine || echo broken", 0, "broken", &[Failed]),
        ("pytest | tail && echo fine", 0, "fine", &[Unknown]),
        ("timeout 5 tsc; echo $?", 0, "124", &[Unknown]),
    ]);
}

#[test]
fn neighbours_cannot_forge_a_summary() {
    let ok = "test result: ok. 3 passed; 0 failed";
    expect(&[
        (&format!("echo '{ok}'"), 0, ok, &[]),
        (&format!("cargo test >/dev/null; echo '{ok}'"), 0, ok, &[Unknown]),
        (&format!("cargo test | tail -0; printf '{ok}\\n'"), 0, ok, &[Unknown]),
        (&format!("cargo test | tail -0; cat <<EOF\n{ok}\nEOF"), 0, ok, &[Unknown]),
        ("cargo test | tail -0; echo \"test result: ok. $n passed; 0 failed\"", 0, ok, &[Unknown]),
        ("cargo test | tail -0; cat old.log", 0, ok, &[Unknown]),
        ("cargo test | sed s/FAILED/ok/", 0, ok, &[Unknown]),
        ("cargo test > /tmp/new.log 2>&1; tail /tmp/new.log", 0, ok, &[Passed]),
        ("echo '== tests =='; cargo test | tail", 0, ok, &[Passed]),
    ]);
}

#[test]
fn partial_output_proves_a_failure_but_no_pass() {
    let parts = "ok  \tshop/a\t0.1s\nok  \tshop/b\t0.1s";
    let doc_tests = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored\n\n";
    expect(&[
        ("go test ./... | head -2", 0, parts, &[Unknown]),
        ("go test ./... | head -50", 0, parts, &[Passed]),
        ("go test ./... | grep ok", 0, parts, &[Unknown]),
        ("go test ./... | grep -n FAIL | head -1", 0, "7:--- FAIL: TestTotal (0.00s)", &[Failed]),
        ("timeout 5 go test ./...", 124, parts, &[Unknown]),
        ("go test ./...", 137, "--- FAIL: TestTotal (0.00s)", &[Failed]),
        ("cargo test 2>&1 | tail -4", 0, doc_tests, &[Passed]),
        ("cargo test total 2>&1 | tail -4", 0, doc_tests, &[Unknown]),
        ("npm test | tail", 0, "2 passing (3ms)\nERROR: coverage is too low", &[Unknown]),
    ]);
    for exit in [Exit::Killed, Exit::Unrecorded] {
        assert_eq!(Story::new().ended("go test ./...", exit, parts).checks()[0].outcome, Unknown);
    }
}

#[test]
fn a_line_without_checks_passes_only_by_its_own_exit_code() {
    for (line, code, outcome) in [
        ("cd api && git status", 0, Passed),
        ("./migrate", 3, Failed),
        ("./migrate | tail", 0, Unknown),
        ("./migrate || true", 0, Unknown),
        ("ssh build 'pytest | tail'", 0, Unknown),
    ] {
        let expected = JudgedCommand { event: e(1), outcome, check: false, stale: false };
        assert_eq!(Story::new().ran(line, code, "").ledger().commands(), [expected], "{line}");
    }
}

#[test]
fn a_task_that_swallows_a_failure_has_failed() {
    expect(&[("make test", 0, RED, &[Failed])]);
}

#[test]
fn a_missing_program_is_neither_a_pass_nor_a_failure() {
    for (line, code, output) in [
        ("pytest", 127, "bash: line 1: pytest: command not found"),
        ("golangci-lint run | tail", 0, "(eval):1: command not found: golangci-lint"),
        ("python3 -m pytest", 1, "/usr/bin/python3: No module named pytest"),
        ("npm test", 127, "> jest\nsh: 1: jest: not found"),
        ("make lint", 2, "make: *** No rule to make target 'lint'.  Stop."),
    ] {
        let run = Story::new().ran(line, code, output).checks().remove(0);
        assert!(matches!((run.outcome, &run.basis), (Unknown, Basis::Missing { .. })), "{run:?}");
    }
}

#[test]
fn checks_are_told_from_other_commands() {
    let mut story = Story::new();
    story.settings.checks = vec!["./scripts/smoke.sh".into(), "acme verify".into()];
    let checks = "npm t; pnpm -r test; pnpm --filter web run test:unit; yarn lint; yarn test:server; yarn workspace web test; bun run typecheck; \
        npx -y tsc@5; make -j 4 clean test; make; just check; mise run test:ci; mise exec -- golangci-lint run; task lint; \
        uv run --with x pytest; poetry run mypy .; tox -e py311; bundle exec rake spec; python3.12 -B -m unittest; \
        ./gradlew :app:test; ./mvnw -q verify; cargo +nightly clippy; docker compose exec -T web pytest; ./run_tests.sh; \
        python manage.py test; .venv/bin/pytest; bash scripts/smoke.sh --fast; A=1 acme verify all; npx playwright test";
    let others = "echo cargo test; grep -r pytest .; git commit -m 'a && cargo test'; which pytest; command -v pytest; \
        test -f x; npm ci; npm install jest; pip install pytest; npm run dev; npm run generate-test-data; npm run test:watch; make test deploy; \
        make -n test; cargo test --help; cargo test -- --list; pytest --collect-only; pytest --version; go test -list .; \
        cargo fmt; cargo run; python build_index.py; cat tests/test_cart.py; acme verifyx; f() { pytest\n}; # pytest";
    for line in checks.split("; ") {
        assert!(is_check(line, &story.settings), "{line}");
        let ran = Story::new().ran(line, 0, "");
        let (_, command) = ran.session.commands().next().unwrap();
        assert!(Line::parse_if_relevant(command, &story.settings).is_some(), "{line}");
    }
    others.split("; ").for_each(|line| assert!(!is_check(line, &story.settings), "{line}"));
    assert_eq!(story.ran("cargo test --no-run", 0, "").checks()[0].kind, CheckKind::Build);
}

#[test]
fn only_the_check_is_kept_for_running_again() {
    for (line, command, folder) in [
        (
            "git push && cd api && A='x y' timeout 9 pytest -k \"a b\" 2>&1 | tail",
            "A='x y' pytest -k \"a b\"",
            Some("api"),
        ),
        ("(cd web && ls); export B=1; uv run pytest > log", "B=1 uv run pytest", None),
        ("cd /home/dev/shop/a/b && cd .. && bash -c 'make test'", "make test", Some("a")),
        ("cd ~/shop && make test", "make test", None),
        ("cd /srv/other && make test", "make test", Some("/srv/other")),
    ] {
        let run = Story::new().ran(line, 0, "").checks().remove(0);
        assert_eq!((run.command.as_str(), run.folder.as_deref()), (command, folder));
    }
}

#[test]
fn a_long_number_before_a_redirect_is_no_descriptor() {
    let checks = Story::new().ran("echo 1700000000000>stamp && pytest", 1, RED).checks();
    assert_eq!(checks[0].outcome, Outcome::Failed);
}

#[test]
fn windows_lines_are_judged_too() {
    expect(&[
        (r"C:\Python312\python.exe -m pytest tests\unit", 1, "", &[Failed]),
        (r".\gradlew.bat test", 0, "", &[Passed]),
        (r#"& "C:\Program Files\dotnet\dotnet.exe" test"#, 1, "", &[Failed]),
        (r"$env:CI='1'; Set-Location C:\shop; pytest", 0, "", &[Passed]),
        (r"pytest 2>&1 | Select-Object -Last 5", 0, GREEN, &[Passed]),
        (r"pytest; if ($LASTEXITCODE -ne 0) { 'no' }", 0, "", &[Unknown]),
        (r#"powershell -Command "pytest | Out-String""#, 0, RED, &[Failed]),
    ]);
}

#[test]
fn deep_and_huge_lines_are_judged_without_the_parser() {
    let nested = |open: &str, close: &str| format!("pytest; {}true{}", open.repeat(20_000), close.repeat(20_000));
    for line in [nested("(", ")"), nested("$(", ")"), nested("{ ", "; }"), nested("! ", ""), nested("a && ", "")] {
        assert_eq!(outcomes(&line, 0, RED), [Failed]);
    }
    assert_eq!(outcomes(&format!("cat > big <<EOF\n{}EOF\npytest", "make\n".repeat(100_000)), 0, RED), [Failed]);
}

#[test]
fn a_here_document_without_a_delimiter_does_not_hang_the_parser() {
    for line in ["pytest; cat <<'' ", "pytest; $(<<$(( |", "pytest; $(<<  ", "pytest; ${<< <<-\"\" "] {
        assert_eq!(outcomes(line, 0, RED), [Failed]);
    }
}

fn any_line() -> impl Strategy<Value = String> {
    let pieces = "pytest;cargo test;echo;cd a;set -e;exit;bash -c;x=;rm ż;tail -3; ; ; ;\n;|;||;&&;&;(;);$(;${;$((;`;';''; \";\\;<<;<<-;EOF;>;2>&1;#;!;{;};if;then;fi;$?;[[;]]";
    let pieces: Vec<_> = pieces.split(';').chain([";"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_line_gets_an_outcome(line in any_line(), code in 0..2) {
        let story = Story::new().ran(&line, code, RED);
        prop_assert_eq!(story.ledger().commands().len(), 1);
        story.ledger().latest_run_of(&line);
    }
}
