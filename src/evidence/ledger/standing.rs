//! Where each check stands at one moment: the run that speaks for it, and what has settled that.
//!
//! A failure stays until the same check or a wider one passes, in that folder, on the project's code.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::changes::Changes;
use super::check::{Check, Scope};
use super::entry::{Entry, Run};
use super::moment::Moment;
use crate::evidence::outcome::{Basis, Outcome};
use crate::sorting;

/// A wider check is looked for among this many. That keeps the cost linear, and can only leave a failure open.
const MOST_COMPARED: usize = 200;

/// The numbers of an entry and of a check in it.
type RunKey = (usize, usize);

/// The runs of one check in one folder.
struct Series {
    /// Newest first.
    runs: Vec<RunKey>,
    speaker: RunKey,
}

/// What [`Standing`] keeps. It borrows nothing, so that a ledger can hold it.
pub struct Index {
    /// By their latest runs, newest first.
    series: Vec<Series>,
    by_scope: HashMap<u64, Vec<usize>, FixedState>,
    /// The latest series that may hold something other than a failure.
    may_settle: Vec<usize>,
}

impl Index {
    pub fn of(entries: &[Entry], changes: &Changes, until: Option<Moment>) -> Self {
        let run = |(entry, index): RunKey| Run { entry: &entries[entry], index };
        let mut index = Self { series: Vec::new(), by_scope: HashMap::default(), may_settle: Vec::new() };
        let mut by_check: HashMap<(&Scope, &str), Vec<usize>, FixedState> = HashMap::default();
        let earlier = entries.partition_point(|entry| until.is_none_or(|until| entry.moment < until));
        for key in (0..earlier).rev().flat_map(|entry| entries[entry].runs().rev().map(move |run| (entry, run.index))) {
            let this = run(key);
            if changes.were_undone_after(this.moment()) || changes.are_stashed_at(this.moment()) && this.passed() {
                continue;
            }
            let platforms = by_check.entry((&this.check().scope, this.folder())).or_default();
            let mut compared = platforms.iter().take(MOST_COMPARED);
            match compared.find(|&&at| run(index.series[at].speaker).speaks_for_platform_of(this)) {
                Some(&at) => index.series[at].runs.push(key),
                None if this.verdict().basis == Basis::NeverRan => {}
                None => {
                    platforms.push(index.series.len());
                    index.by_scope.entry(hash(&this.check().scope)).or_default().push(index.series.len());
                    index.series.push(Series { runs: vec![key], speaker: key });
                }
            }
        }
        for series in &mut index.series {
            let mut started = series.runs.iter().copied().filter(|&key| run(key).started()).peekable();
            let Some(&latest) = started.peek() else { continue };
            let still_speaks = |earlier: Run| {
                let change = || changes.first_after(earlier.moment(), earlier.folder());
                earlier.failed() || change().is_none_or(|change| change > run(latest).moment())
            };
            let decided = started.find(|&key| run(key).verdict().outcome != Outcome::Unknown);
            series.speaker = decided.filter(|&key| still_speaks(run(key))).unwrap_or(latest);
        }
        let may_settle = |&at: &usize| index.series[at].runs.len() > 1 || !run(index.series[at].speaker).failed();
        index.may_settle = (0..index.series.len()).filter(may_settle).take(MOST_COMPARED).collect();
        index
    }
}

fn hash(scope: &Scope) -> u64 {
    FixedState::default().hash_one(scope)
}

#[derive(Clone, Copy)]
pub struct Standing<'l> {
    pub entries: &'l [Entry<'l>],
    pub index: &'l Index,
}

impl<'l> Standing<'l> {
    /// The run that speaks for each check, oldest first. That is its latest, unless the latest tells
    /// nothing, and the one before it failed or ran on the same files.
    pub fn speakers(self) -> Vec<Run<'l>> {
        let mut runs: Vec<_> = self.index.series.iter().map(|series| self.run(series.speaker)).collect();
        sorting::by_key(&mut runs, |run| run.moment());
        runs
    }

    pub fn has_runs(self) -> bool {
        !self.index.series.is_empty()
    }

    /// The speakers of the checks that may be `check` or cover it.
    pub fn speakers_near(self, check: &Check) -> impl Iterator<Item = Run<'l>> {
        self.series_near(check).map(move |series| self.run(series.speaker))
    }

    /// The latest pass that covers `check` in `folder`, among the runs that are `eligible`.
    pub fn covering_pass(self, check: &Check, folder: &str, eligible: impl Fn(Run) -> bool) -> Option<Run<'l>> {
        let pass = |series: &Series| {
            let mut runs = series.runs.iter().map(|&key| self.run(key)).take(MOST_COMPARED);
            runs.find(|&run| eligible(run) && run.passed() && run.covers(check, folder))
        };
        let wider = self.series_near(check).filter(|series| self.run(series.speaker).may_cover(check, folder));
        wider.filter_map(pass).max_by_key(|run| run.moment())
    }

    /// The later pass that makes this run's failure, or its unknown outcome, a thing of the past.
    pub fn settling(self, run: Run) -> Option<Run<'l>> {
        if run.passed() {
            return None;
        }
        let is_later = |later: Run| later.moment() > run.moment() && later.speaks_for_platform_of(run);
        let pass_of = |check| self.covering_pass(check, run.folder(), is_later);
        // `npm test` is settled by a pass of all that it showed itself running.
        let by_its_commands = || {
            let echoed = run.entry.judgement().echoed.iter().filter(|_| run.entry.line.checks.len() == 1);
            let echoed = echoed.filter(|echoed| echoed.kind == run.check().kind);
            echoed.map(pass_of).collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|pass| pass.moment())
        };
        pass_of(run.check()).or_else(by_its_commands)
    }

    /// A later run of the same check or a wider one, whose outcome is not known.
    pub fn inconclusive_rerun(self, run: Run) -> Option<Run<'l>> {
        let latest = |series: &Series| series.runs.iter().map(|&key| self.run(key)).find(|run| run.started());
        let wider = self.series_near(run.check());
        let wider = wider.filter(|series| self.run(series.speaker).may_cover(run.check(), run.folder()));
        let later = wider.filter_map(latest).filter(|later| later.moment() > run.moment());
        later.filter(|later| later.verdict().outcome == Outcome::Unknown).max_by_key(|later| later.moment())
    }

    fn series_near(self, check: &Check) -> impl Iterator<Item = &'l Series> + use<'l> {
        let same = self.index.by_scope.get(&hash(&check.scope)).into_iter().flatten().take(MOST_COMPARED);
        let others = same.filter(move |at| self.index.may_settle.binary_search(at).is_err());
        self.index.may_settle.iter().chain(others).map(move |&at| &self.index.series[at])
    }

    fn run(self, (entry, index): RunKey) -> Run<'l> {
        Run { entry: &self.entries[entry], index }
    }
}
