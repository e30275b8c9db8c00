//! From a line, its exit code and its output to the outcome of each check in it.
//!
//! The exit code speaks first, where the line's flow makes it the check's own. Then the output:
//! any part of it can prove a failure, but a pass needs a view in which a failure would have shown.

use std::collections::HashSet;

use super::check::Check;
use super::line::Line;
use super::part::Part;
use super::portion::Portions;
use super::proof::{self, Sight};
use super::{start, witness};
use crate::evidence::outcome::{Basis, CheckKind, Hidden, Outcome};
use crate::evidence::runners::{self, Mark, Reading, Signal, Style};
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
            let script = Script::of(command);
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
    let printed: Vec<&str> = output.lines().flat_map(|text| text.split('\r')).map(str::trim).collect();
    let (steps, supplied) = (&line.script.steps, witness::supplied_text(line));
    let portions = Portions::of(steps, &printed);
    let is_foreign = |at: usize, text: &str| {
        portions.is_echo(at) || proof::is_client_remark(text) || supplied.iter().any(|own| own.contains(text))
    };
    let lines: Vec<&str> =
        printed.iter().enumerate().map(|(at, &text)| if is_foreign(at, text) { "" } else { text }).collect();

    let mut known = witness::assumptions(&line.script);
    witness::note_missing_paths(line, &printed, &mut known);
    let by_exit = fates(line, &known, command.exit);
    let line_failed = line_succeeded(command.exit) == Some(false);
    let part = |(step, check): &(usize, Check)| {
        Part::of(line, *step, check, portions.of_step(steps, *step, line_failed), &lines)
    };
    let (readings, parts) = line.checks.iter().map(part).unzip();
    let trial = Trial { line, command, printed: &printed, lines: &lines, readings, parts, by_exit };

    let blamed = trial.blame();
    let mut informed = known.clone();
    witness::note_echoes(line, &printed, &mut informed);
    for (index, (step, _)) in line.checks.iter().enumerate() {
        if blamed[index] && trial.by_exit[index].failed {
            informed[*step] = Known { succeeds: Some(false), ran: true, ..informed[*step] };
        }
        informed[*step].ran |= trial.has_own_pass(index);
    }
    // In `build && test`, the first one's pass shows that the second ran.
    let mut verdicts = Vec::new();
    for (index, (step, _)) in line.checks.iter().enumerate() {
        let fates = line.script.flow.fates(*step, &informed, line_succeeded(command.exit));
        let verdict = trial.verdict(index, blamed[index], fates);
        if verdict.outcome == Outcome::Passed && fates.passed {
            informed[*step].succeeds = Some(true);
        }
        verdicts.push(verdict);
    }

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
    let echoed = if has_task {
        lines.iter().filter(|text| !text.is_empty()).filter_map(|text| Check::echoed(text)).collect()
    } else {
        Vec::new()
    };
    Judgement { verdicts, outcome, echoed }
}

fn fates(line: &Line, known: &[Known], exit: Exit) -> Vec<Fates> {
    line.checks.iter().map(|(step, _)| line.script.flow.fates(*step, known, line_succeeded(exit))).collect()
}

fn could_all_pass(line: &Line, mut known: Vec<Known>, exit: Exit) -> bool {
    line.checks.iter().for_each(|(step, _)| known[*step].succeeds = Some(true));
    fates(line, &known, exit).iter().any(|fates| *fates != Fates::default())
}

fn own_code(step: &Step, exit: Exit) -> Option<i32> {
    if let (Exit::Code(code @ 1..), None) = (exit, step.hidden_by) { Some(code) } else { None }
}

