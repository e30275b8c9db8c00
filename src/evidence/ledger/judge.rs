//! From a line, its exit code and its output to the outcome of each check in it.
//!
//! The exit code speaks first, where the line's flow makes it the check's own. Then the output:
//! any part of it can prove a failure, but a pass needs the end of it, unfiltered and unforged.

use super::check::Check;
use super::line::Line;
use super::witness;
use crate::evidence::outcome::{Basis, CheckKind, Hidden, Outcome};
use crate::evidence::runners::{self, Mark, Reading, Runner, Signal, Style};
use crate::evidence::shell::{Fates, Known, Script, Step, View};
use crate::session::{Command, Exit};

const PASSED: Fates = Fates { passed: true, failed: false, skipped: false };
const FAILED: Fates = Fates { passed: false, failed: true, skipped: false };
const SKIPPED: Fates = Fates { passed: false, failed: false, skipped: true };

#[derive(Debug, Clone)]
pub struct Verdict {
    pub outcome: Outcome,
    pub basis: Basis,
    pub failures: Vec<String>,
    /// The runners whose summaries of success the output holds.
    pub passed_runners: Vec<&'static str>,
    pub names_failing_tests: bool,
}

#[derive(Debug)]
pub struct Judgement {
    /// One for each of the line's checks.
    pub verdicts: Vec<Verdict>,
    /// Failed if any check failed, even when it is not known which.
    pub outcome: Outcome,
    /// The runners' commands that a task showed as it ran them.
    pub echoed: Vec<Check>,
}

/// Whether the whole line succeeded, if its ending says so.
pub fn line_succeeded(exit: Exit) -> Option<bool> {
    match exit {
        Exit::Code(code) => (!witness::means_killed(code)).then_some(code == 0),
        Exit::Failure => Some(false),
        Exit::Killed | Exit::NeverRan | Exit::Running | Exit::Unrecorded => None,
    }
}

/// The verdict on a step that is no check: only the exit code can speak for it.
pub fn plain_step(script: &Script, step: usize, exit: Exit) -> Verdict {
    let (outcome, basis) = match script.flow.fates(step, &witness::assumptions(script), line_succeeded(exit)) {
        _ if exit == Exit::NeverRan => (Outcome::Unknown, Basis::NeverRan),
        PASSED => (Outcome::Passed, Basis::ExitCode { code: Some(0), summary: None }),
        FAILED => (Outcome::Failed, Basis::ExitCode { code: own_code(&script.steps[step], exit), summary: None }),
        SKIPPED => (Outcome::Unknown, Basis::NeverRan),
        _ => (Outcome::Unknown, Basis::NoSummary(hidden_by(&script.steps[step], exit))),
    };
    Verdict { outcome, basis, failures: Vec::new(), passed_runners: Vec::new(), names_failing_tests: false }
}

/// The outcome of a line without checks. It has passed if everything that it is about has.
pub fn plain_line(command: &Command) -> Outcome {
    match line_succeeded(command.exit) {
        None => Outcome::Unknown,
        Some(false) => Outcome::Failed,
        Some(true) if !command.line.contains(['|', ';', '&', '!', '\n']) => Outcome::Passed,
        Some(true) => {
            let script = Script::parse(&command.line);
            let known = witness::assumptions(&script);
            let mut subjects = (0..script.steps.len()).filter(|&step| script.steps[step].is_subject());
            if subjects
                .all(|step| !script.flow.fates(step, &known, Some(true)).failed && !script.steps[step].runs_elsewhere())
            {
                Outcome::Passed
            } else {
                Outcome::Unknown
            }
        }
    }
}

