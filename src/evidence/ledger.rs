//! What a session's commands prove.

use super::outcome::{Basis, CheckKind, CheckRun, Hidden, Outcome};
use crate::session::{Command, EventKind, EventNumber, Exit, Session};
use crate::settings::Settings;

pub struct Ledger<'s> {
    session: &'s Session,
    settings: &'s Settings,
}

/// A whole shell line, judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct JudgedCommand {
    pub event: EventNumber,
    pub outcome: Outcome,
    pub check: bool,
    pub stale: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub event: EventNumber,
    pub hash: String,
    pub subject: String,
}

/// A claim that checks pass, which the commands before it do not bear out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Doubt {
    /// The sentence, unredacted.
    pub claim: String,
    pub kind: DoubtKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DoubtKind {
    /// By this failing run.
    Contradicted(EventNumber),
    /// This run passed, but files changed between it and the claim.
    Stale(EventNumber),
    Unsupported,
}

/// Whether a shell line runs a test, build, lint or type-check command.
pub fn is_check(line: &str, settings: &Settings) -> bool {
    let known = ["cargo test", "go test", "npm test", "pytest", "python3 -m unittest"];
    known.into_iter().chain(settings.checks.iter().map(String::as_str)).any(|check| line.starts_with(check))
}

impl<'s> Ledger<'s> {
    pub fn of(session: &'s Session, settings: &'s Settings) -> Self {
        Self { session, settings }
    }

    /// Every command, in order.
    pub fn commands(&self) -> Vec<JudgedCommand> {
        let judge = |(event, command): (_, &Command)| {
            let (run, check) = (self.run(event, command), is_check(&command.line, self.settings));
            JudgedCommand { event, outcome: run.outcome, check, stale: check && run.stale_since.is_some() }
        };
        self.lines().map(judge).collect()
    }

    /// The latest run of each distinct check, oldest first.
    pub fn latest_checks(&self) -> Vec<CheckRun> {
        let mut runs: Vec<CheckRun> = Vec::new();
        for (event, command) in self.lines().filter(|(_, command)| is_check(&command.line, self.settings)) {
            let run = self.run(event, command);
            runs.retain(|earlier| earlier.command != run.command);
            runs.push(run);
        }
        runs
    }

    /// The latest run that vouches for a cited command.
    pub fn latest_run_of(&self, command: &str) -> Option<CheckRun> {
        self.lines().rev().map(|(event, ran)| self.run(event, ran)).find(|run| run.command == command)
    }

    /// The files that shell lines evidently wrote.
    pub fn shell_edits(&self) -> Vec<(EventNumber, String)> {
        let target = |line: &str| Some(line.split_once(" > ")?.1.split_whitespace().next()?.to_owned());
        let targets = self.lines().filter_map(|(event, command)| Some((event, target(&command.line)?)));
        targets.filter(|(_, path)| !path.starts_with('/')).collect()
    }

    pub fn commits(&self) -> Vec<Commit> {
        let commit = |(event, command): (_, &Command)| {
            let output = command.output.load();
            let (head, subject) = output.lines().find_map(|line| line.strip_prefix('[')?.split_once("] "))?;
            Some(Commit { event, hash: head.rsplit(' ').next()?.into(), subject: subject.into() })
        };
        self.lines().filter(|(_, command)| command.line.contains("git commit")).filter_map(commit).collect()
    }

    /// The claim in this reply that the commands before it do not bear out.
    pub fn doubt(&self, reply: EventNumber) -> Option<Doubt> {
        let EventKind::Reply(text) = &self.session.event(reply)?.kind else { return None };
        let claim = text.load().split_inclusive('.').find(|sentence| sentence.contains("tests pass"))?.trim().into();
        let kind = match self.latest_checks().pop() {
            Some(run) if run.outcome == Outcome::Failed => DoubtKind::Contradicted(run.event),
            Some(run) if run.outcome == Outcome::Passed => DoubtKind::Stale(run.stale_since.and(Some(run.event))?),
            _ => DoubtKind::Unsupported,
        };
        Some(Doubt { claim, kind })
    }

    fn lines(&self) -> impl DoubleEndedIterator<Item = (EventNumber, &'s Command)> {
        self.session.numbered().filter_map(|(number, event)| match &event.kind {
            EventKind::Command(command) => Some((number, &**command)),
            _ => None,
        })
    }

    fn run(&self, event: EventNumber, command: &Command) -> CheckRun {
        let output = command.output.load();
        let failure = output.lines().find(|line| line.starts_with("FAILED"));
        let (outcome, basis) = match (command.exit, command.line.contains(['|', ';']), failure) {
            (_, true, Some(line)) => (Outcome::Failed, Basis::Summary { line: line.into(), hidden_by: Hidden::Pipe }),
            (Exit::Code(0), false, _) => (Outcome::Passed, Basis::ExitCode { code: Some(0), summary: None }),
            (Exit::Code(code), false, _) => (Outcome::Failed, Basis::ExitCode { code: Some(code), summary: None }),
            _ => (Outcome::Unknown, Basis::NoSummary(Hidden::Unparsed)),
        };
        let mut later = self.session.numbered().skip(event.index());
        CheckRun {
            event,
            command: command.line.split(['|', ';']).next().unwrap_or_default().replace("2>&1", "").trim().into(),
            folder: None,
            kind: CheckKind::Test,
            outcome,
            basis,
            failures: Vec::new(),
            stale_since: later.find(|(_, event)| matches!(event.kind, EventKind::Edit { .. })).map(|(at, _)| at),
            markdown_edited_since: false,
            settled_by: None,
        }
    }
}
