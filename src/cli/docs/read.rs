use crate::cli::{Answer, Console, Format};
use crate::docs::read::{self, Subsections};
use crate::error::Result;
use crate::settings::Context;

/// Print just some sections of Markdown files
#[derive(clap::Args)]
pub struct Args {
    /// Sections, each by its GitHub anchor, number (2.1), id (BL-221), line (L120) or first words
    #[arg(value_name = "FILE#ANCHOR", required = true)]
    sections: Vec<String>,
    /// Stop at each section's first subsection
    #[arg(long)]
    shallow: bool,
    /// Print even a file or a section of more than 25,000 tokens
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let subsections = if args.shallow { Subsections::LeftOut } else { Subsections::Included };
    let reading =
        read::read(context, &args.sections, subsections, if args.all { usize::MAX } else { read::MOST_TOKENS })?;
    console.report(args.format, &reading, || reading.text())?;
    Ok(Answer::Yes)
}