pub fn checks(line: &Line, command: &Command) -> Judgement {
    let recorded = command.output.load();
    let output = runners::plain_text(&recorded);
    let printed: Vec<&str> = output.split(['\n', '\r']).map(str::trim).filter(|text| !text.is_empty()).collect();
    let supplied = witness::supplied_text(line);
    let lines: Vec<&str> =
        printed.iter().copied().filter(|text| !supplied.iter().any(|own| own.contains(text))).collect();

    let mut known = witness::assumptions(&line.script);
    witness::note_missing_paths(line, &printed, &mut known);
    let by_exit = fates(line, &known, command.exit);
    let readings = line.checks.iter().map(|(step, check)| read(line, *step, check, &lines)).collect();
    let trial = Trial { line, command, output: &output, lines: &lines, readings, by_exit };

    let blamed = trial.blame();
    let mut informed = known.clone();
    witness::note_echoes(line, &printed, &mut informed);
    for (index, (step, _)) in line.checks.iter().enumerate() {
        if blamed[index] && trial.by_exit[index].failed {
            informed[*step] = Known { succeeds: Some(false), ran: true, ..informed[*step] };
        }
    }
    let informed = fates(line, &informed, command.exit);
    let verdicts: Vec<_> =
        (0..line.checks.len()).map(|index| trial.verdict(index, blamed[index], informed[index])).collect();

    let all_passed = verdicts.iter().all(|verdict| verdict.outcome == Outcome::Passed);
    let is_open = |verdict: &Verdict| matches!(verdict.basis, Basis::NoSummary(_) | Basis::Inconclusive { .. });
    let some_failed = verdicts.iter().any(|verdict| verdict.outcome == Outcome::Failed)
        || verdicts
            .iter()
            .zip(&trial.readings)
            .any(|(verdict, reading)| is_open(verdict) && reading.failure().is_some())
        || verdicts.iter().any(is_open) && !could_all_pass(line, known, command.exit);
    let outcome = if all_passed {
        Outcome::Passed
    } else if some_failed {
        Outcome::Failed
    } else {
        Outcome::Unknown
    };
    let has_task = line.checks.iter().any(|(_, check)| !check.tasks.is_empty());
    let echoed = if has_task { lines.iter().filter_map(|text| Check::echoed(text)).collect() } else { Vec::new() };
    Judgement { verdicts, outcome, echoed }
}

fn fates(line: &Line, known: &[Known], exit: Exit) -> Vec<Fates> {
    line.checks.iter().map(|(step, _)| line.script.flow.fates(*step, known, line_succeeded(exit))).collect()
}

fn could_all_pass(line: &Line, mut known: Vec<Known>, exit: Exit) -> bool {
    line.checks.iter().for_each(|(step, _)| known[*step].succeeds = Some(true));
    fates(line, &known, exit).iter().any(|fates| *fates != Fates::default())
}

fn read<'a>(line: &Line, step: usize, check: &Check, lines: &[&'a str]) -> Reading<'a> {
    if line.step(step).view == View::Discarded {
        return Reading::default();
    }
    let is_fallback = |runner: &Runner| std::ptr::eq(runner, &runners::FALLBACK);
    let serves = |runner: &&&Runner| {
        !is_fallback(runner) && (check.kind == CheckKind::Other || runner.serves.contains(&check.kind))
    };
    let mut reading = match check.runner {
        Some(runner) => Reading::of(lines, &[runner], false),
        None => Reading::of(lines, &runners::ALL.iter().filter(serves).copied().collect::<Vec<_>>(), true),
    };
    if check.runner.is_none() && line.checks.len() > 1 {
        // A task runner's last words name the task, which tells several apart.
        let names = |check: &Check, text: &str| check.tasks.iter().any(|task| text.contains(task.as_str()));
        let is_another_task = |text| !names(check, text) && line.checks.iter().any(|(_, other)| names(other, text));
        reading.marks.retain(|mark| !mark.runner.is_empty() || !is_another_task(mark.line));
    }
    let is_silent =
        |reading: &Reading| reading.marks.iter().all(|mark| mark.signal == Signal::Detail || mark.runner.is_empty());
    if is_silent(&reading) && matches!(check.kind, CheckKind::Test | CheckKind::Other) {
        reading.marks.extend(Reading::of(lines, &[&runners::FALLBACK], false).marks);
    }
    if is_silent(&reading) && check.runner.is_none() && line.checks.len() == 1 {
        // A test task that fails may have stopped in a compiler or a linter.
        let others = Reading::of(lines, runners::ALL, false).marks.into_iter();
        reading.marks.extend(others.filter(|mark| mark.proves_failure() && mark.runner != runners::FALLBACK.name));
    }
    reading
}

fn own_code(step: &Step, exit: Exit) -> Option<i32> {
    if let (Exit::Code(code @ 1..), None) = (exit, step.hidden_by) { Some(code) } else { None }
}

fn hidden_by(step: &Step, exit: Exit) -> Hidden {
    match (exit, step.hidden_by) {
        (Exit::Running | Exit::Unrecorded, hidden_by) => {
            hidden_by.filter(|&why| why == Hidden::Background).unwrap_or(Hidden::Unrecorded)
        }
        _ if line_succeeded(exit).is_none() => Hidden::Killed,
        (_, Some(why)) => why,
        (Exit::Code(0), None) => Hidden::ControlFlow,
        (_, None) => Hidden::Chain,
    }
}

