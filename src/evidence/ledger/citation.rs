//! Finding the run behind a citation such as ``(passed: `cargo test`)``, or behind an inherited check.

use super::entry::Run;
use super::line::Line;
use super::standing::Standing;
use super::{Ledger, judge};
use crate::evidence::outcome::{Basis, CheckRun, Outcome};
use crate::evidence::shell::{Call, Step};

impl Ledger<'_> {
    /// The latest run that speaks for `command`: the same command, or a pass of a check that covers it.
    /// If it names several, each must have run, and the worst is returned.
    pub fn latest_run_of(&self, command: &str) -> Option<CheckRun> {
        let cited = Line::parse(command, self.settings);
        worst(&cited, |number| {
            let step = cited.step(number);
            if cited.is_check(number) {
                let run = self.cited_check(&cited, number, self.standing())?;
                return Some(self.report(self.standing().settling(run).unwrap_or(run)));
            }
            let folder = self.places().resolve(None, &step.folder);
            self.latest_plain_run(step, |ran_in| ran_in == folder || self.may_mean(step, ran_in))
        })
    }

    /// The latest run that settles an earlier session's check, or repeats its failure: a pass of that check or of
    /// a wider one, or a failure of the same one. Its outcome is never unknown, and a pass may have gone stale since.
    ///
    /// `folder` is relative to the project's root. A run in another folder, on stashed code, or that never started is none.
    pub fn latest_of(&self, command: &str, folder: &str) -> Option<CheckRun> {
        let (inherited, start) = (Line::parse(command, self.settings), self.places().resolve_in_project(folder));
        worst(&inherited, |number| {
            let folder = self.places().resolve(Some(&start), &inherited.step(number).folder);
            let Some(check) = inherited.check_at(number) else {
                let run = self.latest_plain_run(inherited.step(number), |ran_in| ran_in == folder);
                return run.filter(|run| run.outcome != Outcome::Unknown);
            };
            let on_its_platform = |run: Run| !run.check().platform.differs_from(&check.platform);
            let repeats = |run: &Run| run.check().scope == check.scope && run.folder() == folder && run.failed();
            let failure = self.standing().speakers_near(check).filter(repeats).find(|&run| on_its_platform(run));
            let pass = self.standing().covering_pass(check, &folder, on_its_platform);
            failure.into_iter().chain(pass).max_by_key(|run| run.moment()).map(|run| self.report(run))
        })
    }

    /// A folder in which the check `command` ran, for a citation that no run in the project speaks for.
    pub fn folder_of(&self, command: &str) -> Option<String> {
        let cited = Line::parse(command, self.settings);
        let (_, check) = cited.checks.first()?;
        let run = self.standing().speakers_near(check).find(|run| run.check().scope == check.scope)?;
        self.places().shown(run.folder()).filter(|_| !self.places().is_in_project(run.folder()))
    }

    pub(super) fn cited_check<'l>(&self, cited: &Line, step: usize, standing: Standing<'l>) -> Option<Run<'l>> {
        let check = cited.check_at(step)?;
        let speaks = |run: &Run| run.check().scope == check.scope || run.check().covers(check) && run.passed();
        let folder = self.places().resolve(None, &cited.step(step).folder);
        let candidates = standing.speakers_near(check).filter(speaks);
        let candidates = candidates.filter(|run| !run.check().platform.differs_from(&check.platform));
        let candidates =
            candidates.filter(|run| run.folder() == folder || self.may_mean(cited.step(step), run.folder()));
        candidates.max_by_key(|run| (run.folder() == folder, run.moment()))
    }

    /// A citation rarely says where it ran, so without a `cd` any folder of the project will do.
    fn may_mean(&self, cited: &Step, folder: &str) -> bool {
        cited.folder.is_empty() && self.places().is_in_project(folder)
    }

    fn latest_plain_run(&self, cited: &Step, is_its_folder: impl Fn(&str) -> bool) -> Option<CheckRun> {
        let words = cited.texts();
        let call = Call::of(&words)?;
        let is_same = |step: &Step| {
            Call::of(&step.texts()).is_some_and(|ran| (ran.program, ran.args) == (call.program, call.args))
                && cited.assignments.iter().all(|assignment| step.assignments.contains(assignment))
        };
        // Parsing is the costly part, and a word without quotes stands in the line as it is.
        let plain = call.args.iter().filter(|arg| !arg.contains([' ', '\'', '"', '\\', '$', '`']));
        let marks: Vec<_> = plain.copied().chain([call.program]).collect();
        let commands = self.session.commands().rev();
        let mut candidates = commands.filter(|(_, command)| marks.iter().all(|mark| command.line.contains(mark)));
        candidates.find_map(|(event, command)| {
            let line = Line::parse(&command.line, self.settings);
            let step = line.script.steps.iter().rposition(is_same)?;
            let folder = self.places().resolve(command.cwd.as_deref(), &line.step(step).folder);
            let verdict = judge::plain_step(&line.script, step, command.exit);
            let moment = self.clock.moment(self.session, event).at_step(step);
            (verdict.basis != Basis::NeverRan && is_its_folder(&folder) && !self.changes.were_undone_after(moment))
                .then(|| self.describe(moment, line.step(step).rerunnable(), &folder, verdict))
        })
    }
}

/// The worst of the runs for each command of `line`, if each has one.
fn worst(line: &Line, run_of: impl Fn(usize) -> Option<CheckRun>) -> Option<CheckRun> {
    let subjects = (0..line.script.steps.len()).filter(|&number| line.step(number).is_subject());
    let runs: Option<Vec<_>> = subjects.map(run_of).collect();
    let badness =
        |run: &CheckRun| (run.outcome == Outcome::Failed, run.outcome == Outcome::Unknown, run.stale_since.is_some());
    runs?.into_iter().max_by_key(badness)
}
