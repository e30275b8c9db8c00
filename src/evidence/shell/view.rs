//! How much of a command's output survives the pipes and redirects after it.

use super::Step;
use super::sieve::Sieve;

/// What is left of the lines that a step's [`Sieve`]s let through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Whole,
    /// The last so many lines; 0 if the count cannot be told from the output.
    Tail(usize),
    /// The first so many lines, likewise.
    Head(usize),
    /// Chosen or rewritten in a way that is not followed.
    Filtered,
    Discarded,
}

/// Where a command's standard error goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stderr {
    /// To the client, which may record it after all the line's output.
    #[default]
    Apart,
    Merged,
    Dropped,
}

impl View {
    /// What `stage` leaves of its input, unless it is a sieve.
    fn made_by(stage: &Step) -> Self {
        let args = stage.texts();
        let lines = || {
            let count = |arg: &&str| arg.trim_start_matches("--lines=").trim_start_matches(['-', 'n']).parse().ok();
            if args.iter().any(|arg| arg.starts_with("-c")) { 0 } else { args.iter().find_map(count).unwrap_or(10) }
        };
        let is_colour = |script: &str| ["s/\\x1b", "s/\\x1B", "s/\\033"].iter().any(|start| script.starts_with(start));
        match (stage.program(), args.get(1..).unwrap_or_default()) {
            ("cat" | "tee" | "less" | "more", _) | ("tr", ["-d", "\\r"]) => Self::Whole,
            ("sed", [script] | [_, script]) if is_colour(script) && !script.contains("; ") => Self::Whole,
            ("cut", [.., range]) if leading_count(range, "1-", "").is_some_and(|width| width >= 80) => Self::Whole,
            ("sed", ["-n", range, ..]) => leading_count(range, "1,", "p").map_or(Self::Filtered, Self::Head),
            // `tail -n +5` and `head -n -5` count what they drop.
            ("tail", args) if args.iter().any(|arg| arg.contains('+')) => Self::Filtered,
            ("head", [.., "-n", count]) if count.starts_with('-') => Self::Filtered,
            ("tail", _) => Self::Tail(lines()),
            ("head", _) => Self::Head(lines()),
            _ => Self::Filtered,
        }
    }

    /// This view, given the count of lines that came of it: a limit that was not reached cut nothing.
    pub fn given(self, lines: usize) -> Self {
        // Clients trim blank lines from both ends.
        let trimmed = if lines == 0 { 1 } else { 2 };
        match self {
            Self::Head(limit) | Self::Tail(limit) if lines + trimmed < limit => Self::Whole,
            view => view,
        }
    }
}

/// The 80 of `1,80p` or `-c1-80`.
fn leading_count(range: &str, opening: &str, closing: &str) -> Option<usize> {
    range.trim_start_matches("-c").strip_prefix(opening)?.strip_suffix(closing)?.parse().ok()
}

impl Step {
    /// Narrows this step's view by a `stage` that reads its output.
    pub(super) fn pipe_through(&mut self, stage: &Step) {
        if stage.view == View::Discarded {
            self.view = View::Discarded;
        } else if let Some(sieve) = Sieve::of(stage) {
            self.sieves.push(sieve);
            self.view = match self.view {
                View::Tail(_) => View::Tail(0),
                View::Head(_) => View::Head(0),
                view => view,
            };
        } else {
            let next = View::made_by(stage);
            self.shares_cut |= self.repeats && next != View::Whole;
            self.view = match (self.view, next) {
                (View::Discarded, _) => View::Discarded,
                (view, View::Whole) | (View::Whole, view) => view,
                (View::Tail(first), View::Tail(second)) => View::Tail(first.min(second)),
                _ => View::Filtered,
            };
        }
    }

    /// Whether all that it prints reaches the transcript.
    pub fn is_shown_whole(&self) -> bool {
        self.view == View::Whole && self.sieves.is_empty()
    }

    /// Whether this step prints a file that `writer`'s output went to.
    pub fn shows_log_of(&self, writer: &Step) -> bool {
        self.shows_files() && self.words.iter().any(|word| writer.redirects.contains(&word.text))
    }

    pub fn shows_files(&self) -> bool {
        matches!(self.program(), "cat" | "tail" | "head" | "grep" | "egrep" | "rg" | "sed" | "awk")
            && !self.piped_into
            && self.view != View::Discarded
    }
}

/// In `check > log; tail log`, the later step is the view of the earlier one.
pub(super) fn follow_logs(steps: &mut [Step]) {
    for at in 0..steps.len() {
        let [writer, later @ ..] = &mut steps[at..] else { continue };
        let reader = later.iter().position(|step| writer.view == View::Discarded && step.shows_log_of(writer));
        let Some(reader) = reader else { continue };
        (writer.view, writer.shown_by) = (View::Whole, Some(at + 1 + reader));
        writer.pipe_through(&later[reader]);
        later[reader + 1..].iter().take_while(|step| step.piped_into).for_each(|stage| writer.pipe_through(stage));
    }
}
