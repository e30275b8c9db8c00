//! Telling a check that could not start from one that failed.

use crate::evidence::runners::{Reading, Signal};
use crate::evidence::shell::{Call, Step};

/// Whatever ran says more than this.
const MOST_LINES: usize = 25;
/// A refusal comes first, after a task's banner at most.
const OPENING_LINES: usize = 4;

/// What a shell or a launcher says of a program, beside its name.
const NO_PROGRAM: &[&str] = &[
    "not found",
    "No module named",
    "is not recognized as",
    "Failed to spawn",
    "o such file or directory",
    "ermission denied",
];
/// What a task runner says of a task, beside its name.
const NO_TASK: &[&str] =
    &["Missing script", "No rule to make target", "does not contain recipe", "no task", "not found", "does not exist"];
/// A wrong option, a wrong folder, or something missing that the check would run in. In lower case.
const REFUSALS: &[&str] = &[
    "unknown flag",
    "unknown option",
    "unknown command",
    "unrecognized subcommand",
    "unrecognized argument",
    "unrecognized option",
    "unexpected argument",
    "no such command",
    "flag provided but not defined",
    "parse error near",
    "syntax error near unexpected token",
    "no matches found",
    "could not find `cargo.toml`",
    "package id specification",
    "no test target named",
    "no library targets found",
    "error: toolchain '",
    "could not find a pyproject.toml",
    "could not locate gemfile",
    "java_home is not set",
    "unable to locate a java runtime",
    "there is no pom in this directory",
    "does not contain a gradle build",
    "error msb1",
    "error ts5057",
    "error ts5058",
    "cannot find main module",
    "does not contain main module",
    "go.mod file not found",
    "matched no packages",
    "no go files",
    "directory not found",
    ": lstat ",
    "cannot write multiple packages",
    "requires cgo",
    "could not read package.json",
    "no package.json",
    "no projects matched",
    "could not determine executable",
    "this is not the tsc command",
    "no makefile found",
    "can't open file",
    "cannot connect to the docker daemon",
    "\" is not running",
    "are not trusted",
    "failed to initialize build cache",
];

/// The line that says why `step` could not start. `output` is its own, without blank lines.
pub fn refusal<'a>(step: &Step, tasks: &[String], reading: &Reading, output: &[&'a str]) -> Option<&'a str> {
    // Go reports a wrong path as a package that failed, and tsc as a diagnostic.
    let is_setup = |line: &str| line == "FAIL" || line.ends_with("[setup failed]") || line.starts_with("error TS505");
    let shows_a_run = reading.marks.iter().any(|mark| {
        mark.runner.is_some() && !matches!(mark.signal, Signal::Detail | Signal::NoTests) && !is_setup(mark.line)
    });
    if shows_a_run || output.len() > MOST_LINES {
        return None;
    }
    let words = step.texts();
    let call = Call::of(&words)?;
    let names = |text: &str, name: &str| text.split([' ', ':', '\'', '"', '`']).any(|word| word == name);
    let lacks_program = |text: &str| {
        let is_own_message = text.starts_with(&format!("{}: ", call.program));
        NO_PROGRAM.iter().any(|phrase| text.contains(phrase))
            && !text.starts_with(&format!("{}: line", call.path))
            && [call.path, words[0]].iter().any(|name| names(text, name))
            && (!is_own_message || text.ends_with("command not found") || text.contains("The term"))
    };
    let lacks_task = |text: &str| {
        let is_named = |task: &String| text.split([' ', '\'', '"', '`']).any(|word| word == task);
        NO_TASK.iter().any(|phrase| text.contains(phrase)) && tasks.iter().any(is_named) && !text.contains("needed by")
    };
    // Behind a task, the shell names a program that the line does not.
    let lacks_tool = |text: &str| {
        !tasks.is_empty()
            && (text.contains("sh: ") && text.ends_with("not found")
                || text.starts_with("make: ") && text.ends_with(": No such file or directory"))
            // The interpreter that the program's first line asks for.
            || text.trim_start_matches("/usr/bin/").starts_with("env: ") && text.ends_with("o such file or directory")
    };
    let is_refusal = |text: &&str| {
        let text = text.to_lowercase();
        REFUSALS.iter().any(|phrase| text.contains(phrase))
    };
    let missing = output.iter().copied().find(|text| lacks_program(text) || lacks_task(text) || lacks_tool(text));
    missing.or_else(|| output.iter().copied().take(OPENING_LINES).find(is_refusal))
}
