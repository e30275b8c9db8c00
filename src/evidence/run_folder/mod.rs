//! The folder that a headless run leaves, whoever started it.
//!
//! `log` reads the end of its output, and `claim` finds what the run says of itself there. A claim
//! proves nothing: only `verify` makes a run [`Verdict::Verified`]. `relay` holds several runs of one task.

mod claim;
mod log;
pub mod relay;

use std::fmt;
use std::path::{Path, PathBuf};

pub use claim::Claim;
use jiff::Timestamp;
pub use log::Log;
use serde::Serialize;

use super::{Outcome, came_with_repository};
use crate::agents::RunEnding;
use crate::error::{Error, OrError, Result};
use crate::files::{self, Limit};
use crate::settings::{Context, Project};

pub const TASK: &str = "task.md";
pub const LOG: &str = "out.log";
pub const EXIT_CODE: &str = "exit_code";
pub const CWD: &str = "cwd";
pub const SESSION_ID: &str = "session_id";
pub const FILES: [&str; 5] = [TASK, LOG, EXIT_CODE, CWD, SESSION_ID];

/// The exit codes that `timeout` and a shell give.
pub const TIMED_OUT: i32 = 124;
pub const INTERRUPTED: i32 = 130;

/// Nothing in it is redacted.
pub struct RunFolder {
    /// With its links resolved.
    pub path: PathBuf,
    pub task: String,
    pub log: Log,
    /// None while it runs.
    pub exit_code: Option<i32>,
    /// When it ended, or else when it last wrote.
    pub time: Timestamp,
    pub cwd: Option<PathBuf>,
    pub session_id: Option<String>,
    pub came_with_repository: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Running,
    Failed,
    Limit,
    Unverified,
    Verified,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Running => "running",
            Self::Failed => "failed",
            Self::Limit => "limit",
            Self::Unverified => "unverified",
            Self::Verified => "verified",
        })
    }
}

impl RunFolder {
    pub fn read(context: &Context, given: &Path) -> Result<Self> {
        let path = dunce::canonicalize(given).or_error(|| format!("cannot read {}", given.display()))?;
        if !path.join(TASK).exists() && !path.join(LOG).exists() {
            return Err(Error::new(format!("{} is not a run folder: it has no {TASK} or {LOG}", given.display()))
                .hint("name a handoff's file or ref; `handoff pickup` alone finds the project's latest work"));
        }
        let has_come = |name: &&str| came_with_repository(&context.env, &given.join(name));
        let is_link = |name: &&str| path.join(name).is_symlink();
        if let Some(link) = FILES.into_iter().filter(is_link).find(has_come) {
            return Err(Error::new(format!("{} is a link that came with the repository", given.join(link).display()))
                .hint("it could lead to any file of yours; put a copy in its place"));
        }
        let text = |name: &str, limit| match path.join(name) {
            file if file.exists() => files::read_text(&file, limit),
            _ => Ok(String::new()),
        };
        let value =
            |name| text(name, Limit::NOTES).map(|text| Some(text.trim().to_owned()).filter(|text| !text.is_empty()));
        // Before the log, so that a run which ends meanwhile is not judged by half of it.
        let exit_code: Option<i32> = value(EXIT_CODE)?.map(|code| code.parse()).transpose().map_err(|_| {
            Error::new(format!("{} holds no number", path.join(EXIT_CODE).display()))
                .hint("it holds the run's exit code alone, as `echo $? > exit_code` writes it")
        })?;
        let task = text(TASK, Limit::MARKDOWN)?;
        let log = Log::read(&path.join(LOG), &task, exit_code)?;
        let modified = |name: &&str| path.join(name).metadata().ok()?.modified().ok()?.try_into().ok();
        let in_home = |cwd: String| cwd.strip_prefix("~/").map_or(path.join(&cwd), |rest| context.env.home.join(rest));
        Ok(Self {
            time: [EXIT_CODE, LOG, TASK]
                .iter()
                .skip(usize::from(exit_code.is_none()))
                .find_map(modified)
                .unwrap_or(context.env.now()),
            cwd: value(CWD)?.map(in_home).map(|cwd| dunce::canonicalize(&cwd).unwrap_or(cwd)),
            session_id: value(SESSION_ID)?.or(log.session_id.clone()),
            came_with_repository: [TASK, CWD].iter().any(has_come),
            path,
            task,
            log,
            exit_code,
        })
    }

    /// Where the run worked. It may be gone.
    pub fn work_folder(&self, context: &Context) -> PathBuf {
        self.cwd.clone().unwrap_or_else(|| project_of(context, &self.path))
    }

    /// `verified` is what `verify` found, if that still holds. A pass does not undo a run's own failure.
    pub fn verdict(&self, verified: Option<Outcome>) -> Verdict {
        let has_failed = match &self.log.ending {
            RunEnding::Finished => self.log.claim == Some(Claim::Fail),
            _ => true,
        };
        match (self.exit_code, verified) {
            (None, _) => Verdict::Running,
            _ if matches!(self.log.ending, RunEnding::UsageLimit { .. }) => Verdict::Limit,
            (Some(0), Some(Outcome::Passed)) if !has_failed => Verdict::Verified,
            (Some(0), Some(Outcome::Unknown) | None) if !has_failed => Verdict::Unverified,
            _ => Verdict::Failed,
        }
    }
}

/// The project that the documents in `folder` speak of: its checkout, or else the caller's project.
pub fn project_of(context: &Context, folder: &Path) -> PathBuf {
    let around = Project::around(folder);
    if around.in_git { around.root } else { context.project.root.clone() }
}

/// Whether `file` is a run's record, and so no part of the project's work.
pub fn is_record(file: &Path) -> bool {
    let is_one_of = |names: &[&str], marks: [&str; 2]| {
        names.iter().any(|name| file.ends_with(name)) && marks.iter().all(|name| file.with_file_name(name).is_file())
    };
    let of_relay = [relay::RELAY, relay::RELAY_LOCK];
    is_one_of(&FILES, [TASK, LOG]) || is_one_of(&of_relay, of_relay)
}
