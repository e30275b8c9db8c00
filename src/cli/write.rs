use super::writing::{self, SourceArgs};
use super::{Answer, Console, Format};
use crate::error::Result;
use crate::settings::Context;
use crate::write;

/// Store a handoff of a session, and print the line to paste into the next one
///
/// Without notes it is drafted from the transcript alone. Facts in notes are graded against the
/// transcript and git, and you are told which were demoted.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// What the next session should work on. It shapes the title, the goal, the next action and what is kept
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Keep it in the temp directory, which a reboot empties
    #[arg(long)]
    temp: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let context =
        &if args.temp { Context::load(context.env.clone().with("HANDOFF_DIR", "temp"))? } else { context.clone() };
    let receipt = args
        .source
        .write_with(context, console, args.focus, |transcript, brief| write::handoff(context, transcript, brief))?;
    writing::report(&receipt, args.format, console)
}
