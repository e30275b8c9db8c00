use super::session_arg::SessionArg;
use super::{Answer, Console, Format};
use crate::error::Result;
use crate::pickup::{Reader, export};
use crate::settings::Context;

/// Print a handoff that stands alone, for a teammate, another machine or a pull request
///
/// It is redacted, and has no path of this machine and no command that needs its store.
/// `handoff pickup -` reads it on the other side.
#[derive(clap::Args)]
pub struct Args {
    /// A handoff's ref or a run folder [default: the project's most recent work]
    #[arg(conflicts_with = "session")]
    target: Option<String>,
    #[command(flatten)]
    session: SessionArg,
    /// Add the uncommitted work, so that `git apply` on the document restores it
    #[arg(long)]
    patch: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let export = match args.session.session {
        Some(_) => {
            let pickup = Reader::peeking(context).session(&args.session.transcript(context, console)?)?;
            export::of_pickup(context, pickup, args.patch)?
        }
        None => export::of_target(context, args.target.as_deref(), args.patch)?,
    };
    export.notices.iter().for_each(|notice| console.notice(notice));
    if args.format.json {
        console.report(args.format, &export, String::new)?;
    } else {
        // A patch must keep its carriage returns.
        console.print_verbatim(&export.text)?;
    }
    Ok(Answer::Yes)
}
