//! Other test runners, by the convention that most follow: a closing line of counts such as `3 passed, 1 failed`.

use super::{Runner, Signal, Style, count_after, count_before, summary};
use crate::evidence::outcome::CheckKind;
use crate::text::words::of_letters;

pub static RUNNER: Runner = Runner {
    name: "tally",
    programs: &[
        "playwright",
        "cypress",
        "deno",
        "mix",
        "swift",
        "zig",
        "dart",
        "flutter",
        "bazel",
        "sbt",
        "rails",
        "artisan",
        "ng",
        "stack",
        "cabal",
        "meson",
        "forge",
        "ava",
        "tap",
        "jasmine",
        "bats",
        "pest",
        "prove",
        "behave",
        "cucumber",
    ],
    recognise: |call| match (call.program, call.subcommand()) {
        ("ava" | "tap" | "jasmine" | "bats" | "pest" | "prove" | "behave" | "cucumber", _) => Some(CheckKind::Test),
        ("cypress", "run") | (_, "test") => Some(CheckKind::Test),
        _ => None,
    },
    serves: &[CheckKind::Test],
    style: Style::Tally,
    failure_lines: &["  1 failed"],
    read,
};

/// The words of a tally. A line with any other is a log message that happens to hold a count.
const VOCABULARY: &[&str] = &[
    "test",
    "tests",
    "spec",
    "specs",
    "suite",
    "suites",
    "file",
    "files",
    "run",
    "runs",
    "ran",
    "total",
    "result",
    "results",
    "summary",
    "passed",
    "pass",
    "passing",
    "failed",
    "fail",
    "failing",
    "failure",
    "failures",
    "error",
    "errors",
    "skipped",
    "skip",
    "skips",
    "pending",
    "ignored",
    "excluded",
    "flaky",
    "todo",
    "assertions",
    "doctests",
    "packages",
    "scenarios",
    "steps",
    "executed",
    "unexpected",
    "seconds",
    "ok",
    "go",
    "cargo",
    "pytest",
    "in",
    "of",
    "out",
    "and",
    "with",
    "s",
    "ms",
    "m",
];

pub(super) fn has_only_counts(line: &str) -> bool {
    let is_known = |word: &str| VOCABULARY.iter().any(|known| known.eq_ignore_ascii_case(word));
    line.len() <= 120 && of_letters(line).all(is_known)
}

fn read(line: &str) -> Option<Signal<'_>> {
    if line.strip_prefix("FAIL").is_some_and(|rest| {
        let rest = rest.strip_prefix("ED").unwrap_or(rest);
        rest.is_empty()
            || rest.starts_with([' ', '\t', ':']) && !rest.trim_start_matches([' ', ':', '(']).starts_with('0')
    }) {
        return Some(Signal::Error);
    }
    if !has_only_counts(line) {
        return None;
    }
    let line = line.to_ascii_lowercase();
    // In `passed: 3 failed: 0`, the 3 stands before `failed` without counting it.
    let labelled = line.contains("failed:") || line.contains("passed:");
    let count = |word, label| if labelled { count_after(&line, label) } else { count_before(&line, word) };
    let failed = [
        count("fail", "failed:"),
        count("tests fail", "failures:"),
        count("test fail", "errors:"),
        count("error", "errors:"),
    ];
    let passed = count("pass", "passed:").or(count("tests pass", "passed:"));
    let ran = || failed[0].and(["test", "spec", "run"].iter().find_map(|word| count_before(&line, word)));
    match summary(passed.or_else(ran), &failed) {
        Signal::NoTests => None,
        signal => Some(signal),
    }
}
