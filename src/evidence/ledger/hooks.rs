//! The checks that git's hooks ran for a commit or a push. Each counts as a run of `git hook run NAME`.

use crate::evidence::repository::commit_report;
use crate::evidence::runners::{self, Reading, Runner, Signal};
use crate::evidence::shell;
use crate::session::{Command, Exit};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    PreCommit,
    PrePush,
}

impl Hook {
    pub fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PrePush => "pre-push",
        }
    }

    /// The hook that this subcommand of git runs first.
    pub fn before(subcommand: &str) -> Option<Self> {
        match subcommand {
            "commit" => Some(Self::PreCommit),
            "push" => Some(Self::PrePush),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct HookRun {
    pub hook: Hook,
    pub passed: bool,
}

/// The hook of `possible` whose checks show in the output. One that is `failing` may also pass in silence.
pub fn shown(command: &Command, possible: &[Hook], failing: &[Hook]) -> Option<HookRun> {
    let recorded = command.output.load();
    let output = runners::plain_text(&recorded);
    let lines: Vec<&str> = output.lines().map(str::trim).collect();
    let committed = lines.iter().position(|line| commit_report(line).is_some());
    let pushed = lines.iter().position(|line| line.starts_with("To "));
    let ended_well = command.exit == Exit::Code(0) && !command.line.contains('|') && !output.contains("FAILED");
    // A tally could be any program's.
    let known: Vec<&Runner> =
        runners::ALL.iter().copied().filter(|runner| runner.style != runners::Style::Tally).collect();
    possible.iter().find_map(|&hook| {
        let (start, done) = match hook {
            Hook::PreCommit => (0, committed),
            Hook::PrePush => (committed.unwrap_or(0), pushed),
        };
        if hook == Hook::PreCommit && done.is_none() && pushed.is_some() {
            return None;
        }
        // A hook prints to standard error, which some clients record after git's report.
        let is_last =
            || lines.len() > 5 && shell::segments(&command.line).last().is_some_and(|it| it.words.contains(&"commit"));
        let end = done.filter(|_| hook == Hook::PrePush || !is_last()).unwrap_or(lines.len());
        let reading = Reading::of(lines.get(start..end)?, &known, true);
        let shows_pass = reading.pass().is_some() || failing.contains(&hook);
        let shows_failure = reading.failing().any(|mark| mark.signal != Signal::GaveUp || mark.runner.is_none());
        match (shows_failure, done) {
            (true, None) => Some(HookRun { hook, passed: false }),
            (false, _) if shows_pass && (done.is_some() || ended_well) => Some(HookRun { hook, passed: true }),
            _ => None,
        }
    })
}
