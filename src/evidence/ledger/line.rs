//! A shell line with what each of its steps checks and writes. It depends on the text alone.

use super::check::{self, Check};
use super::writes::{self, Write};
use crate::evidence::shell::{self, Call, Script, Step};
use crate::settings::Settings;

#[derive(Debug)]
pub struct Line {
    pub script: Script,
    /// Each with the number of its step.
    pub checks: Vec<(usize, Check)>,
    pub writes: Vec<(usize, Write)>,
    pub commits: bool,
}

impl Line {
    pub fn parse(text: &str, settings: &Settings) -> Self {
        let script = Script::parse(text);
        let (mut checks, mut writes) = (Vec::new(), Vec::new());
        for (number, step) in script.steps.iter().enumerate() {
            checks.extend(Check::of(step, settings).map(|check| (number, check)));
            writes.extend(writes::of(&step.texts(), &step.input).into_iter().map(|write| (number, write)));
            writes.extend(step.redirects.iter().map(|path| (number, Write::File(path.clone()))));
        }
        let commits = script.steps.iter().any(|step| commits(&step.texts()));
        Self { script, checks, writes, commits }
    }

    /// The line, if it may check or write anything. Most lines only look around, and parsing is the costly part.
    pub fn parse_if_relevant(text: &str, settings: &Settings) -> Option<Self> {
        let mut only_commits = false;
        let is_relevant = |segment: &shell::Segment| {
            let words = segment.texts();
            let Some(call) = Call::of(&words) else { return !segment.redirects.is_empty() };
            only_commits |= commits(&words);
            segment.redirects.iter().any(|path| *path != "/dev/null")
                || call.inline_script().is_some()
                || call.path.contains("=\"$(")
                || !writes::of(&words, if call.is_interpreter() { text } else { "" }).is_empty()
                || check::recognise(&words, settings).is_some()
        };
        if shell::segments(text).iter().any(is_relevant) {
            return Some(Self::parse(text, settings));
        }
        // What was committed stands in the output, so a long message need not be parsed.
        only_commits.then(|| Self { commits: true, ..Self::parse("", settings) })
    }

    pub fn step(&self, number: usize) -> &Step {
        &self.script.steps[number]
    }

    pub fn is_check(&self, step: usize) -> bool {
        self.checks.iter().any(|(number, _)| *number == step)
    }

    /// Whether this step's redirect or `tee` only keeps the output of a check.
    pub fn logs_check(&self, step: usize) -> bool {
        let head = (0..=step).rfind(|&earlier| !self.step(earlier).piped_into).unwrap_or(step);
        self.is_check(head)
    }
}

fn commits(words: &[&str]) -> bool {
    Call::of(words)
        .is_some_and(|call| call.program == "git" && matches!(call.subcommand(), "commit" | "cherry-pick" | "revert"))
}
