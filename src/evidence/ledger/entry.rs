//! A command that may check or write something, and the runs of checks in it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::check::Check;
use super::judge::{self, Judgement, Verdict};
use super::line::Line;
use super::moment::Moment;
use crate::evidence::outcome::{Basis, CheckKind, Outcome};
use crate::evidence::places::Places;
use crate::evidence::runners::Style;
use crate::session::{Command, recorded_path};

pub struct Entry<'s> {
    pub moment: Moment,
    pub command: &'s Command,
    pub line: Rc<Line>,
    /// Where each of its checks ran.
    folders: Vec<String>,
    /// Boxed, since few entries of a long session are ever judged.
    judgement: OnceCell<Box<Judgement>>,
}

impl<'s> Entry<'s> {
    pub fn new(moment: Moment, command: &'s Command, line: Rc<Line>, places: &Places) -> Self {
        let folder = |(step, _): &(usize, Check)| places.resolve(command.cwd.as_deref(), &line.step(*step).folder);
        Self { moment, command, folders: line.checks.iter().map(folder).collect(), line, judgement: OnceCell::new() }
    }

    /// This reads the command's output.
    pub fn judgement(&self) -> &Judgement {
        self.judgement.get_or_init(|| Box::new(judge::checks(&self.line, self.command)))
    }

    #[cfg(test)]
    pub fn is_judged(&self) -> bool {
        self.judgement.get().is_some()
    }

    pub fn runs(&self) -> impl DoubleEndedIterator<Item = Run<'_>> {
        (0..self.line.checks.len()).map(|index| Run { entry: self, index })
    }
}

/// One check in one entry.
#[derive(Clone, Copy)]
pub struct Run<'l> {
    pub entry: &'l Entry<'l>,
    /// Its place among the line's checks.
    pub index: usize,
}

impl<'l> Run<'l> {
    pub fn check(self) -> &'l Check {
        &self.entry.line.checks[self.index].1
    }

    pub fn folder(self) -> &'l str {
        &self.entry.folders[self.index]
    }

    pub fn verdict(self) -> &'l Verdict {
        &self.entry.judgement().verdicts[self.index]
    }

    pub fn moment(self) -> Moment {
        self.entry.moment.at_step(self.entry.line.checks[self.index].0)
    }

    pub fn passed(self) -> bool {
        self.verdict().outcome == Outcome::Passed
    }

    pub fn failed(self) -> bool {
        self.verdict().outcome == Outcome::Failed
    }

    pub fn started(self) -> bool {
        !matches!(self.verdict().basis, Basis::NeverRan | Basis::Missing { .. })
    }

    /// A run that never reached its tests says nothing of its platform: choosing another is the fix.
    pub fn speaks_for_platform_of(self, earlier: Run) -> bool {
        // The platforms come first: most are alike, and a verdict costs reading the run's output.
        !self.check().platform.differs_from(&earlier.check().platform) || !earlier.reached_its_tests()
    }

    fn reached_its_tests(self) -> bool {
        self.passed()
            || matches!(self.verdict().basis, Basis::Summary { .. } | Basis::ExitCode { summary: Some(_), .. })
    }

    /// Whether [`Self::covers`] can hold, told without reading any output.
    pub fn may_cover(self, narrow: &Check, folder: &str) -> bool {
        let wide = self.check();
        self.folder() == folder && wide.covers(narrow)
            || narrow.runner.is_some()
                && recorded_path::within(self.folder(), folder).is_some()
                && (wide.is_suite_for(narrow) || compiles(wide, narrow) && wide.is_whole() && self.folder() == folder)
    }

    /// Whether this run checked all that `narrow` does in `folder`.
    pub fn covers(self, narrow: &Check, folder: &str) -> bool {
        let wide = self.check();
        if self.folder() == folder && wide.covers(narrow) {
            return true;
        }
        let Some(runner) = narrow.runner.filter(|_| self.may_cover(narrow, folder)) else { return false };
        // Only the output can show which runner a task stands for.
        let same_toolchain = self.verdict().passed_runners.contains(&runner.name);
        let same_kind = wide.kind == narrow.kind || wide.kind == CheckKind::Other;
        match wide.is_suite_for(narrow) {
            true if self.evidently_misses(narrow) => false,
            true if narrow.kind == CheckKind::Test => same_kind && same_toolchain,
            true if runner.style == Style::OnlyProblems && wide.kind == narrow.kind => true,
            true => same_toolchain && (same_kind || compiles(wide, narrow)),
            false => same_toolchain,
        }
    }

    /// Whether the commands that this task showed all leave some of `other` out.
    fn evidently_misses(self, other: &Check) -> bool {
        let is_alike = |echoed: &&Check| echoed.kind == other.kind && echoed.scope.program == other.scope.program;
        let mut echoed = self.entry.judgement().echoed.iter().filter(is_alike).peekable();
        echoed.peek().is_some() && echoed.all(|echoed| echoed.misses(other))
    }
}

fn compiles(wide: &Check, narrow: &Check) -> bool {
    wide.kind == CheckKind::Test && matches!(narrow.kind, CheckKind::Build | CheckKind::TypeCheck)
}
