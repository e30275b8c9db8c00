//! The checks that a successor should know about: every failing one, the latest doubtful ones, and those that really pass.

use std::collections::HashSet;

use super::material::Material;
use crate::document::{Body, Check, CheckAge, Heading, Item, ItemKind, Outcome};
use crate::evidence::{self, Basis, CheckKind, CheckRun, grade};
use crate::redact;
use crate::session::{EventKind, EventNumber};
use crate::sorting;
use crate::text::prose;

const MOST_PASSING: usize = 3;
/// A failure from before this many requests or of a subagent, with edits and a passing check after it, is most likely history.
const RECENT_REQUESTS: usize = 3;
/// A longer line that passed is a script that the agent made up, not the project's check.
const LONGEST_COMMAND: usize = 300;
/// Only this many of the failures are explained. The others keep their command, folder and pointer.
const MOST_EXPLAINED: usize = 12;
const MOST_COMPARED: usize = 40;
const MOST_READ: usize = 3;

/// Newest first.
pub struct Checks {
    pub runs: Vec<ToldCheck>,
}

pub struct ToldCheck {
    pub check: Check,
    pub event: EventNumber,
    pub kind: CheckKind,
    pub recorded: CheckRun,
}

impl ToldCheck {
    pub fn is_verified(&self) -> bool {
        (self.check.outcome, self.check.age) == (Outcome::Passed, CheckAge::Fresh)
    }
}

impl Checks {
    /// With `is_present`, a pass is also held against the files as they are now.
    pub fn of(material: &Material, is_present: bool) -> Self {
        let recent = material.timeline.recent_since(RECENT_REQUESTS);
        let (mut later_kinds, mut later_passes, mut passing) = (HashSet::new(), HashSet::new(), 0);
        let mut runs = Vec::new();
        let latest = material.latest_checks().iter().cloned().rev();
        for run in latest.filter(|run| run.settled_by.is_none() && run.basis != Basis::NeverRan) {
            let is_last_of_kind = later_kinds.insert(run.kind);
            let mended_by = (run.outcome != Outcome::Passed).then(|| pass_after(material, &run)).flatten();
            let is_earlier = run.event < recent || material.session.event(run.event).is_some_and(|it| it.in_subagent);
            let rerun = rerun_after_change(&run);
            let is_committed = rerun.is_some() && material.activity.last_commit() > rerun;
            let is_passed_by = mended_by.is_some()
                || failures_pass_later(material, &run).is_some()
                || is_committed
                || is_earlier && run.stale_since.is_some() && !later_passes.is_empty();
            // Tests that ran later have compiled the code.
            let is_implied = run.kind == CheckKind::Build && later_passes.contains(&CheckKind::Test)
                || is_last_of_kind
                    && run.outcome == Outcome::Passed
                    && runs.iter().any(|later| shows_running(material, later, &run));
            let has_passed = run.outcome == Outcome::Passed;
            later_passes.extend(has_passed.then_some(run.kind));
            let is_fresh = run.stale_since.is_none()
                && !(has_passed
                    && passing < MOST_PASSING
                    && is_present
                    && grade::edited_unseen_after(&run, &material.grounds()).is_some());
            let is_told = match run.outcome {
                Outcome::Failed => true,
                Outcome::Passed if is_fresh || passing == MOST_PASSING => passing < MOST_PASSING,
                _ => {
                    is_last_of_kind
                        && !is_implied
                        && mended_by.is_none()
                        && (!is_passed_by || run.kind == CheckKind::Test)
                }
            };
            if is_told {
                passing += usize::from(has_passed && is_fresh);
                let age = match is_fresh {
                    true => CheckAge::Fresh,
                    false if is_passed_by && run.outcome == Outcome::Failed => CheckAge::PassedBy,
                    false => CheckAge::Stale,
                };
                runs.push(ToldCheck {
                    check: Check { age, ..value_of(material, &run) },
                    event: run.event,
                    kind: run.kind,
                    recorded: run,
                });
            }
        }
        Self { runs }
    }

