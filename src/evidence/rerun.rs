//! What a command proves that `verify` ran itself, where the exit code is known to be its own.

use super::runners::{self, Reading, Signal};
use super::shell::{self, Fates, Known};
use super::{Basis, CheckKind, Hidden, Ledger, Outcome, Script, Step};
use crate::session::{Command, Event, Exit, Session};
use crate::settings::Settings;

/// What these print is the text of a file, not a verdict of their own.
const VIEWERS: [&str; 7] = ["cat", "diff", "git", "grep", "head", "rg", "tail"];

/// Its text is unredacted.
#[derive(Debug)]
pub struct Rerun {
    pub outcome: Outcome,
    pub basis: Basis,
    pub failures: Vec<String>,
}

impl Rerun {
    pub const FAILURES_VARIABLE: &str = "HANDOFF_MASKED_FAILURES";

    /// For `bash`. `a; b` and a loop fail at their first failure, unless the line acts on an exit code itself.
    pub fn options(line: &str) -> &'static [&'static str] {
        let steps = Script::parse(line).steps;
        let is_shown = |&at: &usize| {
            prints(&steps[at])
                && steps[at].redirects.is_empty()
                && steps.get(at + 1).is_none_or(|next| !next.piped_into)
        };
        let shown = (0..steps.len()).filter(is_shown).flat_map(|at| &steps[at].words);
        let acts_on_code = line.matches("$?").count() > shown.map(|word| word.written.matches("$?").count()).sum();
        if acts_on_code { &["-o", "pipefail"] } else { &["-e", "-o", "pipefail"] }
    }

    /// `line` with a note of each failure that an `||` takes over: its code is added to the file that
    /// [`Self::FAILURES_VARIABLE`] names. What runs, and how it ends, is the same.
    pub fn watched(line: &str) -> String {
        let note = format!(r#"|| (code=$?; echo $code >>"${}"; exit $code) ||"#, Self::FAILURES_VARIABLE);
        shell::replace_fallbacks(line, &note)
    }

    /// `masked` is the first code that [`Self::watched`] noted.
    pub fn judge(line: &str, code: i32, masked: Option<i32>, output: &str, settings: &Settings) -> Self {
        let event = Event::unrecorded(Command::ended(line, Exit::Code(code), output));
        let session = Session { events: vec![event], ..Session::default() };
        let checks = Ledger::of(&session, settings).latest_checks();
        let failed = checks.iter().find(|run| run.outcome == Outcome::Failed);
        let failures = failed.map(|run| run.failures.clone()).unwrap_or_default();
        let summary = failed.and_then(|run| run.basis.quoted_line()).map(String::from);
        let knows_its_tests = checks.iter().any(|run| run.kind == CheckKind::Test);
        let summary = summary.or_else(|| closing_failure(line, output).filter(|_| !knows_its_tests));
        let ran_no_tests = checks.iter().find(|run| matches!(run.basis, Basis::NoTests { .. } | Basis::Missing { .. }));
        let is_proved = !checks.is_empty() && checks.iter().all(|run| run.outcome == Outcome::Passed);
        let (outcome, basis) = match (code, summary, ran_no_tests) {
            (0, Some(line), _) => (Outcome::Failed, Basis::Summary { line, hidden_by: Hidden::Wrapper }),
            (0, None, Some(run)) => (Outcome::Unknown, run.basis.clone()),
            (0, None, None) if ends_in_the_background(line) => (Outcome::Unknown, Basis::NoSummary(Hidden::Background)),
            (0, None, None) if !is_proved && only_prints_its_verdict(line) => {
                (Outcome::Unknown, Basis::NoSummary(Hidden::LaterCommand))
            }
            (0, None, None) if let Some(code) = masked => (Outcome::Failed, Basis::Masked { code }),
            (0, None, None) if !is_proved && let Some(why) = unwatched_failure(line) => {
                (Outcome::Unknown, Basis::NoSummary(why))
            }
            (0, None, None) => (Outcome::Passed, Basis::ExitCode { code: Some(0), summary: None }),
            (_, summary, _) => (Outcome::Failed, Basis::ExitCode { code: Some(code), summary }),
        };
        Self { outcome, basis, failures }
    }
}

fn prints(step: &Step) -> bool {
    matches!(step.program(), "echo" | "printf")
}

/// `a &` exits with 0 whatever `a` does, and so does a `wait` that names no job.
fn ends_in_the_background(line: &str) -> bool {
    let steps = Script::parse(line).steps;
    let last = steps.iter().rfind(|step| step.is_subject() && step.texts() != ["wait"]);
    last.is_some_and(|step| step.hidden_by == Some(Hidden::Background))
}

/// `test -f a && echo PASS || echo FAIL` exits with 0 either way.
fn only_prints_its_verdict(line: &str) -> bool {
    let script = Script::parse(&format!("set {}\n{line}", Rerun::options(line).join(" ")));
    let known = |step: &Step| Known { succeeds: step.is_scaffolding().then_some(true), ..Known::default() };
    let known: Vec<_> = script.steps.iter().map(known).collect();
    // After `a || echo FAIL` alone, a failure has been noted.
    let mut after_subject = script.steps.iter().skip_while(|step| !step.is_subject());
    let is_watched = line.contains("||") && !line.contains("&&") && !line.contains("if ") && !line.contains("! ");
    !is_watched && after_subject.any(prints) && script.flow.fates(0, &known, Some(false)) == Fates::default()
}

/// What may have hidden a failure where our options and notes do not reach, as inside `bash -c '…'` or `$(…)`.
fn unwatched_failure(line: &str) -> Option<Hidden> {
    let script = Script::parse(&format!("set -o pipefail\n{}", shell::replace_fallbacks(line, "&&")));
    let known = vec![Known::default(); script.steps.len()];
    let mut subjects = script.steps.iter().enumerate().filter(|(_, step)| step.is_subject());
    subjects.find_map(|(number, step)| {
        let why = step.hidden_by.filter(|why| matches!(why, Hidden::Fallback | Hidden::Pipe))?;
        script.flow.fates(number, &known, Some(true)).failed.then_some(why)
    })
}

/// A known runner's summary of failure, from a script that could run any of them.
fn closing_failure(line: &str, output: &str) -> Option<String> {
    let script = Script::parse(line);
    let mut subjects = script.steps.iter().filter(|step| step.is_subject()).peekable();
    if subjects.peek().is_some() && subjects.all(|step| VIEWERS.contains(&step.program())) {
        return None;
    }
    let output = runners::plain_text(output);
    let lines: Vec<_> = output.split(['\n', '\r']).map(str::trim).collect();
    let reading = Reading::of(&lines, runners::ALL, false);
    let failure = reading.last(Signal::Failed)?;
    reading.last(Signal::Passed).is_none_or(|pass| pass.index < failure.index).then(|| failure.quotation())
}
