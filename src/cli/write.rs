use std::path::PathBuf;

use super::writing::{self, SourceArgs};
use super::{Answer, Console, Format};
use crate::docs::thread::Update;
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
    #[arg(long, conflicts_with = "into")]
    temp: bool,
    /// Update the entry block of this Markdown file, or create it. It takes notes
    #[arg(long, value_name = "THREAD.md")]
    into: Option<PathBuf>,
    /// With --into, print the diff and change nothing
    #[arg(long, requires = "into")]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let context =
        &if args.temp { Context::load(context.env.clone().with("HANDOFF_DIR", "temp"))? } else { context.clone() };
    if let Some(thread) = args.into.as_deref().filter(|_| args.dry_run) {
        let preview = args.source.write_with(context, console, args.focus, |transcript, brief| {
            Update::plan(context, transcript, brief, thread)?.preview()
        })?;
        preview
            .findings
            .iter()
            .map(ToString::to_string)
            .chain(preview.notices.clone())
            .for_each(|notice| console.notice(&notice));
        console.report(args.format, &preview, || preview.diff.clone())?;
        return Ok(Answer::Yes);
    }
    let receipt = args.source.write_with(context, console, args.focus, |transcript, brief| match &args.into {
        Some(thread) => Update::plan(context, transcript, brief, thread)?.apply(transcript),
        None => write::handoff(context, transcript, brief),
    })?;
    writing::report(&receipt, args.format, console)
}
