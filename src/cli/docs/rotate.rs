use std::path::PathBuf;

use super::plan::PlanArgs;
use crate::cli::{Answer, Console};
use crate::docs::End;
use crate::docs::relocate::{self, Selection};
use crate::error::Result;
use crate::settings::Context;

/// Move a log's oldest entries to a linked file under archive/ beside it
#[derive(clap::Args)]
pub struct Args {
    /// A Markdown file of dated or numbered entries
    log: PathBuf,
    /// Keep this many of the newest entries [default: as many as fit in half of docs.log_lines]
    #[arg(long, value_name = "ENTRIES")]
    keep: Option<usize>,
    /// The end that the oldest entries are at [default: told from their dates or numbers]
    #[arg(long, value_name = "END")]
    oldest: Option<End>,
    /// Archive the entries whose status is closed, whatever their age
    #[arg(long, conflicts_with_all = ["keep", "oldest"])]
    closed: bool,
    #[command(flatten)]
    plan: PlanArgs,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let selection =
        if args.closed { Selection::Closed } else { Selection::Oldest { keep: args.keep, end: args.oldest } };
    args.plan.carry_out(&relocate::rotate(context, &args.log, selection)?, context, console)
}
