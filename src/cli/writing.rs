//! What the commands that write or draft a document share.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::session_arg::SessionArg;
use super::spinner::with_spinner;
use super::{Answer, Console, Format};
use crate::agents;
use crate::document::SessionKey;
use crate::draft::{Brief, Transcript};
use crate::error::{Error, OrError, Result};
use crate::files::{self, Limit};
use crate::redact::Redactor;
use crate::settings::Context;
use crate::write::Receipt;

#[derive(clap::Args)]
pub struct SourceArgs {
    #[command(flatten)]
    pub session: SessionArg,
    /// The agent's own notes, as Markdown under a handoff's headings; `-` reads standard input
    #[arg(long, value_name = "FILE")]
    pub notes: Option<PathBuf>,
}

impl SourceArgs {
    /// Reads the notes and the session, and calls `write` with them. If that fails, the notes are
    /// printed, since they may exist nowhere else.
    pub fn write_with<T>(
        &self,
        context: &Context,
        console: &Console,
        focus: Option<String>,
        write: impl FnOnce(Option<&Transcript>, Brief) -> Result<T>,
    ) -> Result<T> {
        self.write_reading(true, context, console, focus, write)
    }

    /// As [`Self::write_with`], but it looks for a session only with `reads_session`.
    pub fn write_reading<T>(
        &self,
        reads_session: bool,
        context: &Context,
        console: &Console,
        focus: Option<String>,
        write: impl FnOnce(Option<&Transcript>, Brief) -> Result<T>,
    ) -> Result<T> {
        let notes = self.notes.as_deref().map(|path| read_notes(context, path)).transpose()?;
        let attempt = || {
            let read = || {
                // The project's newest session would be another terminal's, and these notes would supersede its own.
                let is_unnamed = notes.is_some() && self.session.session.is_none();
                match is_unnamed && agents::is_called_by_session(context) && caller(context).is_none() {
                    true => Err(Error::new("the calling session has no transcript")),
                    false => self.session.transcript(context, console),
                }
            };
            let transcript = match reads_session.then(read).transpose() {
                Err(error) if notes.is_some() && self.session.session.is_none() => {
                    console.notice(&format!("Going by the notes alone: {}.", error.cause()));
                    None
                }
                read => read?,
            };
            let is_live = transcript.as_ref().is_some_and(|transcript| caller(context) == Some(transcript.key()));
            let transcript =
                transcript.map(|read| if is_live { read.caught_up(context) } else { Ok(read) }).transpose()?;
            let focus = focus.filter(|focus| !focus.trim().is_empty());
            // The process is about to end, and a long session is slow to free piece by piece.
            let transcript = std::mem::ManuallyDrop::new(transcript);
            with_spinner("Drafting", || {
                write(transcript.as_ref(), Brief { focus, notes: notes.clone(), is_live, ..Brief::default() })
            })
        };
        attempt().map_err(|error| {
            match (notes.filter(|notes| !notes.trim().is_empty()), Redactor::new(&context.settings)) {
                (Some(notes), Ok(redactor)) if console.print(&redactor.clean(&notes)).is_ok() => {
                    error.hint("the notes were not saved; they are printed above")
                }
                _ => error,
            }
        })
    }
}

/// The session that runs this command, if an agent does.
pub fn caller(context: &Context) -> Option<SessionKey> {
    agents::calling_session(context).map(|located| SessionKey::new(located.agent.name, &located.id))
}

pub fn report(receipt: &Receipt, format: Format, console: &Console) -> Result<Answer> {
    receipt.notices.iter().for_each(|notice| console.notice(notice));
    console.report(format, receipt, || receipt.text())?;
    Ok(Answer::Yes)
}

fn read_notes(context: &Context, path: &Path) -> Result<String> {
    let name = path.display().to_string();
    let notes = match path == Path::new("-") {
        true => files::read_stream(std::io::stdin(), "standard input", Limit::NOTES)?,
        // As a stream, since a shell's `<(…)` is a pipe.
        false => {
            let file = File::open(context.absolute(path)).or_error(|| format!("cannot read {name}"))?;
            files::read_stream(file, &name, Limit::NOTES)?
        }
    };
    match notes.contains('\0') {
        true => Err(Error::new("the notes are not text: they hold NUL bytes").hint("save them as UTF-8")),
        false => Ok(notes),
    }
}
