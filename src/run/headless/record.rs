//! Writing a run folder while the run goes on.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::assignment::Assignment;
use crate::agents::Agent;
use crate::error::{Error, OrError, Result};
use crate::evidence::run_folder::{CWD, EXIT_CODE, FILES, LOG, SESSION_ID, TASK};
use crate::settings::Context;
use crate::store::Store;
use crate::{files, platform};

pub struct Record {
    pub folder: PathBuf,
    pub session_id: Option<String>,
    /// `task.md` and `cwd`, which decide what a later `verify` runs.
    terms: [(&'static str, String); 2],
    log: File,
    log_fault: Option<io::Error>,
}

impl Record {
    pub fn open(project: &Context, named: Option<PathBuf>, agent: &Agent, assignment: &Assignment) -> Result<Self> {
        let folder = named.map_or_else(|| private_folder(project, agent), Ok)?;
        if let Some(name) = FILES.iter().find(|name| folder.join(name).symlink_metadata().is_ok()) {
            return Err(Error::new(format!("{} already holds a run's {name}", folder.display()))
                .hint("name a new folder, or leave out --folder"));
        }
        let cwd = format!("{}\n", assignment.job.folder.display());
        let terms = [(TASK, assignment.task.clone()), (CWD, cwd)];
        terms.iter().try_for_each(|(name, text)| files::create(&folder.join(name), text.as_bytes()))?;
        let log = File::create_new(folder.join(LOG)).or_error(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { folder, session_id: None, terms, log, log_fault: None })
    }

    /// A full disk is no reason to stop an agent in the middle of its work.
    pub fn log(&mut self, line: &str) {
        if let Err(fault) = self.log.write_all(format!("{line}\n").as_bytes()) {
            self.log_fault = Some(fault);
        }
    }

    pub fn name_session(&mut self, id: String) {
        // It is written again at the end, where a failure is reported.
        let _ = files::replace(&self.folder.join(SESSION_ID), format!("{id}\n").as_bytes());
        self.session_id = Some(id);
    }

    /// Puts back what the agent may have edited. The exit code comes last, since it marks the end. Gives notices.
    pub fn close(&self, worked: Result<i32>) -> Result<Vec<String>> {
        // A client that could not start gets a shell's code for that, so that its folder does not stay `running`.
        let exit_code = *worked.as_ref().unwrap_or(&127);
        let session = self.session_id.as_ref().map(|id| (SESSION_ID, format!("{id}\n")));
        for (name, text) in self.terms.iter().cloned().chain(session).chain([(EXIT_CODE, format!("{exit_code}\n"))]) {
            let path = self.folder.join(name);
            // Writing through a link that the agent left would reach beyond its sandbox.
            if path.is_symlink() {
                std::fs::remove_file(&path).or_error(|| format!("cannot remove {}", path.display()))?;
            }
            files::replace(&path, text.as_bytes())?;
        }
        worked?;
        Ok(self.log_fault.iter().map(|fault| format!("Some of {LOG} is lost: {fault}")).collect())
    }
}

fn private_folder(project: &Context, agent: &Agent) -> Result<PathBuf> {
    let runs = Store::open(project).private_folder().join("runs");
    let prefix = format!("{}-{}-", project.env.now().strftime("%Y%m%d-%H%M%S"), agent.name);
    let create = || tempfile::Builder::new().prefix(&prefix).rand_bytes(4).tempdir_in(&runs);
    let folder = platform::create_private_folder(&runs).and_then(|()| create());
    let folder = folder.or_error(|| format!("cannot write in {}", runs.display()));
    Ok(folder.map_err(|error| error.hint("name a folder for the run with --folder"))?.keep())
}
