use super::session_arg::SessionArg;
use super::spinner::with_spinner;
use super::{Answer, Console, Format, writing};
use crate::error::Result;
use crate::pickup::{Pickup, Reader};
use crate::settings::Context;

/// Print what the next session needs to continue, and what has changed since
///
/// With no target it takes the project's most recent work, and drafts a handoff if nobody wrote one.
/// It never runs a document's commands.
#[derive(clap::Args)]
pub struct Args {
    /// A handoff's ref, anyone's handoff as FILE or FILE#ANCHOR, or a run folder
    #[arg(conflicts_with = "session")]
    target: Option<String>,
    #[command(flatten)]
    session: SessionArg,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let reader = Reader::new(context, writing::caller(context));
    let pickup = match args.session.session {
        Some(_) => reader.session(&args.session.transcript(context, console)?)?,
        None => with_spinner("Picking up", || reader.pick_up(args.target.as_deref()))?,
    };
    report(&pickup, args.format, console)
}

pub fn report(pickup: &Pickup, format: Format, console: &Console) -> Result<Answer> {
    pickup.notices.iter().for_each(|notice| console.notice(notice));
    console.report(format, pickup, || pickup.text.clone())?;
    Ok(Answer::Yes)
}
