use std::path::PathBuf;

use super::{Answer, Console, Format};
use crate::error::Result;
use crate::pickup;
use crate::settings::Context;

/// Print what the next session needs to continue
#[derive(clap::Args)]
pub struct Args {
    /// A handoff file
    target: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let pickup = pickup::foreign::pick_up(context, &context.absolute(&args.target), None)?;
    console.report(args.format, &pickup, || pickup.text.clone())?;
    Ok(Answer::Yes)
}
