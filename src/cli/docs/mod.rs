//! `handoff docs`: one file a subcommand.

mod budget;
mod cost;
mod lint;
mod move_section;
mod outline;
mod plan;
mod read;
mod rotate;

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
    Cost(cost::Args),
    Budget(budget::Args),
    Lint(lint::Args),
    Move(move_section::Args),
    Rotate(rotate::Args),
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    match args.command {
        Command::Outline(args) => outline::run(args, context, console),
        Command::Budget(args) => budget::run(args, context, console),
        Command::Lint(args) => lint::run(args, context, console),
        Command::Move(args) => move_section::run(args, context, console),
        Command::Rotate(args) => rotate::run(args, context, console),
        Command::Cost(args) => cost::run(args, context, console),
        Command::Read(args) => read::run(args, context, console),
    }
}
