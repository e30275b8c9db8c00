use crate::cli::session_arg::SessionArg;
use crate::cli::{Answer, Console, Format};
use crate::docs::cost;
use crate::error::Result;
use crate::settings::Context;

/// Show what resuming at a document costs, or what a session read before its first edit
#[derive(clap::Args)]
pub struct Args {
    /// Where the work resumes; without it, a session is measured
    #[arg(value_name = "FILE[#ANCHOR]", conflicts_with = "session")]
    target: Option<String>,
    #[command(flatten)]
    session: SessionArg,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    if let Some(target) = &args.target {
        let cost = cost::resume_cost(context, target)?;
        console.report(args.format, &cost, || cost.text())?;
    } else {
        let cost = cost::session_cost(context, &args.session.read(context, console)?)?;
        console.report(args.format, &cost, || cost.text())?;
    }
    Ok(Answer::Yes)
}
