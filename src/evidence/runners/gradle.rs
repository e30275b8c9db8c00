//! Gradle.

use super::{Runner, Signal, after_position, count_before};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| {
        let tasks = call.operands(&["--tests", "-x", "--exclude-task", "-p", "--project-dir", "-g"]);
        let kinds: Option<Vec<_>> = tasks.iter().filter(|task| **task != "clean").map(|task| kind_of(task)).collect();
        let kinds = kinds.filter(|_| !call.has(&["-m"]))?;
        kinds.iter().find(|&&kind| kind == CheckKind::Test).or(kinds.first()).copied()
    },
    serves: &[CheckKind::Test, CheckKind::Build, CheckKind::Lint],
    ..Runner::named("gradle", &["gradle", "gradlew"], read)
};

fn kind_of(task: &str) -> Option<CheckKind> {
    let name = task.rsplit(':').next()?;
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        "build" | "check" => Some(CheckKind::Other),
        _ if starts(&["compile", "assemble", "classes", "testClasses", "jar"]) => Some(CheckKind::Build),
        _ if starts(&["test"]) || name.ends_with("Test") || name.ends_with("Tests") => Some(CheckKind::Test),
        _ if starts(&["lint", "detekt", "checkstyle"]) || name.ends_with("Check") => Some(CheckKind::Lint),
        _ => None,
    }
}

fn read(line: &str) -> Option<Signal<'_>> {
    match line {
        _ if line.starts_with("BUILD SUCCESSFUL") => Some(Signal::Finished),
        _ if line.starts_with("BUILD FAILED") || line.starts_with("FAILURE: Build ") => Some(Signal::GaveUp),
        "> Task :test NO-SOURCE" => Some(Signal::NoTests),
        _ if line.starts_with("> Task ") => line.ends_with(" FAILED").then_some(Signal::GaveUp),
        _ if line.ends_with(" FAILED") && line.contains(" > ") => line.strip_suffix(" FAILED").map(Signal::FailingTest),
        _ if line.ends_with(" failed") => count_before(line, "tests completed").map(|_| Signal::Failed),
        _ if line.starts_with("e: file:") => Some(Signal::Error),
        _ => (after_position(line)?.starts_with("error: ") && line.contains(".java:")).then_some(Signal::Error),
    }
}
