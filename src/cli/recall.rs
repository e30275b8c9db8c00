use super::session_arg::{SessionArg, with_spinner};
use super::{Answer, Console, Format, writing};
use crate::document::Pointer;
use crate::error::{Error, Result};
use crate::pickup::Reader;
use crate::pickup::recall::Origin;
use crate::redact::Redactor;
use crate::settings::Context;

/// Open what a handoff left out, in the transcript that it was made from
///
/// It reads the session behind the handoff that you last picked up, or else your own.
#[derive(clap::Args)]
pub struct Args {
    /// A pointer, such as e8 or 7k2mq4:e8
    pointer: String,
    #[command(flatten)]
    session: SessionArg,
    /// Print all of the event, past a pickup's 9,500 bytes
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let pointer =
        Pointer::parse(&args.pointer).ok_or_else(|| Error::new(format!("`{}` is no pointer", args.pointer)))?;
    let reader = Reader { context, caller: writing::caller(context) };
    let origin = match args.session.session {
        Some(_) => Origin { transcript: args.session.transcript(context, console)?, handoff: None },
        None => with_spinner("Reading the session", || reader.origin(pointer.handoff.as_ref()))?,
    };
    if pointer.handoff.is_none() && args.session.session.is_none() {
        console.notice(&format!("Reading {}.", origin.transcript.located));
    }
    let recalled = origin.open(&Redactor::new(&context.settings)?, pointer.event, args.all)?;
    console.report(args.format, &recalled, || recalled.to_text())?;
    Ok(Answer::Yes)
}
