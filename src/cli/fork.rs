use super::writing::{self, SourceArgs};
use super::{Answer, Console, Format};
use crate::error::Result;
use crate::settings::Context;
use crate::write::{self, ForkOptions};

/// Send a side task to another session, with only what bears on it
///
/// The fork holds the requests, answers, files, commands and errors that bear on the focus, and the
/// constraints that bind all work. The other session ends with `handoff return`.
#[derive(clap::Args)]
pub struct Args {
    /// What the side task is. Name its subject as the session does
    #[arg(required_unless_present = "review")]
    focus: Option<String>,
    #[command(flatten)]
    source: SourceArgs,
    /// A skill that the other session should use; may be repeated
    #[arg(long = "skill", value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    skills: Vec<String>,
    /// Ask for an adversarial review: the goal, the diff and the author's claims, without the reasoning
    #[arg(long)]
    review: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let options = ForkOptions { skills: args.skills, review: args.review };
    let receipt = args.source.write_with(context, console, args.focus, |transcript, brief| {
        write::fork(context, transcript, brief, options)
    })?;
    writing::report(&receipt, args.format, console)
}
