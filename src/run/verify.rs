//! Running a target's Verify commands, and recording what they showed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Serialize;

use super::Progress;
use super::job::Job;
use super::output::Cleaner;
use super::process::{End, Running, Streams};
use crate::error::{Error, OrError, Result};
use crate::evidence::{Outcome, Rerun};
use crate::pickup::{Target, verified};
use crate::platform::process::Interrupts;
use crate::redact::{self, Redactor};
use crate::settings::Context;
use crate::store::{Checked, Event, Store, Verification};
use crate::text::prose;

/// Of a command's output, at least this much of the end is judged.
const KEPT_BYTES: usize = 2 << 20;
const BROKEN_PIPE: i32 = 141;

#[derive(Serialize)]
pub struct Report {
    /// None when there was nothing to verify.
    pub outcome: Option<Outcome>,
    pub folder: PathBuf,
    pub commands: Vec<Checked>,
    pub notices: Vec<String>,
    #[serde(skip)]
    name: String,
}

impl Report {
    pub fn text(&self) -> String {
        let total = prose::count(self.commands.len(), "command");
        let with = |outcome| self.commands.iter().filter(|checked| checked.outcome == outcome).count();
        let conclusion = match self.outcome {
            None => format!("Nothing to verify: {} has no Verify commands.", redact::printable(&self.name)),
            Some(Outcome::Passed) => format!("Verified: {total} passed."),
            Some(Outcome::Failed) => format!("Not verified: {} of {total} failed.", with(Outcome::Failed)),
            Some(Outcome::Unknown) => format!("Not verified: {} of {total} proved nothing.", with(Outcome::Unknown)),
        };
        list(&self.commands) + &conclusion
    }
}

pub(super) fn list(commands: &[Checked]) -> String {
    commands.iter().map(|checked| format!("- {}\n", verified::describe(checked))).collect()
}

/// `timeout` is for each command; without one, the settings give it.
pub fn verify(
    context: &Context,
    target: &str,
    timeout: Option<Duration>,
    trusted: bool,
    progress: Progress,
) -> Result<Report> {
    let job = Job::of(context, &Target::named(context, target)?)?;
    job.require_trust(trusted)?;
    let mut report = Report {
        outcome: None,
        folder: job.folder.clone(),
        commands: Vec::new(),
        notices: not_run(&job),
        name: job.name.clone(),
    };
    if job.checklist.commands.is_empty() {
        return Ok(report);
    }
    let project = context.in_folder(job.existing_folder()?)?;
    let verifier = Verifier::new(&project, timeout, progress)?;
    let verification = verifier.run(&job, &listen()?)?.ok_or_else(|| {
        Error::new("interrupted: the command and all that it started were ended, and nothing is recorded")
    })?;
    (report.outcome, report.commands) = (Some(verification.outcome()), verification.commands.clone());
    report.notices.extend(record(&project, verification));
    Ok(report)
}

pub(super) fn listen() -> Result<Interrupts> {
    Interrupts::catch().or_error(|| "cannot catch Ctrl-C".into())
}

pub(super) fn not_run(job: &Job) -> Vec<String> {
    let notice = |line: &String| format!("Not run, since it does not read as a command: {}", brief(line));
    job.checklist.prose.iter().map(notice).collect()
}

/// Gives a notice if it could not.
pub(super) fn record(project: &Context, verification: Verification) -> Option<String> {
    let recorded = Store::open(project).record(Event::Verified(Box::new(verification)));
    recorded.err().map(|error| format!("This result is not recorded: {}", error.cause()))
}

pub(super) struct Verifier<'a> {
    project: &'a Context,
    redactor: Redactor,
    shell: PathBuf,
    timeout: Duration,
    progress: Progress<'a>,
}

impl<'a> Verifier<'a> {
    pub fn new(project: &'a Context, timeout: Option<Duration>, progress: Progress<'a>) -> Result<Self> {
        let shell = project.env.find_bash().ok_or_else(|| {
            Error::new("Verify commands run in `bash`, which is not on PATH").hint(if cfg!(windows) {
                "install Git for Windows, which has it, and put `git` on PATH"
            } else {
                "install it, or add its folder to PATH"
            })
        })?;
        let timeout = timeout.unwrap_or(project.settings.verify_timeout);
        Ok(Self { project, redactor: Redactor::new(&project.settings)?, shell, timeout, progress })
    }

