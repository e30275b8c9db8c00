//! What a whole output says, in the terms of one or more runners.

use std::borrow::Cow;

use super::{Runner, Signal, tasks};
use crate::evidence::outcome::MOST_FAILURES;
use crate::text::prose;

/// No summary is this long, and minified code or JSON on one line can be megabytes.
pub(super) const LONGEST_LINE: usize = 1000;

#[derive(Debug, Clone, Copy)]
pub struct Mark<'a> {
    /// The line's place in the output.
    pub index: usize,
    pub line: &'a str,
    pub signal: Signal<'a>,
    /// `None` for a task runner's own line.
    pub runner: Option<&'static Runner>,
}

#[derive(Debug, Default)]
pub struct Reading<'a> {
    pub marks: Vec<Mark<'a>>,
}

impl<'a> Reading<'a> {
    /// `in_task`: whether a task runner stands between the `runners` and the shell.
    pub fn of(output: &[&'a str], runners: &[&'static Runner], in_task: bool) -> Self {
        let read = |index, line: &'a str| {
            let mark = |signal, runner| Mark { index, line, signal, runner };
            let mut marks = runners.iter().filter_map(|runner| Some(mark((runner.read)(line)?, Some(*runner))));
            let own = || tasks::read(line).filter(|_| in_task).map(|signal| mark(signal, None));
            // One runner's mere detail may be another's verdict.
            match marks.next() {
                Some(first) if first.signal == Signal::Detail => {
                    marks.find(|mark| mark.signal != Signal::Detail).or_else(own).or(Some(first))
                }
                first => first.or_else(own),
            }
        };
        let lines = output.iter().enumerate().filter(|(_, line)| (1..LONGEST_LINE).contains(&line.len()));
        let marks =
            lines.filter_map(|(index, line)| read(index, line).or_else(|| read(index, tasks::unlabelled(line)?)));
        let mut marks: Vec<_> = marks.collect();
        // mise closes with `Finished in 2.4s`, and reports a failure after that. Other tools time themselves so too.
        let closing = output.iter().enumerate().rfind(|(_, line)| !line.is_empty()).filter(|(index, line)| {
            in_task
                && line.starts_with("Finished in ")
                && output[..*index].iter().any(|line| line.contains("] Finished in "))
        });
        marks.extend(closing.map(|(index, line)| Mark { index, line, signal: Signal::Finished, runner: None }));
        Self { marks }
    }

    /// The lines that prove a failure.
    pub fn failing(&self) -> impl DoubleEndedIterator<Item = &Mark<'a>> {
        self.marks.iter().filter(|mark| mark.proves_failure())
    }

    pub fn passing(&self) -> impl DoubleEndedIterator<Item = &Mark<'a>> {
        self.marks.iter().filter(|mark| matches!(mark.signal, Signal::Passed | Signal::Finished))
    }

    pub fn last(&self, signal: Signal) -> Option<&Mark<'a>> {
        self.marks.iter().rfind(|mark| mark.signal == signal)
    }

    /// The line that says best that the run failed.
    pub fn failure(&self) -> Option<&Mark<'a>> {
        let by_runner = || self.failing().rfind(|mark| mark.signal == Signal::GaveUp && mark.runner.is_some());
        self.last(Signal::Failed).or_else(by_runner).or_else(|| self.failing().next())
    }

    /// The line that says best that the run passed. It stands only if there is no [`Self::failure`].
    pub fn pass(&self) -> Option<&Mark<'a>> {
        self.last(Signal::Passed).or_else(|| self.last(Signal::Finished))
    }

    /// The line that says that no test ran, unless another counts some.
    pub fn emptiness(&self) -> Option<&Mark<'a>> {
        self.last(Signal::NoTests).filter(|_| {
            self.last(Signal::Passed).is_none()
                && self.failing().all(|it| it.runner.is_none() || it.signal == Signal::GaveUp)
        })
    }

    /// The names of the first failing tests, or else the first errors.
    pub fn failures(&self) -> Vec<String> {
        let name = |mark: &Mark<'a>| if let Signal::FailingTest(name) = mark.signal { Some(name) } else { None };
        let lines = |signal| self.marks.iter().filter(|mark| mark.signal == signal).map(|mark| mark.line).collect();
        let choices: [Vec<&str>; 3] =
            [self.marks.iter().filter_map(name).collect(), lines(Signal::Error), lines(Signal::Detail)];
        let mut failures: Vec<String> = Vec::new();
        for text in choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default() {
            if failures.len() < MOST_FAILURES && !failures.iter().any(|known| known == text) {
                failures.push(text.into());
            }
        }
        failures
    }
}

impl Mark<'_> {
    /// The line without its padding, for a sentence.
    pub fn quotation(&self) -> String {
        prose::one_line(self.line.trim_matches('='))
    }

    pub fn proves_failure(&self) -> bool {
        matches!(self.signal, Signal::Failed | Signal::FailingTest(_) | Signal::Error | Signal::GaveUp)
    }
}

/// `output` without colours and cursor movements.
pub fn plain_text(output: &str) -> Cow<'_, str> {
    if output.contains('\x1b') { anstream::adapter::strip_str(output).to_string().into() } else { output.into() }
}
