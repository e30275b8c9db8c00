//! Which lines of a shell line's output each of its steps may have printed.
//!
//! Agents put `echo "== lint =="` between their commands. Where such a line is found, it parts their output.

use std::ops::Range;

use crate::evidence::shell::{Stderr, Step};

pub struct Portions {
    /// The steps whose echo was found, each with its line. Both are in order.
    marks: Vec<(usize, usize)>,
    lines: usize,
}

/// What one step may have printed.
pub struct Portion {
    pub lines: Range<usize>,
    /// The steps that print into the same lines.
    pub steps: Range<usize>,
    /// Where else a client may have put its standard error: last, or first if the line failed.
    pub strays: Vec<Range<usize>>,
}

impl Portions {
    pub fn of(steps: &[Step], output: &[&str]) -> Self {
        let echoes: Vec<_> = steps.iter().enumerate().filter_map(|(at, step)| Some((at, Echo::of(step)?))).collect();
        let mut marks: Vec<(usize, usize)> = Vec::new();
        for (step, echo) in &echoes {
            let alike: Vec<_> = echoes.iter().filter(|(_, other)| other == echo).map(|(at, _)| at).collect();
            let found: Vec<_> = (0..output.len()).filter(|&line| echo.printed(output[line])).collect();
            // A `---` may also be a program's, or an echo may not have run.
            let line = alike.iter().position(|at| *at == step).filter(|_| found.len() == alike.len());
            let line = line.map(|nth| found[nth]).filter(|&line| marks.last().is_none_or(|&(_, last)| last < line));
            marks.extend(line.map(|line| (*step, line)));
        }
        Self { marks, lines: output.len() }
    }

    pub fn is_echo(&self, line: usize) -> bool {
        self.marks.iter().any(|&(_, echo)| echo == line)
    }

    pub fn of_step(&self, steps: &[Step], number: usize, line_failed: bool) -> Portion {
        let printer = steps[number].shown_by.unwrap_or(number);
        let own = self.marks.partition_point(|&(step, _)| step < printer);
        let lines = |section: usize| {
            let start = section.checked_sub(1).map_or(0, |before| self.marks[before].1 + 1);
            start..self.marks.get(section).map_or(self.lines, |&(_, line)| line)
        };
        let first_step = own.checked_sub(1).map_or(0, |before| self.marks[before].0 + 1);
        let strays = line_failed.then_some(0).into_iter().chain([self.marks.len()]);
        let strays = strays.filter(|&section| section != own && steps[number].stderr == Stderr::Apart);
        Portion {
            lines: lines(own),
            steps: first_step..self.marks.get(own).map_or(steps.len(), |&(step, _)| step),
            strays: strays.map(lines).collect(),
        }
    }
}

/// The last line that an `echo` prints, up to its first variable.
#[derive(PartialEq, Eq)]
struct Echo {
    start: String,
    is_whole: bool,
}

impl Echo {
    fn of(step: &Step) -> Option<Self> {
        if !matches!(step.program(), "echo" | "printf") || !step.is_shown_whole() || step.repeats {
            return None;
        }
        let words = step.texts();
        let text = words[1..].strip_prefix(&["-e"]).unwrap_or(&words[1..]).join(" ").replace("\\n", "\n");
        let last = text.trim().lines().next_back()?.trim();
        let start = last.split(['$', '`', '%']).next().filter(|start| !start.is_empty())?;
        Some(Self { start: start.trim_end().into(), is_whole: start == last })
    }

    fn printed(&self, line: &str) -> bool {
        if self.is_whole { line == self.start } else { line.starts_with(&self.start) }
    }
}
