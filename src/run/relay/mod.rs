//! `run --relay`: agents work on one task in legs, each from the handoff of the last, until it is verified.
//!
//! `leg` runs one, `zone` stops an agent whose context has grown too long, `roster` and `reset` know
//! who is limited and until when, and `journal` keeps the folder from which the same command goes on.

mod journal;
mod leg;
mod reset;
mod roster;
mod zone;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use journal::Journal;
use roster::Roster;
use serde::Serialize;

use super::Progress;
use super::headless::assignment::Assignment;
use super::headless::{self, Order, Site, Worker};
use super::verify;
use crate::document::Outcome;
use crate::document::{Kind, Ref, marks};
use crate::error::{Error, Result};
use crate::evidence::run_folder::relay::{self, Leg, LegEnding, RelayEnd};
use crate::files::paths;
use crate::settings::Context;
use crate::store::Checked;
use crate::text::prose;

const DEFAULT_TIME: Duration = Duration::from_hours(8);
/// A deadline must fit in an `Instant`.
const LONGEST_TIME: Duration = Duration::from_hours(24 * 365);
const MOST_IDLE_LEGS: usize = 2;
/// The code that a shell gives for an unknown program.
const NOT_FOUND: i32 = 127;
const PASSED_AT_FIRST: &str = "The Verify commands passed before any work, so they do not show that the task is done.";

/// They count from the start of each call, also of one that goes on.
pub struct Bounds {
    pub legs: usize,
    /// For the step that is under way when the context leaves the smart zone, and again for the notes.
    pub grace: Duration,
    /// Whether to wait when every agent is limited.
    pub waits: bool,
}

#[derive(Serialize)]
pub struct Report {
    pub end: RelayEnd,
    pub reason: String,
    pub legs: Vec<Leg>,
    pub folder: PathBuf,
    /// As they stood after the last leg.
    pub commands: Vec<Checked>,
    /// The latest handoff.
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    /// The line to paste into any agent.
    pub prompt: String,
    #[serde(skip)]
    lines: Vec<String>,
    #[serde(skip)]
    pub is_success: bool,
}

impl Report {
    pub fn text(&self) -> String {
        let Self { reason, prompt, .. } = self;
        let legs: String = self.lines.iter().map(|line| format!("{line}\n")).collect();
        let (commands, folder) = (verify::list(&self.commands), self.folder.display());
        let advice = if self.is_success { "" } else { " The same command goes on from there." };
        format!("{legs}\n{reason}\n{commands}The relay is kept in {folder}.{advice}\n\n{prompt}\n")
    }
}

/// `workers` are in the order of preference, and the order's timeout is for the whole relay.
pub fn run(
    context: &Context,
    workers: &[Worker],
    order: &Order,
    bounds: &Bounds,
    progress: Progress,
) -> Result<Report> {
    let assignment = Assignment::of(context, order.target, order.trusted)?;
    if assignment.given.as_ref().is_some_and(|entry| entry.written.kind == Kind::Fork) {
        return Err(
            Error::new("a fork is one side task with one return, so it cannot be relayed").hint("leave out --relay")
        );
    }
    let project = context.in_folder(assignment.job.existing_folder()?)?;
    let site = Site::open(context, &project, &assignment, progress)?;
    let folder = order.folder.map(|folder| paths::real(&context.absolute(folder)));
    let journal = Journal::open(&project, folder, &context.absolute(order.target.as_ref()), &assignment.job)?;
    let deadline = Instant::now() + order.timeout.unwrap_or(DEFAULT_TIME).min(LONGEST_TIME);
    let roster = Roster::new(workers);
    let mut race = Race { site, assignment, journal, roster, bounds, deadline, commands: Vec::new() };
    race.recover()?;
    let passed_at_first = race.journal.relay.legs.is_empty() && race.try_commands()?;
    let end = race.run_legs()?;
    race.journal.relay.end = Some(end);
    race.journal.save()?;
    Ok(race.report(end, passed_at_first))
}

/// A relay while it runs.
struct Race<'a> {
    site: Site<'a>,
    assignment: Assignment,
    journal: Journal,
    roster: Roster<'a>,
    bounds: &'a Bounds,
    deadline: Instant,
    commands: Vec<Checked>,
}

impl<'a> Race<'a> {
    /// Takes over the legs of an earlier call.
    fn recover(&mut self) -> Result<()> {
        let (number, folder) = (self.journal.relay.legs.len(), &self.journal.folder);
        if number == 0 {
            (self.site.progress)(&format!("The relay is kept in {}", folder.display()));
            return Ok(());
        }
        (self.site.progress)(&format!("Going on after leg {number} of the relay in {}", folder.display()));
        let folder = relay::leg_folder(folder, number);
        let leg = &mut self.journal.relay.legs[number - 1];
        if leg.ending == LegEnding::Running {
            let report = leg::recover(&self.site, &mut self.assignment, (&folder, leg));
            self.tell_of_leg(report)?;
        }
        Ok(())
    }

