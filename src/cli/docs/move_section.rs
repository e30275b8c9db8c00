use std::path::PathBuf;

use super::plan::PlanArgs;
use crate::cli::{Answer, Console};
use crate::docs::relocate;
use crate::error::Result;
use crate::settings::Context;

/// Move a section to another file, and mend the links to and from it
#[derive(clap::Args)]
pub struct Args {
    /// The section; its subsections go with it
    #[arg(value_name = "FILE#ANCHOR")]
    section: String,
    /// The Markdown file to create or add to
    #[arg(value_name = "DEST")]
    destination: PathBuf,
    #[command(flatten)]
    plan: PlanArgs,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    args.plan.carry_out(&relocate::move_section(context, &args.section, &args.destination)?, context, console)
}
