//! A target's Verify commands, the folder that they run in, and whether they may run at all.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::evidence::run_folder::{self, Verdict};
use crate::evidence::{Checklist, came_with_repository};
use crate::files::paths;
use crate::pickup::run_folder::Run;
use crate::pickup::{Target, foreign};
use crate::settings::Context;
use crate::store::Subject;
use crate::text::prose;

pub struct Job {
    /// How messages name the target.
    pub name: String,
    pub subject: Subject,
    pub checklist: Checklist,
    pub folder: PathBuf,
    pub run_ended: Option<Timestamp>,
    came_with_repository: bool,
}

impl Job {
    pub fn of(context: &Context, target: &Target) -> Result<Self> {
        match target {
            Target::Ours(found, checkout) => {
                let (store, entry) = &**found;
                Ok(Self {
                    name: format!("handoff {}", entry.reference()),
                    subject: Subject::Handoff(entry.reference().clone()),
                    checklist: Checklist::of_document(&store.load(entry)?, &context.settings),
                    folder: checkout.clone(),
                    run_ended: None,
                    came_with_repository: false,
                })
            }
            Target::File { path, anchor } => {
                let real = dunce::canonicalize(path).unwrap_or_else(|_| path.clone());
                Ok(Self {
                    name: paths::shown(&context.env.cwd, path),
                    checklist: Checklist::of(&foreign::read(context, path, anchor.as_deref())?, &context.settings),
                    folder: run_folder::project_of(context, real.parent().unwrap_or(&real)),
                    subject: Subject::Path { path: real, anchor: anchor.clone() },
                    run_ended: None,
                    came_with_repository: came_with_repository(&context.env, path),
                })
            }
            Target::RunFolder(path) => Self::of_run(context, Run::read(context, path)?),
        }
    }

    fn of_run(context: &Context, run: Run) -> Result<Self> {
        if run.verdict() == Verdict::Running {
            let exit_code = format!("{}/{}", run.name, run_folder::EXIT_CODE);
            return Err(Error::new(format!("the run in {} is still running. {}", run.name, run.grounds()))
                .hint(format!("wait for it to end; if it has died, say so with `echo 1 > {exit_code}`")));
        }
        Ok(Self {
            name: format!("the task in {}", run.name),
            folder: run.folder.work_folder(context),
            run_ended: Some(run.folder.time),
            came_with_repository: run.folder.came_with_repository,
            subject: Subject::Path { path: run.folder.path, anchor: None },
            checklist: run.checklist,
        })
    }

    /// Shows a stranger's commands in full, and refuses them unless the person has `trusted` them.
    pub fn require_trust(&self, trusted: bool) -> Result<()> {
        if trusted || !self.came_with_repository || self.checklist.commands.is_empty() {
            return Ok(());
        }
        let lines = self.checklist.commands.iter().flat_map(|command| command.lines());
        let lines: String = lines.map(|line| format!("\n    {line}")).collect();
        let (name, folder) = (&self.name, prose::code(&self.folder.to_string_lossy()));
        Err(Error::new(format!(
            "{name} came with the repository, so nothing was run. In {folder} it would run:{lines}"
        ))
        .hint("if you are the person and have read these, pass --trust; an agent should ask first"))
    }

    pub fn existing_folder(&self) -> Result<&Path> {
        self.folder.is_dir().then_some(&*self.folder).ok_or_else(|| {
            Error::new(format!("{} belongs in {}, which is not here", self.name, self.folder.display()))
                .hint("`handoff pickup` still reads it")
        })
    }
}
