//! `handoff docs`: one file a subcommand.

mod budget;
mod outline;
mod read;

use super::{Answer, Console};
use crate::error::Result;
use crate::settings::Context;

/// Read a project's docs by section, and keep them cheap to resume from
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Outline(outline::Args),
    Read(read::Args),
    Budget(budget::Args),
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    match args.command {
        Command::Outline(args) => outline::run(args, context, console),
        Command::Budget(args) => budget::run(args, context, console),
        Command::Read(args) => read::run(args, context, console),
    }
}
