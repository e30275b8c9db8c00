//! `run`: an agent works headless, its work is verified, and a handoff tells of it.
//!
//! `assignment` says what the agent is given, `record` keeps the run folder, and `sequel` writes what
//! the next session picks up.

mod assignment;
mod record;
mod sequel;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assignment::Assignment;
use record::Record;
use serde::Serialize;

use super::Progress;
use super::client::{self, Invocation};
use super::output::Cleaner;
use super::process::{End, Running, Streams};
use super::verify::{self, Verifier};
use crate::agents::Agent;
use crate::document::{Ref, SessionKey, marks};
use crate::error::{Error, Result};
use crate::evidence::run_folder::{self, Claim, RunFolder, Verdict};
use crate::pickup::run_folder::Run;
use crate::pickup::verified::Verified;
use crate::platform::process::Interrupts;
use crate::redact::Redactor;
use crate::settings::Context;
use crate::store::{Checked, Event, Store, Subject};
use crate::text::prose;

pub struct Order<'a> {
    pub agent: &'static Agent,
    pub target: &'a str,
    /// The run folder; by default, a new one in the private store.
    pub folder: Option<&'a Path>,
    /// For the agent's work. Each Verify command has the timeout of the settings.
    pub timeout: Option<Duration>,
    pub trusted: bool,
    /// The person's own arguments for the client.
    pub extra: &'a [OsString],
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

pub fn run(context: &Context, order: &Order, progress: Progress) -> Result<Report> {
    order.agent.require_headless("", &[])?;
    let program = client::program_of(&context.env, order.agent)?;
    let mut assignment = Assignment::of(context, order.target, order.trusted)?;
    let project = context.in_folder(assignment.job.existing_folder()?)?;
    let has_commands = !assignment.job.checklist.commands.is_empty();
    let verifier = has_commands.then(|| Verifier::new(&project, None, progress)).transpose()?;
    assignment.notices.iter().for_each(|notice| progress(notice));

    let interrupts = verify::listen()?;
    let mut record =
        Record::open(&project, order.folder.map(|folder| context.absolute(folder)), order.agent, &assignment)?;
    progress(&format!("{} is at work; the run folder is {}", order.agent.title, record.folder.display()));
    let worked = work(&project, order, &program, &assignment, &mut record, &interrupts, progress);
    // A client that could not start gets a shell's code for that, so that its folder does not stay `running`.
    let exit_code = *worked.as_ref().unwrap_or(&127);
    let mut notices = record.close(exit_code)?;
    worked?;

    let folder = RunFolder { came_with_repository: false, ..RunFolder::read(&project, &record.folder)? };
    let mut run = Run::of(context, folder)?;
    run.checklist = assignment.job.checklist.clone();
    assignment.job.run_ended = Some(run.folder.time);
    let verifier = verifier.filter(|_| !interrupts.happened());
    let verification = verifier.map(|verifier| verifier.run(&assignment.job, &interrupts)).transpose()?.flatten();
    run.verified = verification.clone().map(Verified::fresh);

    let reference = sequel::write(&run, assignment.given.as_ref())
        .inspect_err(|error| {
            notices.push(format!("No handoff is written: {}. The run folder stands in for one.", error.cause()))
        })
        .ok();
    let commands = verification.as_ref().map(|verification| verification.commands.clone()).unwrap_or_default();
    if let Some(mut verification) = verification {
        verification.subjects.push(Subject::Path { path: run.folder.path.clone(), anchor: None });
        verification.subjects.extend(reference.clone().map(Subject::Handoff));
        notices.extend(verify::record(&project, verification));
    }
    notices.extend(permission_hint(order, &run));
    let verdict = run.verdict();
    Ok(Report {
        is_success: verdict == Verdict::Verified || verdict == Verdict::Unverified && !has_commands,
        verdict,
        reason: run.grounds(),
        claim: run.folder.log.claim,
        exit_code,
        prompt: marks::resume_line(&reference.as_ref().map_or(run.name.clone(), ToString::to_string), None),
        reference,
        folder: run.folder.path,
        session_id: run.folder.session_id,
        commands,
        notices,
    })
}

/// Gives the exit code.
fn work(
    project: &Context,
    order: &Order,
    program: &Path,
    assignment: &Assignment,
    record: &mut Record,
    interrupts: &Interrupts,
    progress: Progress,
) -> Result<i32> {
    let (agent, env) = (order.agent, &project.env);
    let launcher = agent.require_launcher()?;
    let headless = agent.require_headless(&assignment.prompt, order.extra)?;
    let command = Invocation::new(env, launcher, headless.arguments, &assignment.job.folder).command(env, program);
    let redactor = Redactor::new(&project.settings)?;
    let running = Running::start(command, Streams::Apart { input: headless.stdin }).map_err(|error| {
        let is_too_long = error.kind() == std::io::ErrorKind::ArgumentListTooLong;
        let error = Error::new(format!("cannot start {}: {error}", program.display()));
        if is_too_long {
            error.hint("this client takes its task as an argument: keep that short, and name files in it")
        } else {
            error
        }
    })?;
    let (mut cleaner, mut shown) = (Cleaner::new(&redactor), String::new());
    let end = running.watch(order.timeout, interrupts, |line| {
        if record.session_id.is_none()
            && let Some(id) = launcher.read_run(line).session_id
        {
            if let Some(entry) = &assignment.given {
                let by = Some(SessionKey::new(agent.name, &id));
                // The prompt's first line says the same, should this fail.
                let _ = Store::open(project).record(Event::PickedUp { handoff: entry.reference().clone(), by });
            }
            record.name_session(id);
        }
        let clean = cleaner.clean(line);
        record.log(&clean);
        let doing = if line.starts_with('{') {
            launcher.progress(line).map(|doing| redactor.clean(&doing))
        } else {
            Some(clean)
        };
        let doing = prose::shorten(&prose::one_line(&doing.unwrap_or_default()), 160);
        if !doing.is_empty() && doing != shown {
            progress(&format!("  {doing}"));
            shown = doing;
        }
    });
    Ok(match end {
        End::Code(code) => code,
        End::TimedOut => run_folder::TIMED_OUT,
        End::Interrupted => run_folder::INTERRUPTED,
    })
}

/// Some clients do not refuse a call: they never offer the tool.
fn permission_hint(order: &Order, run: &Run) -> Option<String> {
    let may_have_lacked = order.extra.is_empty() && run.verdict() == Verdict::Failed && run.folder.exit_code == Some(0);
    let arguments =
        order.agent.launcher?.permission_arguments().filter(|_| run.folder.log.denied_calls > 0 || may_have_lacked)?;
    Some(format!(
        "Headless, {} may only do what its settings allow. To allow more, add `-- {arguments}`.",
        order.agent.title
    ))
}
