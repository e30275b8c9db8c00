use super::pickup::BudgetArg;
use super::writing::SourceArgs;
use super::{Answer, Console, Format};
use crate::error::{Error, Result};
use crate::pickup;
use crate::settings::Context;

/// Print what a pickup of a session would show, and store nothing
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// What the next session should work on
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Print all of it, past a pickup's 9,500 bytes
    #[arg(long, conflicts_with = "budget")]
    all: bool,
    #[command(flatten)]
    budget: BudgetArg,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let budget = if args.all { usize::MAX } else { args.budget.bytes() };
    let pickup = args.source.write_with(context, console, args.focus, |transcript, brief| {
        let transcript =
            transcript.ok_or_else(|| Error::new("there is no session to draft").hint("handoff write --notes FILE"))?;
        pickup::preview(context, transcript, brief, budget)
    })?;
    super::pickup::report(&pickup, args.format, console)
}