    /// Every command, also after one has failed. None if the person interrupted.
    pub fn run(&self, job: &Job, interrupts: &Interrupts) -> Result<Option<Verification>> {
        let (commands, mut checked) = (&job.checklist.commands, Vec::new());
        (self.progress)(&format!("Verifying in {}", self.redactor.clean(&job.folder.to_string_lossy())));
        for (number, command) in commands.iter().enumerate() {
            (self.progress)(&format!("[{}/{}] $ {command}", number + 1, commands.len()));
            let Some(result) = self.check(command, &job.folder, interrupts)? else { return Ok(None) };
            checked.push(result);
        }
        let verification = verified::record_of(self.project, vec![job.subject.clone()], checked);
        let not_run = job.checklist.prose.iter().map(|words| brief(&self.redactor.clean(words))).collect();
        Ok(Some(Verification { run_ended: job.run_ended, not_run, ..verification }))
    }

    fn check(&self, line: &str, folder: &Path, interrupts: &Interrupts) -> Result<Option<Checked>> {
        let checked =
            |outcome, exit_code, detail| Ok(Some(Checked { command: line.into(), outcome, exit_code, detail }));
        if line.contains(redact::MARK) {
            let why = "It was not run, since it holds a redacted value: read that from a variable instead.";
            return checked(Outcome::Unknown, None, why.into());
        }
        let masked = tempfile::NamedTempFile::new().or_error(|| "cannot make a temporary file".into())?;
        let running = Running::start(self.command(line, folder, masked.path()), Streams::Merged)
            .or_error(|| format!("cannot start {} in {}", self.shell.display(), folder.display()))?;
        let (mut cleaner, mut output) = (Cleaner::new(&self.redactor), String::new());
        let end = running.watch(Some(self.timeout), interrupts, |line| {
            let line = cleaner.clean(line);
            (self.progress)(&format!("  {}", line.replace('\n', "\n  ")));
            output.extend([&line, "\n"]);
            if output.len() > 2 * KEPT_BYTES {
                output.drain(..output.ceil_char_boundary(output.len() - KEPT_BYTES));
            }
        });
        let code = match end {
            End::Interrupted => return Ok(None),
            End::TimedOut => {
                let limit = jiff::SignedDuration::try_from(self.timeout).unwrap_or_default();
                return checked(
                    Outcome::Failed,
                    None,
                    format!("It timed out after {limit:#}; `--timeout` allows more."),
                );
            }
            End::Code(code) => code,
        };
        let masked = std::io::read_to_string(masked).ok().and_then(|codes| codes.lines().next()?.parse().ok());
        let rerun = Rerun::judge(line, code, masked, &output, &self.project.settings);
        checked(rerun.outcome, Some(code), detail(&rerun, code, &output))
    }

    fn command(&self, line: &str, folder: &Path, masked: &Path) -> Command {
        let mut command = Command::new(&self.shell);
        command.env_clear().envs(self.project.env.variables()).env("PWD", folder).current_dir(folder);
        command.env(Rerun::FAILURES_VARIABLE, masked).args(Rerun::options(line)).args([
            "-c",
            "--",
            &Rerun::watched(line),
        ]);
        command
    }
}

fn brief(text: &str) -> String {
    prose::shorten(&prose::one_line(text), 120)
}

/// `output` is redacted.
fn detail(rerun: &Rerun, code: i32, output: &str) -> String {
    let quoted = |text: &str| prose::code(&brief(text));
    let mut detail = prose::shorten(&rerun.basis.explain(), 260);
    let summary = rerun.basis.quoted_line();
    let failures = rerun.failures.iter().filter(|failure| summary.is_none_or(|line| !line.contains(*failure)));
    let failures: Vec<_> = failures.take(3).map(|failure| quoted(failure)).collect();
    let last_line = output.lines().rfind(|line| !line.trim().is_empty());
    if code == BROKEN_PIPE {
        detail += " A reader such as `head` closed a pipe early.";
    } else if !failures.is_empty() {
        detail += &format!(" Failures: {}.", failures.join(", "));
    } else if let Some(line) = last_line.filter(|_| code != 0 && summary.is_none()) {
        detail += &format!(" Its last line was {}.", quoted(line));
    }
    detail
}
