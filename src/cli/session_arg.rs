//! The `--session` flag that several commands share.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::Console;
use crate::agents::{self, Located};
use crate::draft::Transcript;
use crate::error::Result;
use crate::prose;
use crate::session::Session;
use crate::settings::Context;

#[derive(clap::Args, Clone, Default)]
pub struct SessionArg {
    /// A session's id, a unique start of it, or its transcript's path [default: the calling agent's own, else the
    /// project's newest]
    #[arg(long, value_name = "ID|PATH")]
    pub session: Option<String>,
}

impl SessionArg {
    /// Chooses the session, and says which unless it was named.
    pub fn select(&self, context: &Context, console: &Console) -> Result<Located> {
        let selected = agents::select(context, self.session.as_deref())?;
        if self.session.is_none() {
            console.notice(&format!("Using {}, {}.", selected.located, selected.reason));
        }
        Ok(selected.located)
    }

    pub fn read(&self, context: &Context, console: &Console) -> Result<Session> {
        Ok(self.transcript(context, console)?.session)
    }

    pub fn transcript(&self, context: &Context, console: &Console) -> Result<Transcript> {
        let located = self.select(context, console)?;
        let session = with_spinner(&format!("Reading {located}"), || located.read(&context.env))?;
        if session.skipped_records > 0 {
            let records = prose::count(session.skipped_records, "record");
            console.notice(&format!("Skipped {records}: torn, over 64 MB or of an unknown kind."));
        }
        Ok(Transcript { located, session })
    }
}

/// Does `work`, with a spinner on a terminal once it has lasted a second.
pub fn with_spinner<T>(message: &str, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let lasts = |duration| finished.recv_timeout(duration) == Err(RecvTimeoutError::Timeout);
            if lasts(Duration::from_secs(1)) {
                let spinner = indicatif::ProgressBar::new_spinner().with_message(crate::redact::printable(message));
                while lasts(Duration::from_millis(80)) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        let _working = working;
        work()
    })
}
