//! `run`: an agent works headless, its work is verified, and a handoff tells of it.
//!
//! `assignment` says what the agent is given, `worker` starts it, `record` keeps the run folder, and
//! `sequel` writes what the next session picks up.

pub(super) mod assignment;
pub(super) mod record;
pub(super) mod sequel;
pub(super) mod worker;

use std::path::{Path, PathBuf};
use std::time::Duration;

use assignment::Assignment;
use record::Record;
use sequel::Remarks;
use serde::Serialize;
pub use worker::Worker;

use super::Progress;
use super::verify::{self, Verifier};
use crate::document::{Ref, marks};
use crate::error::Result;
use crate::evidence::run_folder::{Claim, RunFolder, Verdict};
use crate::pickup::run_folder::Run;
use crate::pickup::verified::Verified;
use crate::platform::process::Interrupts;
use crate::settings::Context;
use crate::store::{Checked, Subject, Verification};

pub struct Order<'a> {
    pub target: &'a str,
    /// The run folder; by default, a new one in the private store.
    pub folder: Option<&'a Path>,
    /// For the agent's work. Each Verify command has the timeout of the settings.
    pub timeout: Option<Duration>,
    pub trusted: bool,
}

#[derive(Serialize)]
pub struct Report {
    pub verdict: Verdict,
    pub reason: String,
    pub claim: Option<Claim>,
    /// The client's.
    pub exit_code: i32,
    pub folder: PathBuf,
    pub session_id: Option<String>,
    pub commands: Vec<Checked>,
    /// The handoff or the return that it left.
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    /// The line to paste into any agent.
    pub prompt: String,
    pub notices: Vec<String>,
    /// Verified, or ended well with nothing to verify.
    #[serde(skip)]
    pub is_success: bool,
}

impl Report {
    pub fn text(&self) -> String {
        let Self { verdict, reason, prompt, .. } = self;
        let (commands, folder) = (verify::list(&self.commands), self.folder.display());
        format!("Verdict: {verdict}. {reason}\n{commands}The run is kept in {folder}.\n\n{prompt}\n")
    }
}

pub fn run(context: &Context, worker: &Worker, order: &Order, progress: Progress) -> Result<Report> {
    let mut assignment = Assignment::of(context, order.target, order.trusted)?;
    let project = context.in_folder(assignment.job.existing_folder()?)?;
    let site = Site::open(context, &project, &assignment, progress)?;
    let folder = order.folder.map(|folder| context.absolute(folder));
    let mut record = Record::open(&project, folder, worker.agent, &assignment)?;
    progress(&format!("{} is at work; the run folder is {}", worker.agent.title, record.folder.display()));
    let worked = worker.work(&site, &assignment, &mut record, order.timeout, &mut |_: &str| {});
    let mut notices = record.close(worked)?;
    let judged = site.judge(&mut assignment, &record.folder)?;
    let hint = worker.permission_hint(&judged.run, |arguments| format!("-- {arguments}"));
    let mut report = site.conclude(judged, &assignment, Remarks::default());
    notices.extend(report.notices.into_iter().chain(hint));
    report.notices = notices;
    Ok(report)
}

/// Where agents work, and how their work is checked.
pub(super) struct Site<'a> {
    /// The caller's.
    context: &'a Context,
    pub project: &'a Context,
    /// None with nothing to verify.
    verifier: Option<Verifier<'a>>,
    pub interrupts: Interrupts,
    pub progress: Progress<'a>,
}

/// A run that has ended, and what its Verify commands showed unless the person interrupted.
pub(super) struct Judged {
    pub run: Run,
    verification: Option<Verification>,
}

impl<'a> Site<'a> {
    pub fn open(
        context: &'a Context,
        project: &'a Context,
        assignment: &Assignment,
        progress: Progress<'a>,
    ) -> Result<Self> {
        let has_commands = !assignment.job.checklist.commands.is_empty();
        let verifier = has_commands.then(|| Verifier::new(project, None, progress)).transpose()?;
        assignment.notices.iter().for_each(|notice| progress(notice));
        Ok(Self { context, project, verifier, interrupts: verify::listen()?, progress })
    }

    /// What the Verify commands show before any work. It is not recorded.
    pub fn try_commands(&self, assignment: &Assignment) -> Result<Vec<Checked>> {
        let Some(verifier) = &self.verifier else { return Ok(Vec::new()) };
        Ok(verifier.run(&assignment.job, &self.interrupts)?.map(|it| it.commands).unwrap_or_default())
    }

    /// Runs the Verify commands for the run in `folder`.
    pub fn judge(&self, assignment: &mut Assignment, folder: &Path) -> Result<Judged> {
        let folder = RunFolder { came_with_repository: false, ..RunFolder::read(self.project, folder)? };
        let mut run = Run::of(self.context, folder)?;
        run.checklist = assignment.job.checklist.clone();
        assignment.job.run_ended = Some(run.folder.time);
        let verifier = self.verifier.as_ref().filter(|_| !self.interrupts.happened());
        let verification = verifier.map(|verifier| verifier.run(&assignment.job, &self.interrupts));
        let verification = verification.transpose()?.flatten();
        run.verified = verification.clone().map(Verified::fresh);
        Ok(Judged { run, verification })
    }

    /// Writes the run's handoff, and records what was verified.
    pub fn conclude(&self, Judged { run, verification }: Judged, assignment: &Assignment, remarks: Remarks) -> Report {
        let mut notices = Vec::new();
        let reference = sequel::write(&run, assignment.given.as_ref(), remarks)
            .inspect_err(|error| {
                notices.push(format!("No handoff is written: {}. The run folder stands in for one.", error.cause()))
            })
            .ok();
        let commands = verification.as_ref().map(|verification| verification.commands.clone()).unwrap_or_default();
        if let Some(mut verification) = verification {
            verification.subjects.push(Subject::Path { path: run.folder.path.clone(), anchor: None });
            verification.subjects.extend(reference.clone().map(Subject::Handoff));
            notices.extend(verify::record(self.project, verification));
        }
        let verdict = run.verdict();
        Report {
            is_success: verdict == Verdict::Verified || verdict == Verdict::Unverified && self.verifier.is_none(),
            verdict,
            reason: run.grounds(),
            claim: run.folder.log.claim,
            exit_code: run.folder.exit_code.unwrap_or_default(),
            prompt: marks::resume_line(&reference.as_ref().map_or(run.name.clone(), ToString::to_string), None),
            reference,
            folder: run.folder.path,
            session_id: run.folder.session_id,
            commands,
            notices,
        }
    }
}
