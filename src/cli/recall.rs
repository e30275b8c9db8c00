use super::session_arg::SessionArg;
use super::spinner::with_spinner;
use super::{Answer, Console, Format, writing};
use crate::error::Result;
use crate::history;
use crate::pickup::Reader;
use crate::settings::Context;

/// Find what a handoff left out, in the transcripts that it was made from
///
/// It reads the session behind the handoff that you last picked up, or else your own. Words are also
/// searched for in the sessions before that one, tool output included.
#[derive(clap::Args)]
pub struct Args {
    /// Words to search for, or a pointer such as e8. With `REF:` in front, in the session behind that handoff
    #[arg(value_name = "WORDS|POINTER", required = true)]
    query: Vec<String>,
    #[command(flatten)]
    session: SessionArg,
    /// Print all of the event, or more passages, past a pickup's 9,500 bytes
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let reader = Reader::new(context, writing::caller(context));
    let session = match args.session.session.as_ref().map(|id| (id, args.session.transcript(context, console))) {
        Some((id, Err(error))) => {
            let kept = history::kept_event(&context.env, id, &args.query.join(" ")).ok_or(error)?;
            return console.report(args.format, &kept, || kept.to_text()).map(|()| Answer::Yes);
        }
        read => read.map(|(_, transcript)| transcript).transpose()?,
    };
    let recall = with_spinner("Reading the session", || reader.recall(&args.query.join(" "), session, args.all))?;
    recall.notices.iter().for_each(|notice| console.notice(notice));
    console.report(args.format, &recall, || recall.to_text())?;
    Ok(if recall.is_empty() { Answer::No } else { Answer::Yes })
}
