//! How much of a command's output survives the pipes and redirects after it.

use super::Step;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Whole,
    /// The last so many lines.
    Tail(usize),
    /// The first so many lines.
    Head(usize),
    /// Some lines, chosen by `grep` or the like.
    Filtered,
    Discarded,
}

impl View {
    /// What is left of this view once `stage` has read it.
    pub(super) fn through(self, stage: &Step) -> Self {
        let args = stage.texts();
        let lines = || {
            let count = |arg: &&str| arg.trim_start_matches("--lines=").trim_start_matches(['-', 'n']).parse().ok();
            args.iter().find_map(count).unwrap_or(10)
        };
        let by_bytes = args.iter().any(|arg| arg.starts_with("-c"));
        let next = match stage.program().to_ascii_lowercase().as_str() {
            _ if stage.view == Self::Discarded => Self::Discarded,
            "cat" | "tee" | "less" | "more" | "out-string" | "tee-object" => Self::Whole,
            "tail" => Self::Tail(if by_bytes { 0 } else { lines() }),
            "head" => Self::Head(if by_bytes { 0 } else { lines() }),
            "select-object" | "select" if args.contains(&"-Last") => Self::Tail(lines()),
            _ => Self::Filtered,
        };
        match (self, next) {
            (Self::Discarded, _) | (_, Self::Discarded) => Self::Discarded,
            (view, Self::Whole) | (Self::Whole, view) => view,
            (Self::Tail(first), Self::Tail(second)) => Self::Tail(first.min(second)),
            _ => Self::Filtered,
        }
    }

    /// This view, given the output that came of it: a limit that was not reached cut nothing.
    pub fn given(self, output: &str) -> Self {
        // Clients trim blank lines from both ends.
        const TRIMMED: usize = 3;
        match self {
            Self::Head(limit) | Self::Tail(limit) if output.lines().count() + TRIMMED < limit => Self::Whole,
            view => view,
        }
    }
}

impl Step {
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
    for writer in 0..steps.len() {
        if steps[writer].view != View::Discarded {
            continue;
        }
        let Some(reader) = (writer + 1..steps.len()).find(|&later| steps[later].shows_log_of(&steps[writer])) else {
            continue;
        };
        let filters = steps[reader + 1..].iter().take_while(|step| step.piped_into);
        steps[writer].view = filters.fold(View::Whole.through(&steps[reader]), View::through);
    }
}
