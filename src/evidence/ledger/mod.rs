//! What a session's commands prove.
//!
//! A [`Ledger`] parses each distinct line that may check or write something ([`line`]), and lists
//! the changes to files ([`changes`]). Output is read only when someone asks how a run ended
//! ([`judge`]). [`check`] says which runs are of the same check, and which covers which.

mod changes;
mod check;
mod citation;
mod conditions;
mod doubt;
mod judge;
mod line;
#[cfg(test)]
pub(super) mod tests;
mod witness;
mod writes;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

pub use check::is_check;
pub use doubt::DoubtKind;

use self::changes::{Changes, Moment};
use self::check::Check;
use self::judge::{Judgement, Verdict};
use self::line::Line;
use super::outcome::{Basis, CheckKind, CheckRun, Outcome};
use super::places::Places;
use super::runners;
use crate::session::{Command, EventKind, EventNumber, Exit, Session, recorded_path};
use crate::settings::Settings;

pub struct Ledger<'s> {
    session: &'s Session,
    settings: &'s Settings,
    places: Places,
    /// The commands that may check, write or commit something, in order.
    entries: Vec<Entry<'s>>,
    changes: Changes,
}

/// A whole shell line, judged. With several checks it has failed if any has, and passed if all have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct JudgedCommand {
    pub event: EventNumber,
    pub outcome: Outcome,
    pub check: bool,
    pub stale: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub event: EventNumber,
    pub hash: String,
    pub subject: String,
}

struct Entry<'s> {
    event: EventNumber,
    command: &'s Command,
    line: Rc<Line>,
    judgement: OnceCell<Judgement>,
}

/// One check in one entry.
#[derive(Clone)]
struct Run<'l> {
    entry: &'l Entry<'l>,
    /// Its place among the line's checks.
    index: usize,
    folder: String,
}

impl<'s> Ledger<'s> {
    pub fn of(session: &'s Session, settings: &'s Settings) -> Self {
        let mut lines: HashMap<&str, Option<Rc<Line>>, foldhash::fast::RandomState> = HashMap::default();
        let entry = |(event, command): (_, &'s Command)| {
            let parse = || Line::parse_if_relevant(&command.line, settings).map(Rc::new);
            let line = lines.entry(&command.line).or_insert_with(parse).clone()?;
            Some(Entry { event, command, line, judgement: OnceCell::new() })
        };
        let entries: Vec<_> = commands_of(session).filter_map(entry).collect();
        let places = Places::of(session);
        let changes = Changes::of(session, &entries, &places);
        Self { session, settings, places, entries, changes }
    }

    /// Every command, in order.
    pub fn commands(&self) -> Vec<JudgedCommand> {
        let judge = |(event, command): (_, &Command)| {
            let entry = self.entries.binary_search_by_key(&event, |entry| entry.event).ok().map(|at| &self.entries[at]);
            match entry.filter(|entry| !entry.line.checks.is_empty()) {
                Some(entry) => {
                    let stale =
                        self.runs_in(entry).any(|run| self.changes.first_after(run.moment(), &run.folder).is_some());
                    JudgedCommand { event, outcome: entry.judgement().outcome, check: true, stale }
                }
                None => JudgedCommand { event, outcome: judge::plain_line(command), check: false, stale: false },
            }
        };
        commands_of(self.session).map(judge).collect()
    }

    /// The latest run of each distinct check, oldest first.
    pub fn latest_checks(&self) -> Vec<CheckRun> {
        let runs = self.latest_runs(None);
        runs.iter().map(|run| self.report(run, &runs)).collect()
    }

    /// The files that shell lines evidently wrote, each joined to the folder that the line ran in.
    pub fn shell_edits(&self) -> Vec<(EventNumber, String)> {
        self.changes.shell_edits()
    }

    /// The commits that git reported making.
    pub fn commits(&self) -> Vec<Commit> {
        let mut commits = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.line.commits) {
            let output = entry.command.output.load();
            commits.extend(runners::plain_text(&output).lines().filter_map(|text| Commit::read(entry.event, text)));
        }
        commits
    }

    fn runs_in<'l>(&'l self, entry: &'l Entry) -> impl DoubleEndedIterator<Item = Run<'l>> {
        let run = move |(index, (step, _))| Run { entry, index, folder: self.folder(entry.command, &entry.line, step) };
        entry.line.checks.iter().map(|(step, check)| (*step, check)).enumerate().map(run)
    }

    fn folder(&self, command: &Command, line: &Line, step: usize) -> String {
        self.places.resolve(command.cwd.as_deref(), &line.step(step).folder)
    }

    /// The run that speaks for each check as of `until`, oldest first. That is its latest, unless
    /// the latest tells nothing and the one before it ran on the same files.
    fn latest_runs(&self, until: Option<EventNumber>) -> Vec<Run<'_>> {
        let entries = self.entries.iter().rev().filter(|entry| until.is_none_or(|until| entry.event < until));
        let mut latest: HashMap<(&check::Scope, String), Vec<(Run, bool)>> = HashMap::new();
        for run in entries.flat_map(|entry| self.runs_in(entry).rev()) {
            let by_platform = latest.entry((&run.check().scope, run.folder.clone())).or_default();
            match by_platform.iter_mut().find(|(later, _)| later.speaks_for_platform_of(&run)) {
                None if run.verdict().basis == Basis::NeverRan => {}
                None => {
                    let is_final = run.verdict().outcome != Outcome::Unknown;
                    by_platform.push((run, is_final));
                }
                Some((_, true)) => {}
                Some((later, is_final)) => {
                    *is_final =
                        self.changes.first_after(run.moment(), &run.folder).is_some_and(|at| at < later.moment());
                    if !*is_final && run.verdict().outcome != Outcome::Unknown {
                        (*later, *is_final) = (run, true);
                    }
                }
            }
        }
        let mut runs: Vec<_> = latest.into_values().flatten().map(|(run, _)| run).collect();
        runs.sort_by_key(Run::moment);
        runs
    }

    fn report(&self, run: &Run, latest: &[Run]) -> CheckRun {
        let step = run.moment().step;
        CheckRun {
            kind: run.check().kind,
            settled_by: run.settled_among(latest).map(|later| later.entry.event),
            ..self.describe(run.moment(), run.entry.line.step(step).rerunnable(), &run.folder, run.verdict().clone())
        }
    }

    fn describe(&self, moment: Moment, command: String, folder: &str, verdict: Verdict) -> CheckRun {
        CheckRun {
            event: moment.event,
            command,
            folder: self.places.shown(folder),
            kind: CheckKind::Other,
            outcome: verdict.outcome,
            basis: verdict.basis,
            failures: verdict.failures,
            stale_since: self.changes.first_after(moment, folder).map(|change| change.event),
            markdown_edited_since: self.changes.markdown_after(moment, folder),
            settled_by: None,
        }
    }
}

