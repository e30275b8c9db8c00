use super::writing::{self, SourceArgs};
use super::{Answer, Console, Format};
use crate::error::Result;
use crate::settings::Context;
use crate::write;

/// Bring a side task's findings back to the session that forked it
///
/// Notes carry what the code cannot say: findings, decisions, failed attempts. Without notes, the
/// return is drafted from the transcript of the session that did the work. It is delivered once.
#[derive(clap::Args)]
pub struct Args {
    /// The fork that this answers [default: the one that this session picked up]
    #[arg(long, value_name = "REF")]
    to: Option<String>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let to = args.to.as_deref();
    // For a person who names a fork, the records tell the session better than the project's newest does.
    let reads_session = to.is_none() || args.source.session.session.is_some() || writing::caller(context).is_some();
    let receipt = args.source.write_reading(reads_session, context, console, None, |transcript, brief| {
        write::give_back(context, transcript, brief, to)
    })?;
    writing::report(&receipt, args.format, console)
}