    pub fn failing(&self) -> impl Iterator<Item = &ToldCheck> {
        self.runs.iter().filter(|run| run.check.has_failed())
    }

    /// Failures come first.
    pub fn body(&self, material: &Material) -> Body {
        let mut body = Body::default();
        let mut told = HashSet::new();
        let mut runs: Vec<_> = self.runs.iter().collect();
        sorting::by_key(&mut runs, |run| {
            (run.check.age == CheckAge::PassedBy, !run.check.has_failed(), run.is_verified())
        });
        for (place, run) in runs.into_iter().enumerate() {
            let heading = if run.is_verified() { Heading::VerifiedFacts } else { Heading::Unresolved };
            let is_explained = place < MOST_EXPLAINED || !run.check.has_failed();
            let basis = if is_explained { basis(material, run, &mut told) } else { String::new() };
            body.push(heading, Item::ours(ItemKind::Check(run.check.clone()), basis).at(run.event));
            let line = run.check.line();
            let is_plain = line.len() <= LONGEST_COMMAND && !line.contains('\n') && !line.contains(redact::MARK);
            body.extend(Heading::Verify, (is_plain || run.check.has_failed()).then(|| rerun(&run.check)));
        }
        body
    }
}

/// Whether `later` passed after the last edit, and printed that it ran the script of `run`, as `npm test` does its `pretest`.
fn shows_running(material: &Material, later: &ToldCheck, run: &CheckRun) -> bool {
    let (Some(script), Some(EventKind::Command(command))) =
        (run.command.rsplit(' ').next(), material.session.event(later.event).map(|it| &it.kind))
    else {
        return false;
    };
    later.is_verified()
        && later.recorded.folder == run.folder
        && command.output.load().contains(&format!(" run {script}"))
}

/// A run with an unknown outcome, after files had changed.
pub fn rerun_after_change(run: &CheckRun) -> Option<EventNumber> {
    run.inconclusive_rerun.filter(|again| run.stale_since.is_some_and(|edit| edit < *again))
}

/// A check of the same kind that passed in that folder after files changed. It may be a task that runs this one, or a
/// single test of it, which the ledger cannot see.
fn pass_after<'a>(material: &'a Material, run: &CheckRun) -> Option<&'a CheckRun> {
    let changed = run.stale_since?;
    let later = material.latest_checks().iter().rev().take(MOST_COMPARED).take_while(|it| it.event >= changed);
    let passes = later.filter(|later| {
        let is_alike = later.kind == run.kind
            || later.kind == CheckKind::Other
            || later.kind == CheckKind::Test && run.kind == CheckKind::Build;
        later.outcome == Outcome::Passed && is_alike && (later.folder.is_none() || later.folder == run.folder)
    });
    passes.min_by_key(|pass| !pass.picked.is_empty())
}

/// A check after the next edit that printed each test that had failed as passing, whatever its own outcome.
fn failures_pass_later(material: &Material, run: &CheckRun) -> Option<EventNumber> {
    let changed = run.stale_since.filter(|_| run.names_all_failures())?;
    let later = material.latest_checks().iter().rev().take(MOST_READ).take_while(|it| it.event >= changed);
    let overlaps = |it: &&CheckRun| {
        it.folder == run.folder
            && (run.picked.is_empty() || it.picked.is_empty() || it.picked.iter().any(|part| run.picked.contains(part)))
    };
    later.filter(overlaps).map(|it| it.event).find(|event| {
        let Some(EventKind::Command(command)) = material.session.event(*event).map(|it| &it.kind) else { return false };
        let output = command.output.load();
        run.failures.iter().all(|test| evidence::shows_passing(&output, test))
    })
}

pub fn value_of(material: &Material, run: &CheckRun) -> Check {
    Check {
        command: material.clean(&run.command),
        folder: material.clean(&material.paths.shown(run.folder.as_deref().unwrap_or("."))),
        outcome: run.outcome,
        age: if run.stale_since.is_some() { CheckAge::Stale } else { CheckAge::Fresh },
    }
}