struct Trial<'a> {
    line: &'a Line,
    command: &'a Command,
    output: &'a str,
    /// The output, without blank lines and what the line itself supplied.
    lines: &'a [&'a str],
    /// These two have an entry for each check.
    readings: Vec<Reading<'a>>,
    by_exit: Vec<Fates>,
}

impl Trial<'_> {
    /// The other checks that may have run and would read this line of output as their own.
    fn rivals(&self, index: usize, line_index: usize) -> impl Iterator<Item = usize> {
        let reads = move |other: &usize| self.readings[*other].marks.iter().any(|mark| mark.index == line_index);
        (0..self.readings.len()).filter(move |&other| other != index && self.by_exit[other] != SKIPPED).filter(reads)
    }

    /// For each check, whether a failure in the output is its own.
    fn blame(&self) -> Vec<bool> {
        let suspects = |index, line_index| self.rivals(index, line_index).filter(|&other| self.by_exit[other].failed);
        let has_own =
            |index: usize| self.readings[index].failing().any(|mark| suspects(index, mark.index).next().is_none());
        let mut blamed: Vec<bool> = (0..self.readings.len()).map(has_own).collect();
        if blamed.contains(&true) {
            return blamed;
        }
        // Checks print in order, so those that passed have their summaries before the failure.
        let mut summaries = 0;
        for (index, reading) in self.readings.iter().enumerate().filter(|(index, _)| self.by_exit[*index].failed) {
            let Some(failure) = reading.failing().next() else { continue };
            let (step, check) = &self.line.checks[index];
            let style = check.runner.map_or(Style::SummaryPerPart, |runner| runner.style);
            let before = reading.passing().filter(|mark| mark.index < failure.index).count();
            let is_last = suspects(index, failure.index).all(|other| other < index);
            let has_twin = suspects(index, failure.index).any(|other| self.line.checks[other].1.kind == check.kind);
            let stops_the_rest = self.line.step(*step).hidden_by.is_none();
            let would_have_spoken = match style {
                Style::OnlyProblems => stops_the_rest && !has_twin,
                _ => check.runner.is_some() && self.line.step(*step).view != View::Filtered,
            };
            if is_last || before <= summaries && would_have_spoken {
                blamed[index] = true;
            } else if before > summaries && style == Style::OneSummary {
                summaries += 1;
                continue;
            }
            break;
        }
        blamed
    }

    fn verdict(&self, index: usize, blamed: bool, informed: Fates) -> Verdict {
        let reading = &self.readings[index];
        let (outcome, basis) = self.decide(index, blamed, informed);
        let failures = if outcome == Outcome::Failed { reading.failures() } else { Vec::new() };
        let mut passed_runners: Vec<_> = reading.passing().map(|mark| mark.runner).collect();
        passed_runners.dedup();
        let names_failing_tests =
            blamed && reading.marks.iter().any(|mark| matches!(mark.signal, Signal::FailingTest(_)));
        Verdict { outcome, basis, failures, passed_runners, names_failing_tests }
    }

    fn decide(&self, index: usize, blamed: bool, informed: Fates) -> (Outcome, Basis) {
        let ((step, check), reading, exit) = (&self.line.checks[index], &self.readings[index], self.command.exit);
        let (by_exit, hidden_by) = (self.by_exit[index], hidden_by(self.line.step(*step), exit));
        let failure = reading.failure().filter(|_| blamed).map(Mark::quotation);
        if exit == Exit::NeverRan || by_exit == SKIPPED || informed == SKIPPED {
            return (Outcome::Unknown, Basis::NeverRan);
        }
        if by_exit == PASSED {
            return match failure.filter(|_| check.kind == CheckKind::Test && self.outweighs_success(index)) {
                Some(line) => (Outcome::Failed, Basis::Summary { line, hidden_by: Hidden::Wrapper }),
                None => self.exited_well(index),
            };
        }
        if reading.marks.iter().all(|mark| mark.runner.is_empty() || mark.signal == Signal::Detail)
            && let Some(line) = witness::missing(self.line.step(*step), &check.tasks, self.lines)
        {
            return (Outcome::Unknown, Basis::Missing { line: line.into() });
        }
        match (failure, self.emptiness(index)) {
            (summary @ Some(_), _) | (summary, None) if by_exit == FAILED => {
                (Outcome::Failed, Basis::ExitCode { code: own_code(self.line.step(*step), exit), summary })
            }
            (Some(line), _) => (Outcome::Failed, Basis::Summary { line, hidden_by }),
            (None, Some(line)) => (Outcome::Unknown, Basis::NoTests { line }),
            _ if informed == PASSED => self.exited_well(index),
            _ if informed == FAILED => (Outcome::Failed, Basis::ExitCode { code: None, summary: None }),
            _ => self.by_summary(index, hidden_by),
        }
    }

    /// Tests print all kinds of things, so against an exit code of 0 only a closing summary counts.
    fn outweighs_success(&self, index: usize) -> bool {
        let reading = &self.readings[index];
        let Some(failure) = reading.last(Signal::Failed).filter(|mark| self.rivals(index, mark.index).next().is_none())
        else {
            return false;
        };
        self.line.checks[index].1.runner.is_none()
            || reading.last(Signal::Passed).is_none_or(|pass| pass.index < failure.index)
    }

    fn exited_well(&self, index: usize) -> (Outcome, Basis) {
        let reading = &self.readings[index];
        // One summary among several would misstate the run.
        let only_summary = reading.pass().filter(|_| reading.passing().count() == 1 && self.readings.len() == 1);
        match self.emptiness(index) {
            Some(line) => (Outcome::Unknown, Basis::NoTests { line }),
            None => (Outcome::Passed, Basis::ExitCode { code: Some(0), summary: only_summary.map(Mark::quotation) }),
        }
    }

    fn view(&self, index: usize) -> View {
        // A client that keeps only the start of a long output says so first.
        let is_preview = self.lines.iter().take(2).any(|text| text.contains("too large"));
        if is_preview { View::Head(0) } else { self.line.step(self.line.checks[index].0).view.given(self.output) }
    }

    /// The line that says that no test ran, if the output is whole enough to tell.
    fn emptiness(&self, index: usize) -> Option<String> {
        let check = &self.line.checks[index].1;
        let in_parts = check.runner.is_none_or(|runner| runner.style == Style::SummaryPerPart);
        let can_tell = check.kind == CheckKind::Test && (!in_parts || self.view(index) == View::Whole);
        self.readings[index].emptiness().filter(|_| can_tell).map(Mark::quotation)
    }

    fn by_summary(&self, index: usize, hidden_by: Hidden) -> (Outcome, Basis) {
        let ((step, check), reading) = (&self.line.checks[index], &self.readings[index]);
        let (view, style) = (self.view(index), check.runner.map(|runner| runner.style));
        // The last part of a whole suite often has no tests: cargo's doc-tests, a Go package without any.
        let last_part = || reading.last(Signal::NoTests).filter(|_| check.is_whole() && matches!(view, View::Tail(_)));
        let Some(pass) = reading.pass().or_else(last_part) else {
            let is_silent = self.lines.is_empty() && self.command.exit == Exit::Code(0) && view != View::Discarded;
            return match reading.failure().or(reading.last(Signal::NoTests)) {
                Some(mark) => (Outcome::Unknown, Basis::Inconclusive { line: mark.quotation(), hidden_by }),
                None if is_silent && check.kind != CheckKind::Test => (Outcome::Unknown, Basis::Silent(hidden_by)),
                None => (Outcome::Unknown, Basis::NoSummary(hidden_by)),
            };
        };
        let may_go_on = match hidden_by {
            Hidden::Killed | Hidden::Background => true,
            Hidden::Unrecorded => !self.command.by_person && style.is_none_or(|style| style == Style::SummaryPerPart),
            _ => false,
        };
        // A task may run a tool that no runner here knows, after one that passed.
        let is_trouble = |text: &&str| {
            ["error", "fail", "fatal"]
                .iter()
                .any(|word| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)))
        };
        let ends_badly = check.runner.is_none() && self.lines[pass.index + 1..].iter().any(is_trouble);
        let last_summary = reading.last(Signal::NoTests).map_or(pass.index, |empty| empty.index.max(pass.index));
        let was_cut_short = self.lines[last_summary + 1..].iter().any(|text| runners::starts_tests(text));
        let is_sound = matches!(view, View::Whole | View::Tail(_))
            && !(may_go_on
                || was_cut_short
                || ends_badly
                || witness::may_be_replayed(self.line, self.line.step(*step)))
            && reading.failure().is_none()
            && reading.passing().count().max(1) > self.rivals(index, pass.index).count();
        let line = reading.failure().unwrap_or(pass).quotation();
        match is_sound {
            true => (Outcome::Passed, Basis::Summary { line, hidden_by }),
            false => (Outcome::Unknown, Basis::Inconclusive { line, hidden_by }),
        }
    }
}
