//! One agent, with the arguments that the person gave it, at work on a prompt.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::Site;
use super::assignment::Assignment;
use super::record::Record;
use crate::agents::{Agent, Launcher, Scope};
use crate::document::SessionKey;
use crate::error::{Error, Result};
use crate::evidence::run_folder::{self, Verdict};
use crate::pickup::run_folder::Run;
use crate::redact::Redactor;
use crate::run::client::{self, Invocation};
use crate::run::output::Cleaner;
use crate::run::process::{End, Observer, Running, Stop, Streams};
use crate::settings::Environment;
use crate::store::{Event, Store};
use crate::text::prose;

pub struct Worker {
    pub agent: &'static Agent,
    pub launcher: &'static Launcher,
    program: PathBuf,
    /// The person's own arguments for this client, and for no other.
    extra: Vec<OsString>,
}

impl Worker {
    pub fn new(env: &Environment, agent: &'static Agent, extra: Vec<OsString>) -> Result<Self> {
        agent.require_headless("", &[])?;
        Ok(Self { agent, launcher: agent.require_launcher()?, program: client::program_of(env, agent)?, extra })
    }

    /// Gives the exit code. If `record` has a session already, the client is told to use that id.
    pub(in crate::run) fn work(
        &self,
        site: &Site,
        assignment: &Assignment,
        record: &mut Record,
        timeout: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Result<i32> {
        let naming = record.session_id.as_ref().and_then(|id| self.launcher.naming_arguments(id));
        let running = self.start(site, assignment, &assignment.prompt, naming.unwrap_or_default())?;
        self.follow(running, site, assignment, record, timeout, observer)
    }

    /// Gives `prompt` to the session of `record`, which was stopped. None if this client cannot go on in one.
    pub(in crate::run) fn resume(
        &self,
        site: &Site,
        assignment: &Assignment,
        record: &mut Record,
        prompt: &str,
        timeout: Duration,
    ) -> Option<Result<i32>> {
        let arguments = self.launcher.continuing_arguments(record.session_id.as_ref()?)?;
        let running = self.start(site, assignment, prompt, arguments);
        Some(running.and_then(|it| self.follow(it, site, assignment, record, Some(timeout), &mut |_: &str| {})))
    }

    pub(in crate::run) fn name_session(&self, site: &Site, assignment: &Assignment, record: &mut Record, id: String) {
        if let Some(entry) = &assignment.given {
            let by = Some(SessionKey::new(self.agent.name, &id));
            // The prompt says the same, should this fail.
            let _ = Store::open(site.project).record(Event::PickedUp { handoff: entry.reference().clone(), by });
        }
        record.name_session(id);
    }

    fn start(&self, site: &Site, assignment: &Assignment, prompt: &str, last: Vec<String>) -> Result<Running> {
        let env = &site.project.env;
        let mut headless = self.agent.require_headless(prompt, &self.extra)?;
        headless.arguments.extend(last.into_iter().map(OsString::from));
        let invocation = Invocation::new(env, self.launcher, headless.arguments, &assignment.job.folder);
        Running::start(invocation.command(env, &self.program), Streams::Apart { input: headless.stdin }).map_err(
            |error| {
                let is_too_long = error.kind() == std::io::ErrorKind::ArgumentListTooLong;
                let error = Error::new(format!("cannot start {}: {error}", self.program.display()));
                if is_too_long {
                    error.hint("this client takes its task as an argument: keep that short, and name files in it")
                } else {
                    error
                }
            },
        )
    }

    fn follow(
        &self,
        running: Running,
        site: &Site,
        assignment: &Assignment,
        record: &mut Record,
        timeout: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Result<i32> {
        let redactor = &Redactor::new(&site.project.settings)?;
        let cleaner = Cleaner::new(redactor);
        let mut scribe = Scribe {
            worker: self,
            site,
            assignment,
            record,
            redactor,
            cleaner,
            shown: String::new(),
            started: Timestamp::now(),
            observer,
        };
        Ok(match running.observe(timeout, &site.interrupts, &mut scribe) {
            End::Code(code) => code,
            End::TimedOut => run_folder::TIMED_OUT,
            End::Interrupted => run_folder::INTERRUPTED,
        })
    }

    /// Some clients do not refuse a call: they never offer the tool. `as_typed` words the client's arguments for ours.
    pub(in crate::run) fn permission_hint(&self, run: &Run, as_typed: impl Fn(&str) -> String) -> Option<String> {
        let may_have_lacked =
            self.extra.is_empty() && run.verdict() == Verdict::Failed && run.folder.exit_code == Some(0);
        let arguments = self.launcher.permission_arguments;
        let arguments = as_typed(arguments.filter(|_| run.folder.log.denied_calls > 0 || may_have_lacked)?);
        Some(format!(
            "Headless, {} may only do what its settings allow. To allow more, add `{arguments}`.",
            self.agent.title
        ))
    }
}

/// Keeps a client's output in the run folder, and shows what the agent is doing.
struct Scribe<'a> {
    worker: &'a Worker,
    site: &'a Site<'a>,
    assignment: &'a Assignment,
    record: &'a mut Record,
    redactor: &'a Redactor,
    cleaner: Cleaner<'a>,
    shown: String,
    started: Timestamp,
    observer: &'a mut dyn Observer,
}

impl Scribe<'_> {
    /// The session that began on our prompt since the client started.
    fn unprinted_session(&self) -> Option<String> {
        if self.worker.launcher.prints_session {
            return None;
        }
        let found =
            self.worker.agent.transcripts.find(&self.site.project.env, Scope::Under(&self.assignment.job.folder));
        let is_ours = |request: String| request == self.assignment.prompt.trim();
        let mut fresh = found.into_iter().filter(|located| located.modified >= self.started);
        fresh
            .find(|located| located.head().ok().and_then(|head| head.first_request).is_some_and(is_ours))
            .map(|it| it.id)
    }
}

impl Observer for Scribe<'_> {
    fn take(&mut self, line: &str) {
        let launcher = self.worker.launcher;
        if self.record.session_id.is_none()
            && let Some(id) = launcher.read_run(line).session_id.or_else(|| self.unprinted_session())
        {
            self.worker.name_session(self.site, self.assignment, self.record, id);
        }
        let clean = self.cleaner.clean(line);
        self.record.log(&clean);
        let doing = if line.starts_with('{') {
            launcher.progress(line).map(|doing| self.redactor.clean(&doing))
        } else {
            Some(clean)
        };
        let doing = prose::shorten(&prose::one_line(&doing.unwrap_or_default()), 160);
        if !doing.is_empty() && doing != self.shown {
            (self.site.progress)(&format!("  {doing}"));
            self.shown = doing;
        }
        self.observer.take(line);
    }

    fn wants_it_stopped(&mut self) -> Option<Stop> {
        self.observer.wants_it_stopped()
    }
}