    /// Warns of commands that cannot tell whether the task is done. True if they all pass already.
    fn try_commands(&self) -> Result<bool> {
        let commands = self.site.try_commands(&self.assignment)?;
        for missing in commands.iter().filter(|checked| checked.exit_code == Some(NOT_FOUND)) {
            let command = prose::code(&missing.command);
            (self.site.progress)(&format!(
                "Warning: {command} calls a program that was not found. Unless the task adds it, no leg can pass."
            ));
        }
        let all_pass = !commands.is_empty() && commands.iter().all(|checked| checked.outcome == Outcome::Passed);
        if all_pass {
            (self.site.progress)(&format!("Warning: {PASSED_AT_FIRST}"));
        }
        Ok(all_pass)
    }

    fn run_legs(&mut self) -> Result<RelayEnd> {
        let mut idle_legs = 0;
        for _ in 0..self.bounds.legs {
            let worker = match self.next_worker() {
                Ok(worker) => worker,
                Err(end) => return Ok(end),
            };
            let leg = self.run_leg(worker)?;
            match leg.ending {
                LegEnding::Verified => return Ok(RelayEnd::Verified),
                LegEnding::Finished => return Ok(RelayEnd::Finished),
                LegEnding::Interrupted => return Ok(RelayEnd::Interrupted),
                LegEnding::OutOfTime => return Ok(RelayEnd::OutOfTime),
                // An agent that was turned away had no chance to change anything, so it was not idle.
                LegEnding::Limit => self.roster.limit(&leg.agent, leg.resets_at, self.site.project.env.now()),
                _ => idle_legs += 1,
            }
            if !leg.changed_nothing {
                idle_legs = 0;
            } else if idle_legs == MOST_IDLE_LEGS {
                return Ok(RelayEnd::NoProgress);
            }
        }
        let is_anyone_left = self.roster.available(self.site.project.env.now()).is_some();
        Ok(if is_anyone_left { RelayEnd::OutOfLegs } else { RelayEnd::Limit })
    }

    /// Who runs the next leg, or why nobody does.
    fn next_worker(&self) -> Result<&'a Worker, RelayEnd> {
        let mut now = self.site.project.env.now();
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        if let (None, Some(reset)) = (self.roster.available(now), self.roster.first_reset()) {
            let wait = reset.duration_since(now).unsigned_abs();
            if !self.bounds.waits || wait >= time_left {
                return Err(RelayEnd::Limit);
            }
            (self.site.progress)(&format!("{} Waiting until {}.", self.roster.resets(), relay::local_time(reset)));
            roster::wait(wait, &self.site.interrupts);
            now = reset;
        }
        if self.site.interrupts.happened() {
            Err(RelayEnd::Interrupted)
        } else if time_left.is_zero() {
            Err(RelayEnd::OutOfTime)
        } else {
            self.roster.available(now).ok_or(RelayEnd::Limit)
        }
    }

    fn run_leg(&mut self, worker: &Worker) -> Result<Leg> {
        let Journal { relay, folder, .. } = &mut self.journal;
        if let Some(last) = relay.legs.last() {
            let run = relay.last_run(folder).filter(|_| last.reference.is_none());
            self.assignment.carry_on(self.site.project, latest_handoff(&relay.legs), run.as_deref());
        }
        let mut leg = Leg::starting(worker.agent.name);
        relay.legs.push(leg.clone());
        let number = relay.legs.len();
        let folder = relay::leg_folder(folder, number);
        self.journal.save()?;
        (self.site.progress)(&format!("Leg {number}: {} is at work", worker.agent.title));
        let place = (folder.as_path(), &mut leg);
        let report = leg::run(&self.site, worker, &mut self.assignment, place, self.deadline, self.bounds.grace)?;
        self.journal.relay.legs[number - 1] = leg.clone();
        self.tell_of_leg(Some(report))?;
        Ok(leg)
    }

    fn tell_of_leg(&mut self, report: Option<headless::Report>) -> Result<()> {
        let relay = &self.journal.relay;
        (self.site.progress)(&relay.line(relay.legs.len()));
        if let Some(report) = report {
            let has_failed = relay.legs.last().is_some_and(|leg| leg.ending == LegEnding::ClientFailed);
            has_failed
                .then_some(&report.reason)
                .into_iter()
                .chain(&report.notices)
                .for_each(|it| (self.site.progress)(it));
            self.commands = report.commands;
        }
        self.journal.save()
    }

    fn report(self, end: RelayEnd, passed_at_first: bool) -> Report {
        let Journal { relay, folder, .. } = self.journal;
        let advice = match end {
            RelayEnd::Limit if self.bounds.waits => {
                format!(" {} The relay's legs or time end before that.", self.roster.resets())
            }
            RelayEnd::Limit => format!(" {} `--wait` waits for the first.", self.roster.resets()),
            RelayEnd::Verified if passed_at_first => format!(" {PASSED_AT_FIRST}"),
            RelayEnd::OutOfLegs => " `--legs` allows more.".into(),
            RelayEnd::OutOfTime => " `--timeout` allows more.".into(),
            _ => String::new(),
        };
        Report {
            end,
            reason: format!("{}{advice}", end.sentence()),
            lines: (1..=relay.legs.len()).map(|number| relay.line(number)).collect(),
            commands: self.commands,
            reference: latest_handoff(&relay.legs).cloned(),
            prompt: marks::resume_line(&prose::shell_word(&folder.to_string_lossy()), None),
            is_success: relay.is_done(),
            legs: relay.legs,
            folder,
        }
    }
}

fn latest_handoff(legs: &[Leg]) -> Option<&Ref> {
    legs.iter().rev().find_map(|leg| leg.reference.as_ref())
}
