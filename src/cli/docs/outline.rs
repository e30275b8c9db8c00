use crate::cli::{Answer, Console, Format};
use crate::docs::outline::{self, View};
use crate::document::BUDGET;
use crate::error::Result;
use crate::settings::Context;

/// List headings with their anchors, lines and token costs
#[derive(clap::Args)]
pub struct Args {
    /// A Markdown file, one section of it, or a folder
    #[arg(value_name = "FILE[#ANCHOR]|DIR", default_value = ".")]
    target: String,
    /// Fold nothing, however long the list
    #[arg(long)]
    all: bool,
    /// Start after this many rows, to see the next page of a long list
    #[arg(long, value_name = "ROWS", default_value_t = 0, conflicts_with = "json")]
    skip: usize,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let listing = outline::outline(context, &args.target)?;
    listing.unreadable.iter().for_each(|cause| console.notice(cause));
    let view = View { budget: if args.all { usize::MAX } else { BUDGET }, skip: args.skip };
    console.report(args.format, &listing, || listing.text(view))?;
    Ok(Answer::Yes)
}
