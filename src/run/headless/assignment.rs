//! What a headless agent is given, and what its work is held to.

use std::path::Path;

use crate::document::{Ref, marks};
use crate::error::Result;
use crate::pickup::run_folder::Run;
use crate::pickup::{Reader, Target, foreign};
use crate::redact::Redactor;
use crate::run::job::Job;
use crate::run::verify;
use crate::settings::Context;
use crate::store::{Entry, Store};
use crate::text::prose;

pub struct Assignment {
    /// Read before the agent starts, so that it cannot change what it is held to.
    pub job: Job,
    pub prompt: String,
    /// The task as it was written. A handoff has none.
    request: Option<String>,
    /// For `task.md`, redacted.
    pub task: String,
    /// The handoff or fork that the agent continues.
    pub given: Option<Entry>,
    pub notices: Vec<String>,
}

impl Assignment {
    pub fn of(context: &Context, target: &str, trusted: bool) -> Result<Self> {
        let mut target = Target::named(context, target)?;
        let mut pickup = None;
        if let Target::Ours(found, checkout) = &mut target {
            let (store, entry) = &mut **found;
            // Where its session has gone on, the pickup is of a newer draft.
            let newest = Reader::new(context, None).entry_in(checkout, store, entry)?;
            if let Some(reference) = newest.reference.as_ref().filter(|reference| *reference != entry.reference()) {
                **found = Store::resolve(context, reference.as_str())?;
            }
            pickup = Some(newest);
        }
        let pickup = pickup.unwrap_or_default();
        let mut job = Job::of(context, &target)?;
        let redactor = Redactor::new(&context.settings)?;
        let (prompt, request, task, given) = match target {
            Target::Ours(found, _) => {
                let entry = found.1;
                let line = marks::resume_line(entry.reference(), entry.written.focus.as_deref());
                let verify = job.checklist.block().map(|block| format!("\n## Verify\n{}\n", block.markdown()));
                let (title, quote) = (&entry.written.title, prose::quoted(&pickup.text));
                let task = format!("# Task: {title}\n\n{quote}\n{}", verify.unwrap_or_default());
                (marks::with_pickup(&line, &pickup.text), None, task, Some(entry))
            }
            Target::File { path, anchor } => {
                // A task may be kept anywhere; it is about the project that it is run in.
                job.folder = context.project.root.clone();
                let text = foreign::as_written(context, &path, anchor.as_deref())?;
                (text.clone(), Some(text.clone()), redactor.clean(&text), None)
            }
            Target::RunFolder(path) => {
                let earlier = Run::read(context, &path)?;
                if earlier.folder.came_with_repository {
                    job.folder = context.project.root.clone();
                }
                let task = &earlier.folder.task;
                let prompt = marks::with_pickup(task, &earlier.pickup(context).text);
                (prompt, Some(task.clone()), redactor.clean(task), None)
            }
        };
        job.require_trust(trusted)?;
        let notices = [pickup.notices, verify::not_run(&job)].concat();
        Ok(Self { prompt: marks::with_run_terms(&prompt), request, job, task, given, notices })
    }

    /// The same task, to go on from what earlier agents left: a handoff, a run that left none, or both.
    pub fn carry_on(&mut self, project: &Context, handoff: Option<&Ref>, run: Option<&Path>) {
        let reader = Reader::new(project, None);
        let pickup = handoff.and_then(|handoff| reader.pick_up(Some(handoff.as_str())).ok());
        let given =
            pickup.as_ref().and_then(|pickup| Store::resolve(project, pickup.reference.as_ref()?.as_str()).ok());
        let run = run.and_then(|folder| Some(Run::read(project, folder).ok()?.pickup(project)));
        let texts: Vec<_> = pickup.into_iter().chain(run).map(|pickup| pickup.text).collect();
        self.given = given.map(|(_, entry)| entry).or(self.given.take());
        let resume_line = || Some(marks::resume_line(self.given.as_ref()?.reference(), None));
        if let Some(request) = self.request.clone().or_else(resume_line).filter(|_| !texts.is_empty()) {
            self.prompt = marks::with_run_terms(&marks::with_pickup(&request, &texts.join("\n")));
        }
    }
}
