//! A whole reader from one function: the steps of a session, or of one of its ends.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::agent::{Located, Scope, Transcripts};
use super::ends::{Ending, Head, Tail};
use super::reading::lines::{JsonLines, Record};
use super::reading::steps::{self, Call, CallResult, Purpose, Step, StepKind};
use crate::error::{Error, Result};
use crate::session::{EventKind, Session};
use crate::settings::Environment;
use crate::sorting;

/// How many messages tell a session's start or its end.
pub const FEW_MESSAGES: usize = 48;

/// As [`Transcripts`], which it implements.
pub trait Stepwise: Sync {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located>;

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located>;

    /// At least the steps of `extent`.
    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading>;

    fn unknown_kinds(&self, _env: &Environment, _located: &Located) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

#[derive(Clone, Copy)]
pub enum Extent<'a> {
    Whole(&'a Environment),
    /// Up to the first request.
    Start,
    /// The last few turns.
    End,
}

#[derive(Default)]
pub struct Reading {
    pub steps: Vec<Step>,
    pub skipped_records: usize,
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
    pub title: Option<String>,
    pub headless: bool,
    pub plan_mode: bool,
    pub context_window: Option<u64>,
    /// Whether the client says that the last turn has not ended.
    pub in_flight: bool,
    /// The format's version, if it is not one that the reader was written for.
    pub unknown_version: Option<String>,
    /// As [`Session::caveats`].
    pub caveats: Vec<String>,
}

impl Extent<'_> {
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Whole(_))
    }

    /// This part of a session's `messages`.
    pub fn of<T>(self, messages: Vec<T>) -> Vec<T> {
        self.told_by(FEW_MESSAGES, messages)
    }

    /// This part of a session's `pieces`, of which a `few` tell either end.
    pub fn told_by<T>(self, few: usize, mut pieces: Vec<T>) -> Vec<T> {
        match self {
            Self::Whole(_) => {}
            Self::Start => pieces.truncate(few),
            Self::End => drop(pieces.drain(..pieces.len().saturating_sub(few))),
        }
        pieces
    }

    /// What `parse` makes of this part of a JSON Lines file, and the count of lines that were no records.
    pub fn of_lines<T: Send>(
        self,
        path: &Path,
        parse: impl Fn(Record<'_>) -> Option<T> + Sync,
        steps_of: fn(&T) -> &[Step],
    ) -> Result<(Vec<T>, usize)> {
        let lines = JsonLines::open(path)?;
        let has_request = |parsed: &T| steps_of(parsed).iter().any(|step| step.request().is_some());
        match self {
            Self::Whole(_) => steps::all_records(&lines, parse),
            Self::Start => {
                let mut found = Vec::new();
                lines.read_start(|record| {
                    found.extend(parse(record));
                    if found.last().is_some_and(has_request) {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                })?;
                Ok((found, 0))
            }
            Self::End => {
                let suffices = |parsed: &T| has_request(parsed) || steps_of(parsed).iter().any(Step::settles_size);
                Ok((steps::last_records(&lines, parse, suffices)?, 0))
            }
        }
    }
}

impl Reading {
    /// The steps of a JSON Lines file whose records stand alone.
    pub fn of_lines(path: &Path, extent: Extent<'_>, parse: impl Fn(Record<'_>) -> Vec<Step> + Sync) -> Result<Self> {
        let (records, skipped_records) =
            extent.of_lines(path, |record| Some(parse(record)).filter(|steps| !steps.is_empty()), Vec::as_slice)?;
        Ok(Self { steps: records.into_iter().flatten().collect(), skipped_records, ..Self::default() })
    }

    /// Adds the context size from a client that keeps only the latest. A compaction since the last reply outdates it.
    pub fn end_with_size(&mut self, tokens: Option<u64>) {
        let is_compacted = self.steps.iter().rev().find_map(|step| match step.kind {
            StepKind::Event(EventKind::Compaction { .. }) => Some(true),
            StepKind::Event(EventKind::Reply(_)) | StepKind::Call(_) => Some(false),
            _ => None,
        });
        if let Some(tokens) = tokens.filter(|&tokens| tokens > 0 && is_compacted == Some(false)) {
            self.steps.push(Step::new("", None, StepKind::Size(tokens)));
        }
    }

    /// Dates the last thing that happened, for a client that dates only prompts and the session itself.
    pub fn end_at(&mut self, time: Option<Timestamp>) {
        let happened = |step: &&mut Step| matches!(step.kind, StepKind::Event(_) | StepKind::Call(_));
        if let Some(last) = self.steps.iter_mut().rfind(happened) {
            last.time = last.time.or(time);
        }
    }

    /// Lets `hear` fill in the person's words from the text of each result of a question or a plan. The output of
    /// any other tool could only imitate them.
    pub fn hear_answers(&mut self, hear: impl Fn(&Purpose, &str, &mut CallResult)) {
        let mut asking = HashMap::new();
        for Step { id, kind, .. } in &mut self.steps {
            match kind {
                StepKind::Call(Call { purpose: purpose @ (Purpose::Questions(_) | Purpose::Plan(_)), .. }) => {
                    asking.insert(id.as_str(), &*purpose);
                }
                StepKind::Result(result) => {
                    if let Some(purpose) = asking.remove(id.as_str()).filter(|_| !result.failed) {
                        hear(purpose, &result.output.clone().load(), result);
                    }
                }
                _ => {}
            }
        }
    }

    /// Gives the results of background `jobs` to the `calls` that started them, which are listed by job.
    pub fn end_jobs(&mut self, jobs: Vec<(String, CallResult)>, calls: &mut HashMap<String, String>) {
        let ended = |(job, result)| Some(Step::new(&calls.remove(&job)?, None, StepKind::Result(result)));
        self.steps.extend(jobs.into_iter().filter_map(ended));
    }

    /// Puts the steps of subagents among the session's own, by their times.
    pub fn interleave(&mut self, mut delegated: Vec<Step>) {
        delegated.retain(|step| matches!(step.kind, StepKind::Call(_) | StepKind::Result(_)));
        if delegated.is_empty() {
            return;
        }
        sorting::by_key(&mut delegated, |step| step.time);
        let mut delegated = delegated.into_iter().map(|step| Step { in_subagent: true, ..step }).peekable();
        for own in std::mem::take(&mut self.steps) {
            self.steps.extend(std::iter::from_fn(|| delegated.next_if(|step| step.time < own.time)));
            self.steps.push(own);
        }
        self.steps.extend(delegated);
    }

    fn version_notice(&self, located: &Located) -> Option<String> {
        let version = self.unknown_version.as_ref()?;
        Some(format!("{located} is in an unknown version of its format ({version}), so parts of it may be missing."))
    }
}

