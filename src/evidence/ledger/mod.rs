//! What a session's commands prove.
//!
//! A [`Ledger`] parses each distinct line that may check or write something ([`line`]), and lists
//! the changes to files ([`changes`]). Output is read only when someone asks how a run ended
//! ([`judge`]). [`check`] says which runs are of the same check and which covers which, and
//! [`standing`] which run speaks for each.

mod changes;
mod check;
mod citation;
mod conditions;
mod detours;
mod doubt;
mod entry;
mod hooks;
mod inline_code;
mod judge;
mod line;
mod moment;
mod part;
mod portion;
mod proof;
mod standing;
mod start;
#[cfg(test)]
pub(super) mod tests;
mod witness;
mod writes;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use jiff::Timestamp;

pub use check::is_check;
pub use doubt::DoubtKind;
pub use proof::is_client_remark;

use self::changes::Changes;
use self::detours::How;
use self::entry::{Entry, Run};
use self::judge::Verdict;
use self::line::Line;
use self::moment::{Clock, Moment};
use self::standing::{Index, Standing};
use self::writes::Write;
use super::outcome::{CheckKind, CheckRun, Outcome};
use super::places::Places;
use super::repository::{Activity, Commit};
use crate::session::{Command, EventNumber, Session};
use crate::settings::Settings;
use crate::sorting;

pub struct Ledger<'s> {
    session: &'s Session,
    settings: &'s Settings,
    clock: Clock,
    /// The commands that may check or write something, in order.
    entries: Vec<Entry<'s>>,
    changes: Changes,
    at_end: OnceCell<Index>,
    commits: OnceCell<Vec<Commit>>,
}

/// A whole shell line, judged. With several checks it has failed if any has, and passed if all have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct JudgedCommand {
    pub event: EventNumber,
    pub outcome: Outcome,
    pub check: bool,
    pub stale: bool,
}

impl<'s> Ledger<'s> {
    pub fn of(session: &'s Session, settings: &'s Settings) -> Self {
        let (clock, mut places) = (Clock::of(session), Places::of(session));
        let mut lines: HashMap<(&str, bool), Option<Rc<Line>>, foldhash::fast::RandomState> = HashMap::default();
        let mut failing_hooks = Vec::new();
        let entry = |(event, command): (_, &'s Command)| {
            let parse = || Line::parse_if_relevant(command, settings).map(Rc::new);
            let mut line = lines.entry((&command.line, command.in_powershell)).or_insert_with(parse).clone()?;
            if line.checks.is_empty()
                && !line.hooks.is_empty()
                && let Some(run) = hooks::shown(command, &line.hooks, &failing_hooks)
                && let Some(with_hook) = Line::with_hook(command, run, settings)
            {
                failing_hooks.retain(|hook| *hook != run.hook);
                failing_hooks.extend((!run.passed).then_some(run.hook));
                line = with_hook.into();
            }
            for worktree in &line.worktrees {
                places.add_worktree(places.resolve(command.cwd.as_deref(), worktree));
            }
            Some(Entry::new(clock.moment(session, event), command, line, &places))
        };
        let mut entries: Vec<_> = session.commands().filter_map(entry).collect();
        sorting::by_key(&mut entries, |entry| entry.moment);
        let changes = Changes::of(session, &clock, &entries, places);
        Self { session, settings, clock, entries, changes, at_end: OnceCell::new(), commits: OnceCell::new() }
    }

    /// Every command, in order.
    pub fn commands(&self) -> Vec<JudgedCommand> {
        let judge = |(event, command): (_, &Command)| {
            let found = self.entries.binary_search_by_key(&self.clock.moment(self.session, event), |it| it.moment);
            match found.ok().map(|at| &self.entries[at]).filter(|entry| !entry.line.checks.is_empty()) {
                Some(entry) => {
                    let stale = entry.runs().any(|run| self.changes.first_after(run.moment(), run.folder()).is_some());
                    JudgedCommand { event, outcome: entry.judgement().outcome, check: true, stale }
                }
                None => JudgedCommand { event, outcome: judge::plain_line(command), check: false, stale: false },
            }
        };
        self.session.commands().map(judge).collect()
    }

    pub fn is_check(&self, event: EventNumber) -> bool {
        let found = self.entries.binary_search_by_key(&self.clock.moment(self.session, event), |it| it.moment);
        found.is_ok_and(|at| !self.entries[at].line.checks.is_empty())
    }

    /// The run that speaks for each distinct check, oldest first.
    pub fn latest_checks(&self) -> Vec<CheckRun> {
        self.standing().speakers().into_iter().map(|run| self.report(run)).collect()
    }

    pub fn has_checks(&self) -> bool {
        self.standing().has_runs()
    }

    /// The files that shell lines evidently wrote, each joined to the folder that the line ran in.
    pub fn shell_edits(&self) -> Vec<(EventNumber, String)> {
        self.changes.shell_edits()
    }

    /// Those that a shell line removed for good, and where.
    pub fn shell_removals(&self) -> impl Iterator<Item = (&str, EventNumber)> {
        self.discarded(How::Removed)
    }

    /// Those that git put back as it held them.
    pub fn shell_restores(&self) -> impl Iterator<Item = (&str, EventNumber)> {
        self.discarded(How::Restored)
    }

    fn discarded(&self, way: How) -> impl Iterator<Item = (&str, EventNumber)> {
        let discarded = self.changes.discarded.iter().filter(move |(_, (_, how))| *how == way);
        discarded.map(|(path, (event, _))| (path.as_str(), *event))
    }

    /// When the session stashed changes.
    pub fn stash_times(&self) -> Vec<Timestamp> {
        let stashing = self.entries.iter().filter(|entry| entry.line.writes.iter().any(|(_, it)| *it == Write::Stash));
        stashing.filter_map(|entry| self.session.event(entry.moment.event)?.time).collect()
    }

    /// All that the session made, and did not take back.
    pub fn commits(&self) -> &[Commit] {
        self.commits.get_or_init(|| Activity::of_latest(self.session, usize::MAX).commits)
    }

    fn places(&self) -> &Places {
        &self.changes.places
    }

    fn standing(&self) -> Standing<'_> {
        let index = self.at_end.get_or_init(|| Index::of(&self.entries, &self.changes, None));
        Standing { entries: &self.entries, index }
    }

    fn report(&self, run: Run) -> CheckRun {
        let command = run.entry.line.step(run.moment().step).rerunnable();
        let settling = self.standing().settling(run);
        let rerun = if run.failed() && settling.is_none() { self.standing().inconclusive_rerun(run) } else { None };
        CheckRun {
            kind: run.check().kind,
            picked: run.check().picked(),
            settled_by: settling.map(|later| later.moment().event),
            inconclusive_rerun: rerun.map(|later| later.moment().event),
            ..self.describe(run.moment(), command, run.folder(), run.verdict().clone())
        }
    }

    fn describe(&self, moment: Moment, command: String, folder: &str, verdict: Verdict) -> CheckRun {
        CheckRun {
            event: moment.event,
            command,
            folder: self.places().shown(folder),
            kind: CheckKind::Other,
            picked: Vec::new(),
            outcome: verdict.outcome,
            basis: verdict.basis,
            failures: verdict.failures,
            names_failing_tests: verdict.names_failing_tests,
            stale_since: self.changes.first_after(moment, folder).map(|change| change.event),
            markdown_edited_since: self.changes.markdown_after(moment, folder),
            settled_by: None,
            inconclusive_rerun: None,
        }
    }
}
