//! Finding the run behind a citation such as ``(passed: `cargo test`)``.

use super::changes::Moment;
use super::line::Line;
use super::{Ledger, Run, commands_of, judge};
use crate::evidence::outcome::{Basis, CheckRun, Outcome};
use crate::evidence::shell::{Call, Step};

impl Ledger<'_> {
    /// The latest run that speaks for `command`: the same command, or a pass of a check that covers it.
    /// If it names several, each must have run, and the worst is returned.
    pub fn latest_run_of(&self, command: &str) -> Option<CheckRun> {
        let (cited, latest) = (Line::parse(command, self.settings), self.latest_runs(None));
        let run_of = |number: usize| match self.cited_check(&cited, number, &latest) {
            _ if !cited.is_check(number) => self.latest_plain_run(cited.step(number)),
            run => run.map(|run| self.report(run, &latest)),
        };
        let subjects = (0..cited.script.steps.len()).filter(|&number| cited.step(number).is_subject());
        let runs: Option<Vec<_>> = subjects.map(run_of).collect();
        let badness = |run: &CheckRun| {
            (run.outcome == Outcome::Failed, run.outcome == Outcome::Unknown, run.stale_since.is_some())
        };
        runs?.into_iter().max_by_key(badness)
    }

    pub(super) fn cited_check<'r, 'l>(&self, cited: &Line, step: usize, latest: &'r [Run<'l>]) -> Option<&'r Run<'l>> {
        let (_, check) = cited.checks.iter().find(|(number, _)| *number == step)?;
        let speaks = |run: &&Run| run.check().scope == check.scope || run.passed() && run.check().covers(check);
        let folder = self.places.resolve(None, &cited.step(step).folder);
        let candidates =
            || latest.iter().rev().filter(speaks).filter(|run| !run.check().platform.differs_from(&check.platform));
        candidates()
            .find(|run| run.folder == folder)
            .or_else(|| candidates().find(|run| self.may_mean(cited.step(step), &run.folder)))
    }

    /// A citation rarely says where it ran, so without a `cd` any folder of the project will do.
    fn may_mean(&self, cited: &Step, folder: &str) -> bool {
        cited.folder.is_empty() && self.places.is_in_project(folder)
    }

    fn latest_plain_run(&self, cited: &Step) -> Option<CheckRun> {
        let words = cited.texts();
        let call = Call::of(&words)?;
        let cited_folder = self.places.resolve(None, &cited.folder);
        let is_same = |step: &Step| {
            Call::of(&step.texts()).is_some_and(|ran| (ran.program, ran.args) == (call.program, call.args))
                && cited.assignments.iter().all(|assignment| step.assignments.contains(assignment))
        };
        let mut candidates = commands_of(self.session).rev().filter(|(_, command)| command.line.contains(call.program));
        candidates.find_map(|(event, command)| {
            let line = Line::parse(&command.line, self.settings);
            let step = line.script.steps.iter().rposition(is_same)?;
            let (folder, verdict) =
                (self.folder(command, &line, step), judge::plain_step(&line.script, step, command.exit));
            (verdict.basis != Basis::NeverRan && (folder == cited_folder || self.may_mean(cited, &folder)))
                .then(|| self.describe(Moment { event, step }, line.step(step).rerunnable(), &folder, verdict))
        })
    }
}