impl<Reader: Stepwise> Transcripts for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        Stepwise::find(self, env, scope)
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        Stepwise::recognise(self, path, head)
    }

    fn read(&self, env: &Environment, located: &Located) -> Result<Session> {
        let reading = self.reading(located, Extent::Whole(env))?;
        if let Some(version) = reading.unknown_version.as_ref().filter(|_| reading.steps.is_empty()) {
            return Err(unknown_version(located, version));
        }
        Ok(Session {
            agent: located.agent.name,
            id: located.id.clone(),
            caveats: reading.version_notice(located).into_iter().chain(reading.caveats).collect(),
            cwd: reading.cwd,
            branch: reading.branch,
            title: reading.title,
            headless: reading.headless,
            plan_mode: reading.plan_mode,
            skipped_records: reading.skipped_records,
            ..steps::session_of(reading.steps)
        })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        let reading = self.reading(located, Extent::End)?;
        let notice = reading.version_notice(located);
        let Reading { steps, branch, context_window, in_flight, .. } = reading;
        let tail = steps::tail_of(steps);
        Ok(Tail {
            branch,
            context_window,
            notice,
            ending: if in_flight { Ending::MidTurn } else { tail.ending },
            ..tail
        })
    }

    fn head(&self, located: &Located) -> Result<Head> {
        let reading = self.reading(located, Extent::Start)?;
        Ok(Head {
            first_request: reading.steps.iter().find_map(Step::request).map(str::to_owned),
            cwd: reading.cwd,
            branch: reading.branch,
            headless: reading.headless,
        })
    }

    fn unknown_kinds(&self, env: &Environment, located: &Located) -> Result<Vec<String>> {
        Stepwise::unknown_kinds(self, env, located)
    }
}

fn unknown_version(located: &Located, version: &str) -> Error {
    Error::new(format!("{} is in an unknown version of its format ({version})", located.path.display()))
        .hint("a newer release of handoff may read it")
}

/// For [`Reading::unknown_version`].
pub fn if_newer(version: Option<u32>, newest_known: u32) -> Option<String> {
    version.filter(|&version| version > newest_known).map(|version| version.to_string())
}
