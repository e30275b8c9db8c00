use crate::cli::{Answer, Console, Format};
use crate::docs::budget;
use crate::error::Result;
use crate::settings::Context;

/// Show what an agent loads before the first prompt, and what it cuts or leaves
///
/// Exits 1 when a limit cuts something.
#[derive(clap::Args)]
pub struct Args {
    /// The agent to look at; repeat it for several [default: those in use on this machine]
    #[arg(long, value_name = "NAME")]
    agent: Vec<String>,
    /// List every file and skill, however many
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let budgets = budget::budgets(context, &args.agent)?;
    console.report(args.format, &budgets, || budgets.text(args.all))?;
    Ok(if budgets.has_cuts() { Answer::No } else { Answer::Yes })
}
