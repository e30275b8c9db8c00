//! Maven, with Surefire.

use super::{Runner, Signal, Style, count_after, summary};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| {
        let skips_tests = call.has(&["-DskipTests", "-Dmaven.test.skip"]);
        match () {
            _ if call.has(&["deploy", "release:perform", "spring-boot:run", "exec:java"]) => None,
            _ if call.has(&["test", "verify", "package", "install", "integration-test"]) => {
                Some(if skips_tests { CheckKind::Build } else { CheckKind::Test })
            }
            _ if call.has(&["compile", "test-compile"]) => Some(CheckKind::Build),
            _ => call.args.iter().any(|goal| goal.ends_with(":check")).then_some(CheckKind::Lint),
        }
    },
    serves: &[CheckKind::Test, CheckKind::Build],
    style: Style::SummaryPerPart,
    failure_lines: &["[INFO] BUILD FAILURE"],
    ..Runner::named("maven", &["mvn", "mvnw", "mvnd"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    // Surefire 2 prints no level.
    let (level, message) = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).unwrap_or(("", line));
    match (level, message) {
        ("INFO", "BUILD SUCCESS") => Some(Signal::Finished),
        ("INFO", "BUILD FAILURE") => Some(Signal::GaveUp),
        ("INFO", "Tests are skipped." | "No tests to run.") => Some(Signal::NoTests),
        _ if message.starts_with("Tests run: ") => (!message.contains("Time elapsed")).then(|| {
            summary(count_after(message, "run:"), &[count_after(message, "Failures:"), count_after(message, "Errors:")])
        }),
        _ if message.ends_with("<<< FAILURE!") || message.ends_with("<<< ERROR!") => {
            message.split(' ').next().map(Signal::FailingTest)
        }
        ("ERROR", _) if message.starts_with("Failed to execute goal") || message.contains("[Help 1]") => {
            Some(Signal::GaveUp)
        }
        ("ERROR", _) if message.contains(".java:[") => Some(Signal::Error),
        _ => None,
    }
}