fn commands_of(session: &Session) -> impl DoubleEndedIterator<Item = (EventNumber, &Command)> {
    session.numbered().filter_map(|(number, event)| match &event.kind {
        EventKind::Command(command) => Some((number, &**command)),
        _ => None,
    })
}

impl Entry<'_> {
    fn judgement(&self) -> &Judgement {
        self.judgement.get_or_init(|| judge::checks(&self.line, self.command))
    }

    fn started(&self) -> bool {
        self.command.exit != Exit::NeverRan
    }
}

impl<'l> Run<'l> {
    fn check(&self) -> &'l Check {
        &self.entry.line.checks[self.index].1
    }

    fn verdict(&self) -> &'l Verdict {
        &self.entry.judgement().verdicts[self.index]
    }

    fn moment(&self) -> Moment {
        Moment { event: self.entry.event, step: self.entry.line.checks[self.index].0 }
    }

    fn passed(&self) -> bool {
        self.verdict().outcome == Outcome::Passed
    }

    /// The later pass that makes this run's failure, or its unknown outcome, a thing of the past.
    fn settled_among<'r>(&self, runs: &'r [Run<'l>]) -> Option<&'r Run<'l>> {
        if self.passed() {
            return None;
        }
        let later = &runs[runs.partition_point(|run| run.moment() <= self.moment())..];
        later.iter().find(|run| run.passed() && run.covers(self))
    }

    /// A run that never reached its tests says nothing of its platform: choosing another is the fix.
    fn speaks_for_platform_of(&self, earlier: &Run) -> bool {
        // The platforms come first: most are alike, and a verdict costs reading the run's output.
        !self.check().platform.differs_from(&earlier.check().platform) || !earlier.reached_its_tests()
    }

    fn reached_its_tests(&self) -> bool {
        self.passed()
            || matches!(self.verdict().basis, Basis::Summary { .. } | Basis::ExitCode { summary: Some(_), .. })
    }

    /// Whether the commands that this task showed all leave some of `other` out.
    fn evidently_misses(&self, other: &Check) -> bool {
        let is_alike = |echoed: &&Check| echoed.kind == other.kind && echoed.scope.program == other.scope.program;
        let mut echoed = self.entry.judgement().echoed.iter().filter(is_alike).peekable();
        echoed.peek().is_some() && echoed.all(|echoed| echoed.misses(other))
    }

    fn covers(&self, other: &Run) -> bool {
        let (wide, narrow) = (self.check(), other.check());
        if !self.speaks_for_platform_of(other) {
            return false;
        }
        if self.folder == other.folder && wide.covers(narrow) {
            return true;
        }
        let Some(runner) = narrow.runner.filter(|_| recorded_path::within(&self.folder, &other.folder).is_some())
        else {
            return false;
        };
        // Only the output can show which runner a task stands for.
        let same_toolchain = self.verdict().passed_runners.contains(&runner.name);
        let same_kind = wide.kind == narrow.kind || wide.kind == CheckKind::Other;
        let compiles_it =
            wide.kind == CheckKind::Test && matches!(narrow.kind, CheckKind::Build | CheckKind::TypeCheck);
        match wide.is_suite_for(narrow) {
            true if self.evidently_misses(narrow) => false,
            true if narrow.kind == CheckKind::Test => same_kind && same_toolchain,
            true if runner.style == runners::Style::OnlyProblems && wide.kind == narrow.kind => true,
            true => same_toolchain && (same_kind || compiles_it),
            false => compiles_it && same_toolchain && wide.is_whole() && self.folder == other.folder,
        }
    }
}

impl Commit {
    /// From `[main 4f2a9c1] Subject`, where the branch may be followed by `(root-commit)`.
    fn read(event: EventNumber, text: &str) -> Option<Self> {
        let (head, subject) = text.strip_prefix('[')?.split_once("] ")?;
        let (_branch, hash) = head.rsplit_once(' ')?;
        let is_hash = (7..=64).contains(&hash.len()) && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then(|| Self { event, hash: hash.into(), subject: subject.trim().into() })
    }
}
