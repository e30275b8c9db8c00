//! Task runners and scripts, whose names say what they check: `npm test`, `make lint`, `./run_tests.sh`.

use super::{Signal, count_after, count_before};
use crate::evidence::outcome::CheckKind;
use crate::evidence::shell::Call;
use crate::session::recorded_path::file_name;

/// The names of the tasks that `call` runs, if it calls a task runner.
pub fn names<'a>(call: &Call<'a>) -> Option<Vec<&'a str>> {
    const PACKAGE: &[&str] = &["--filter", "-F", "-C", "--dir", "--cwd", "--prefix", "-w", "--workspace", "-d"];
    const MAKE: &[&str] = &["-C", "-f", "-d", "--directory", "--file", "--justfile", "--dir"];
    let first = |operands: &[&'a str]| operands.first().map(|name| vec![*name]);
    match call.program {
        "npm" | "pnpm" | "yarn" | "bun" | "turbo" | "lerna" | "nx" | "mise" | "composer" | "hatch" | "poe" | "deno" => {
            // pnpm's `-w` takes no value.
            let valued = if call.program == "pnpm" { &PACKAGE[..5] } else { PACKAGE };
            match (call.program, &call.operands(valued)[..]) {
                ("nx", ["run-many" | "affected", rest @ ..]) | ("yarn", ["workspace", _, "run", rest @ ..]) => {
                    first(rest)
                }
                (
                    "yarn",
                    ["workspaces", "foreach", "run", rest @ ..] | ["workspaces", "foreach" | "run", rest @ ..],
                ) => first(rest),
                ("yarn", ["workspace", _, rest @ ..]) | (_, ["run" | "run-script" | "r" | "task", rest @ ..]) => {
                    first(rest)
                }
                ("npm", ["t" | "test", ..]) | ("pnpm", ["t", ..]) => Some(vec!["test"]),
                ("npm" | "deno", _) | (_, ["ci", ..]) | ("bun", ["build", ..]) => None,
                (_, operands) => first(operands),
            }
        }
        "make" | "gmake" | "rake" | "task" | "just" if !call.has(&["-n", "-l", "-T", "--summary", "--show"]) => {
            let mut targets = call.operands(MAKE);
            targets
                .retain(|target| !target.contains('=') && target.parse::<u32>().is_err() && !target.starts_with('$'));
            match call.program {
                "make" | "gmake" if targets.is_empty() || targets == ["all"] => Some(vec!["build"]),
                "make" | "gmake" => Some(targets),
                // What follows a recipe may be its arguments.
                _ => first(&targets),
            }
        }
        "tox" | "nox" if !call.has(&["-l", "-a", "list"]) => {
            let chosen = call.operands(&[]).first().copied();
            let is_python =
                |name: &&str| name.starts_with("py") && name.contains(|c: char| c.is_ascii_digit()) || *name == "py";
            Some(vec![chosen.filter(|name| !is_python(name) && !name.contains('/')).unwrap_or("test")])
        }
        "git" if let ["hook", "run", hook, ..] = call.args => Some(vec![hook]),
        "cargo" if matches!(call.subcommand(), "make" | "xtask") => first(call.operands(&[]).get(1..)?),
        _ => None,
    }
}

/// What the tasks or the script of `call` check, if that is all they do.
pub fn recognise(call: &Call) -> Option<CheckKind> {
    let Some(names) = names(call) else { return script_kind(call) };
    let mut kinds = names.iter().filter(|name| **name != "clean").map(|name| kind_of(name));
    let first = kinds.next()??;
    kinds.try_fold(first, |all, kind| Some(if kind? == all { all } else { CheckKind::Other }))
}

/// The script that `call` runs, directly or through an interpreter.
pub fn script<'a>(call: &Call<'a>) -> Option<&'a str> {
    match call.is_interpreter() {
        true if call.has(&["-c", "-e", "-n", "--check"]) => None,
        true => call.after_flags(&[]).first().copied(),
        false => call.path.contains(['/', '\\']).then_some(call.path),
    }
}

fn script_kind(call: &Call) -> Option<CheckKind> {
    // A script outside the project is a passing experiment.
    let path =
        script(call).filter(|path| !["/tmp/", "/usr/", "/bin/"].iter().any(|folder| path.starts_with(folder)))?;
    let name = file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let kind = kind_of(stem)?;
    // `check_prices.py` and `build_index.py` are programs, not checks.
    let is_plain = words(stem).all(|word| matches!(word, "run" | "all") || kind_of(word).is_some());
    (is_plain || kind == CheckKind::Test).then_some(kind)
}

