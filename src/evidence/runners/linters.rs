//! Other linters, type checkers and build tools. The exit code decides for all; a few summaries are known.

use super::{Runner, Signal, Style, after_position, count_before, go, leading_number};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    name: "linters",
    programs: &[
        "golangci-lint",
        "staticcheck",
        "oxlint",
        "stylelint",
        "prettier",
        "flake8",
        "pylint",
        "black",
        "isort",
        "pyright",
        "basedpyright",
        "ty",
        "rubocop",
        "phpstan",
        "psalm",
        "phpcs",
        "shellcheck",
        "actionlint",
        "hadolint",
        "yamllint",
        "swiftlint",
        "svelte-check",
        "cmake",
        "ninja",
        "vite",
        "nest",
        "next",
        "astro",
        "swift",
        "zig",
        "bazel",
        "mix",
        "deno",
        "dart",
        "flutter",
        "terraform",
    ],
    recognise: |call| match (call.program, call.subcommand()) {
        ("prettier" | "black" | "isort", _) => call.has(&["--check", "--check-only"]).then_some(CheckKind::Lint),
        ("golangci-lint", "run") => Some(CheckKind::Lint),
        ("next" | "deno", "lint") | ("dart" | "flutter", "analyze") => Some(CheckKind::Lint),
        ("mix", "credo") | ("terraform", "validate") => Some(CheckKind::Lint),
        ("staticcheck" | "oxlint" | "stylelint" | "flake8" | "pylint" | "rubocop" | "phpcs", _) => {
            Some(CheckKind::Lint)
        }
        ("shellcheck" | "actionlint" | "hadolint" | "yamllint" | "swiftlint", _) => Some(CheckKind::Lint),
        ("pyright" | "basedpyright" | "phpstan" | "psalm" | "svelte-check", _) => Some(CheckKind::TypeCheck),
        ("ty" | "deno" | "astro", "check") => Some(CheckKind::TypeCheck),
        ("cmake", _) => (call.has(&["--build"]) && !call.has(&["install", "clean"])).then_some(CheckKind::Build),
        ("ninja", "") | ("mix", "compile") | (_, "build") => Some(CheckKind::Build),
        _ => None,
    },
    serves: &[CheckKind::Lint, CheckKind::TypeCheck, CheckKind::Build],
    style: Style::OneSummary,
    failure_lines: &[],
    read,
};

const SUCCESSES: &[&str] = &[
    "All matched files use Prettier",
    "✓ built in ",
    "Build complete!",
    "✔ No ESLint warnings",
    "No issues found!",
    "[OK] No errors",
    "** BUILD SUCCEEDED **",
    "Success! The configuration is valid",
];

fn read(line: &str) -> Option<Signal<'_>> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    let by_count = |count| Some(if count == 0 { Signal::Passed } else { Signal::Failed });
    match leading_number(line) {
        // golangci-lint, pyright and RuboCop.
        Some((issues, " issues." | " issues:")) => by_count(issues),
        Some((errors, rest)) if rest.starts_with(" error") && rest.contains(" information") => by_count(errors),
        Some((_, rest)) if rest.ends_with(" inspected, no offenses detected") => Some(Signal::Passed),
        // oxlint and svelte-check.
        _ if starts(&["Found ", "svelte-check found "]) && line.contains(" and ") => {
            by_count(count_before(line, "error")?)
        }
        _ if starts(&["Found "]) => count_before(line, "error").filter(|&errors| errors > 0).and_then(by_count),
        // Next.js closes a build with the legend of its routes.
        _ if line.contains("(Static)  prerendered as") || line.contains("(Dynamic)  server-rendered") => {
            Some(Signal::Passed)
        }
        _ if starts(&["webpack "]) && line.contains(" compiled ") => by_count(count_before(line, "error").unwrap_or(0)),
        _ if starts(SUCCESSES) => Some(Signal::Passed),
        _ if starts(&[
            "[warn] Code style issues",
            "error during build",
            "Failed to compile",
            "ninja: build stopped",
        ]) =>
        {
            Some(Signal::Failed)
        }
        _ if line.starts_with("level=error ") => Some(Signal::GaveUp),
        _ if go::is_diagnostic(line) => Some(Signal::Error),
        _ => {
            let message = after_position(line)?;
            (message.starts_with("error: ") || message.starts_with("fatal error: ")).then_some(Signal::Error)
        }
    }
}