/// The line under `Run / Verify` that runs `check` again.
pub fn rerun(check: &Check) -> Item {
    Item::ours(ItemKind::Command { check: Some(check.clone()) }, check.line())
}

/// How the outcome is known. `told` holds the failures that other items name.
fn basis<'a>(material: &Material, run: &'a ToldCheck, told: &mut HashSet<&'a str>) -> String {
    let recorded = &run.recorded;
    let explanation = recorded.basis.explain();
    let changed = recorded.stale_since.map(|edit| changed_at(material, edit));
    match run.check.outcome {
        Outcome::Failed
            if run.check.age == CheckAge::PassedBy
                && let Some(later) = failures_pass_later(material, recorded) =>
        {
            format!("It may be mended: files changed, and then its failing tests were printed as passing [{later}].")
        }
        Outcome::Failed if run.check.age == CheckAge::PassedBy => match pass_after(material, recorded) {
            Some(pass) => {
                let command = prose::code(&material.excerpt(&pass.command, 80));
                // A variable can switch tests on.
                let mut variables =
                    recorded.command.split(' ').skip_while(|it| *it == "env").take_while(|it| it.contains('='));
                let is_part = pass.picked.iter().any(|part| !recorded.picked.contains(part))
                    || variables.any(|it| !pass.command.contains(it));
                let caveat = if is_part { ", which may not run what failed" } else { "" };
                format!("It may be mended: files changed, and then {command} passed [{}]{caveat}.", pass.event)
            }
            None => "It may be mended: files changed, and the work went on.".into(),
        },
        Outcome::Failed => {
            let failures = recorded.failures.iter().filter(|failure| {
                told.insert(failure) && recorded.basis.quoted_line().is_none_or(|line| !line.contains(*failure))
            });
            let failures: Vec<_> =
                failures.take(3).map(|failure| prose::code(&material.excerpt(failure, 140))).collect();
            let failures = match failures.is_empty() {
                true => String::new(),
                false => {
                    format!(" Failures: {}.{}", failures.join(", "), complaint(material, recorded).unwrap_or_default())
                }
            };
            let stale =
                changed.map(|changed| format!(" That is **stale**: {changed}, and it was not seen to pass since."));
            let again =
                recorded.inconclusive_rerun.map(|again| format!(" How its next run ended is not known [{again}]."));
            let explanation = material.excerpt(&explanation, 260);
            format!("{explanation}{failures}{}{}", stale.unwrap_or_default(), again.unwrap_or_default())
        }
        Outcome::Unknown => material.excerpt(&explanation, 260),
        Outcome::Passed if run.is_verified() => {
            let what = match run.kind {
                CheckKind::Test => "Tests",
                CheckKind::Build => "A build",
                CheckKind::Lint => "A lint",
                CheckKind::TypeCheck => "A type check",
                CheckKind::Other => "A check",
            };
            format!("{what} passed after the last edit{}", if recorded.markdown_edited_since { " to code" } else { "" })
        }
        Outcome::Passed => changed.unwrap_or_else(|| "files changed afterwards".into()) + ".",
    }
}

/// A test's name seldom says what is wrong.
fn complaint(material: &Material, run: &CheckRun) -> Option<String> {
    let test = run.failures.first().filter(|_| run.names_failing_tests)?;
    let EventKind::Command(command) = &material.session.event(run.event)?.kind else { return None };
    let output = command.output.load();
    let line = material.excerpt(evidence::complaint(&evidence::plain_text(&output), test)?, 160);
    Some(format!(" It printed {}.", prose::code(&line)))
}

fn changed_at(material: &Material, edit: EventNumber) -> String {
    let what = match material.session.event(edit).map(|event| &event.kind) {
        Some(EventKind::Edit { path, .. }) => material.code(&material.paths.shown(path)),
        Some(EventKind::Command(command)) if command.has_no_result() => "files may have".into(),
        _ => "files".into(),
    };
    format!("{what} changed afterwards [{edit}]")
}