fn kind_of(name: &str) -> Option<CheckKind> {
    const DOES_MORE: &[&str] = &[
        "watch", "serve", "start", "stop", "up", "down", "open", "clean", "deploy", "publish", "push", "upload",
        "setup", "seed", "reset",
    ];
    // `generate-test-data` is no check, but `test:generate` is.
    const OTHER_VERBS: &[&str] =
        &["dev", "release", "install", "init", "create", "make", "gen", "generate", "update", "migrate", "add", "new"];
    let has = |known: &[&str]| words(name).any(|word| known.contains(&word));
    match () {
        _ if name == "pre-push" => Some(CheckKind::Other),
        _ if has(DOES_MORE) || OTHER_VERBS.contains(&words(name).next()?) || name.contains(['/', ' ']) => None,
        _ if has(&["lint", "clippy", "vet", "eslint", "ruff", "flake8"]) => Some(CheckKind::Lint),
        _ if has(&["typecheck", "tsc", "mypy", "pyright"]) => Some(CheckKind::TypeCheck),
        _ if has(&["check"]) && has(&["type", "types"]) => Some(CheckKind::TypeCheck),
        _ if has(&["check"]) && has(&["fmt", "format", "prettier"]) => Some(CheckKind::Lint),
        _ if matches!(words(name).next(), Some("build" | "compile")) => Some(CheckKind::Build),
        _ if has(&["test", "tests", "runtests", "spec", "e2e", "unit", "coverage", "pytest", "jest", "vitest"]) => {
            Some(CheckKind::Test)
        }
        _ if has(&["build", "compile"]) => Some(CheckKind::Build),
        _ if has(&["check", "checks", "ci", "verify", "validate", "precommit", "qa"]) || name == "pre-commit" => {
            Some(CheckKind::Other)
        }
        _ => None,
    }
}

pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split([':', '-', '_', '.', ','])
}

/// Whether `call` runs a task in several packages or targets, and may not close with the failure of an earlier one.
pub fn goes_on_after_failure(call: &Call) -> bool {
    match call.program {
        "npm" => {
            call.has(&["--workspaces", "-ws", "--ws"])
                || call.args.iter().filter(|arg| arg.starts_with("-w") || arg.starts_with("--workspace")).count() > 1
        }
        "yarn" => call.has(&["workspaces"]),
        "bun" => call.has(&["--filter", "-F", "--workspaces"]),
        "pnpm" => call.has(&["--no-bail", "-r", "--recursive", "--parallel"]),
        "turbo" | "lerna" => true,
        "nx" => matches!(call.subcommand(), "run-many" | "affected"),
        "cargo" => call.has(&["--no-fail-fast"]) && call.subcommand() != "nextest",
        "make" | "gmake" => call.has(&["-k", "--keep-going", "-i"]),
        _ => false,
    }
}

/// How task runners report a failure. A filter must let these through.
pub const FAILURE_LINES: &[&str] = &[
    "make: *** [Makefile:2: check] Error 1",
    "[check] ERROR task failed",
    "error: script \"check\" exited with code 1",
    " ELIFECYCLE  Command failed.",
];

/// A task runner's report that a task failed, or that all ended well.
pub(super) fn read(line: &str) -> Option<Signal<'_>> {
    const OPENINGS: &[&str] = &[
        "npm error Lifecycle script",
        "npm error command failed",
        "npm ERR! Test failed",
        "npm ERR! Lifecycle script",
        "npm ERR! code ELIFECYCLE",
        "ELIFECYCLE",
        "ERR_PNPM_RECURSIVE_",
        "error Command failed with exit code",
        "error: script \"",
        "error: Recipe `",
        "error: recipe `",
        "task: Failed to run task",
        "ERROR  run failed",
        "evaluation failed :(",
        "rake aborted!",
        "husky - pre-",
    ];
    let is_make = line.starts_with("make") || line.starts_with("gmake");
    let failed = OPENINGS.iter().any(|opening| line.starts_with(opening))
        || line.ends_with("ERROR task failed")
        || is_make && line.contains(": *** ") && count_after(line, "] Error").is_some();
    match failed {
        true => Some(Signal::GaveUp),
        false => is_success(line).then_some(Signal::Finished),
    }
}

/// The last words of tox, Nx and Turborepo.
fn is_success(line: &str) -> bool {
    let all_tasks = || count_before(line, "successful").is_some_and(|done| Some(done) == count_before(line, "total"));
    line.starts_with("congratulations :)")
        || line.starts_with("NX ") && line.contains(" Successfully ran target")
        || line.starts_with("Tasks: ") && all_tasks()
}

/// A line without the label that mise, Turborepo, pnpm or `grep -n` puts before it.
pub fn unlabelled(line: &str) -> Option<&str> {
    let (label, rest) = line.split_once(' ')?;
    if label.starts_with('[') && label.ends_with(']') || label.ends_with(':') && label.matches(':').count() > 1 {
        return Some(rest.trim_start());
    }
    if label.contains('/') {
        return rest.split_once(": ").filter(|(task, _)| kind_of(task).is_some()).map(|(_, rest)| rest.trim_start());
    }
    Some(super::leading_number(line)?.1.strip_prefix(':')?.trim_start())
}
