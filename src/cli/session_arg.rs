//! The `--session` flag that several commands share.

use super::Console;
use super::spinner::with_spinner;
use crate::agents::{self, Located};
use crate::draft::Transcript;
use crate::error::Result;
use crate::session::Session;
use crate::settings::Context;
use crate::text::prose;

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
        session.caveats.iter().for_each(|caveat| console.notice(caveat));
        Ok(Transcript { located, session })
    }
}
