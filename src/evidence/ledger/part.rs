//! Reading a check's own part of the output, with the runners that may have printed it.

use super::check::Check;
use super::line::Line;
use super::portion::Portion;
use crate::evidence::outcome::CheckKind;
use crate::evidence::runners::{self, Mark, Reading, Runner, Signal, Style};
use crate::evidence::shell::View;

pub struct Part<'a> {
    pub portion: Portion,
    /// The whole output, blank outside the portion.
    pub lines: Vec<&'a str>,
}

impl<'a> Part<'a> {
    pub fn of(line: &Line, step: usize, check: &Check, portion: Portion, output: &[&'a str]) -> (Reading<'a>, Self) {
        let only = |is_kept: &dyn Fn(usize) -> bool| -> Vec<&str> {
            output.iter().enumerate().map(|(at, &text)| if is_kept(at) { text } else { "" }).collect()
        };
        let lines = only(&|at| portion.lines.contains(&at));
        if line.step(step).view == View::Discarded {
            return (Reading::default(), Self { portion, lines });
        }
        let mut reading = read(line, check, &lines);
        if reading.pass().is_none() && reading.failure().is_none() && !portion.strays.is_empty() {
            let strays = read(line, check, &only(&|at| portion.strays.iter().any(|stray| stray.contains(&at))));
            reading.marks.extend(strays.marks.into_iter().filter(Mark::proves_failure));
        }
        (reading, Self { portion, lines })
    }
}

fn read<'a>(line: &Line, check: &Check, lines: &[&'a str]) -> Reading<'a> {
    let serves = |runner: &&&Runner| {
        runner.style != Style::Tally && (check.kind == CheckKind::Other || runner.serves.contains(&check.kind))
    };
    let mut reading = match check.runner {
        Some(runner) => Reading::of(lines, &[runner], false),
        None => Reading::of(lines, &runners::ALL.iter().filter(serves).copied().collect::<Vec<_>>(), true),
    };
    if check.runner.is_none() && line.checks.len() > 1 {
        // A task runner's last words name the task, which tells several apart.
        let names = |check: &Check, text: &str| check.tasks.iter().any(|task| text.contains(task.as_str()));
        let is_another_task = |text| !names(check, text) && line.checks.iter().any(|(_, other)| names(other, text));
        reading.marks.retain(|mark| mark.runner.is_some() || !is_another_task(mark.line));
    }
    let is_silent =
        |reading: &Reading| reading.marks.iter().all(|mark| mark.signal == Signal::Detail || mark.runner.is_none());
    if is_silent(&reading) && matches!(check.kind, CheckKind::Test | CheckKind::Other) {
        reading.marks.extend(Reading::of(lines, &[&runners::FALLBACK], false).marks);
    }
    if is_silent(&reading) && check.runner.is_none() && line.checks.len() == 1 {
        // A test task that fails may have stopped in a compiler or a linter.
        let is_known = |mark: &Mark| mark.runner.is_none_or(|runner| runner.style != Style::Tally);
        let others = Reading::of(lines, runners::ALL, false).marks.into_iter();
        reading.marks.extend(others.filter(|mark| mark.proves_failure() && is_known(mark)));
    }
    reading
}