fn hidden_by(step: &Step, exit: Exit) -> Hidden {
    match (exit, step.hidden_by) {
        (Exit::Running, _) => Hidden::Background,
        (Exit::Unrecorded, hidden_by) => {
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
    printed: &'a [&'a str],
    /// The same, blank where the client or the line itself supplied the text.
    lines: &'a [&'a str],
    /// These three have an entry for each check.
    readings: Vec<Reading<'a>>,
    parts: Vec<Part<'a>>,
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
                _ => {
                    check.runner.is_some()
                        && self.line.step(*step).view != View::Filtered
                        && self.line.step(*step).sieves.is_empty()
                }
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
        let mut passed_runners: Vec<_> = reading.passing().filter_map(|mark| Some(mark.runner?.name)).collect();
        passed_runners.dedup();
        let names_failing_tests =
            blamed && reading.marks.iter().any(|mark| matches!(mark.signal, Signal::FailingTest(_)));
        Verdict { outcome, basis, failures, passed_runners, names_failing_tests }
    }

    fn decide(&self, index: usize, blamed: bool, informed: Fates) -> (Outcome, Basis) {
        let ((step, check), reading, exit) = (&self.line.checks[index], &self.readings[index], self.command.exit);
        let (by_exit, hidden_by) = (self.by_exit[index], hidden_by(self.line.step(*step), exit));
        let failure = reading.failure().filter(|_| blamed).map(Mark::quotation);
        if let Some(run) = self.line.hook_run {
            let outcome = if run.passed { Outcome::Passed } else { Outcome::Failed };
            return match if run.passed { reading.pass() } else { reading.failure() } {
                Some(mark) => (outcome, Basis::Summary { line: mark.quotation(), hidden_by: Hidden::Hook }),
                None => (outcome, Basis::ExitCode { code: run.passed.then_some(0), summary: None }),
            };
        }
        if exit == Exit::NeverRan || by_exit == SKIPPED || informed == SKIPPED {
            return (Outcome::Unknown, Basis::NeverRan);
        }
        if by_exit == PASSED {
            return match failure.filter(|_| check.kind == CheckKind::Test && self.outweighs_success(index)) {
                Some(line) => (Outcome::Failed, Basis::Summary { line, hidden_by: Hidden::Wrapper }),
                None => self.exited_well(index),
            };
        }
        let own = self.parts[index].lines.iter().copied().filter(|text| !text.is_empty());
        let own: Vec<_> = own.chain(self.strays(index)).collect();
        if informed != PASSED
            && let Some(line) = start::refusal(self.line.step(*step), &check.tasks, reading, &own)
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
            _ => self.by_output(index, hidden_by, informed),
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

    fn sight(&self, index: usize) -> Sight<'_> {
        let ((step, check), part) = (&self.line.checks[index], &self.parts[index]);
        let length = self.printed[part.portion.lines.clone()].iter().filter(|text| !proof::is_client_remark(text));
        Sight {
            step: self.line.step(*step),
            check,
            reading: &self.readings[index],
            lines: &part.lines,
            length: if part.lines.iter().all(|text| text.is_empty()) { 0 } else { length.count() },
            client_view: proof::client_view(self.lines),
        }
    }

    /// Whether the output holds a summary of success that only this check can have printed.
    fn has_own_pass(&self, index: usize) -> bool {
        let is_own = |pass: &Mark| self.rivals(index, pass.index).next().is_none();
        self.by_exit[index] != SKIPPED
            && self.readings[index].pass().is_some_and(is_own)
            && !self.may_be_replayed(index)
    }

    fn may_be_replayed(&self, index: usize) -> bool {
        let step = self.line.step(self.line.checks[index].0);
        witness::may_be_replayed(self.line, step, self.parts[index].portion.steps.clone())
    }

    fn strays(&self, index: usize) -> impl Iterator<Item = &str> {
        let strays = self.parts[index].portion.strays.iter().flat_map(|lines| &self.lines[lines.clone()]);
        strays.copied().filter(|text| !text.is_empty())
    }

    /// The line that says that no test ran, if the output is whole enough to tell.
    fn emptiness(&self, index: usize) -> Option<String> {
        let check = &self.line.checks[index].1;
        let in_parts = check.runner.is_none_or(|runner| runner.style != Style::OneSummary);
        let can_tell = check.kind == CheckKind::Test
            && (!in_parts || self.sight(index).view() == View::Whole && self.sight(index).step.sieves.is_empty());
        self.readings[index].emptiness().filter(|_| can_tell).map(Mark::quotation)
    }

    fn by_output(&self, index: usize, hidden_by: Hidden, informed: Fates) -> (Outcome, Basis) {
        let (sight, reading) = (self.sight(index), &self.readings[index]);
        let style = sight.check.runner.map(|runner| runner.style);
        // The last part of a whole suite often has no tests: cargo's doc-tests, a Go package without any.
        let is_cut = matches!(sight.view(), View::Tail(_));
        let last_part = || reading.last(Signal::NoTests).filter(|_| sight.check.is_whole() && is_cut);
        let has_ended = !matches!(hidden_by, Hidden::Killed | Hidden::Background);
        let Some(pass) = reading.pass().or_else(last_part) else {
            // In a chain that failed, some link did so in silence.
            let surely_ran = informed.passed
                && !informed.skipped
                && line_succeeded(self.command.exit).is_some()
                && hidden_by != Hidden::Chain;
            return match reading.failure() {
                None if has_ended && surely_ran && self.was_silent(index) => {
                    (Outcome::Passed, Basis::Silent(hidden_by))
                }
                failure => match failure.or(reading.last(Signal::NoTests)) {
                    Some(mark) => (Outcome::Unknown, Basis::Inconclusive { line: mark.quotation(), hidden_by }),
                    None => (Outcome::Unknown, Basis::NoSummary(hidden_by)),
                },
            };
        };
        let may_go_on = hidden_by == Hidden::Unrecorded
            && !self.command.by_person
            && !matches!(style, Some(Style::OneSummary | Style::OnlyProblems));
        let is_sound = has_ended
            && !may_go_on
            && !self.may_be_replayed(index)
            && reading.failure().is_none()
            && reading.passing().count().max(1) > self.rivals(index, pass.index).count()
            && sight.summary_holds(pass);
        let line = reading.failure().unwrap_or(pass).quotation();
        match is_sound {
            true => (Outcome::Passed, Basis::Summary { line, hidden_by }),
            false => (Outcome::Unknown, Basis::Inconclusive { line, hidden_by }),
        }
    }

    fn was_silent(&self, index: usize) -> bool {
        let own = self.line.checks[index].0;
        let prints = |number: usize| match self.line.checks.iter().position(|(step, _)| *step == number) {
            Some(other) => self.readings[other].pass().is_some(),
            None => {
                let step = self.line.step(number);
                step.is_subject() && step.view != View::Discarded && self.line.step(own).shown_by != Some(number)
            }
        };
        let is_shared = self.parts[index].portion.steps.clone().any(prints);
        let marks = self.readings.iter().flat_map(|reading| &reading.marks);
        let harmless = marks.filter(|mark| matches!(mark.signal, Signal::Passed | Signal::Finished | Signal::NoTests));
        let explained: HashSet<&str> = harmless.map(|mark| self.lines[mark.index]).collect();
        let strays: Vec<_> = self.strays(index).collect();
        self.sight(index).silence_holds(is_shared, &strays, |text| explained.contains(text))
    }
}
