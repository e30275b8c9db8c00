use super::{Answer, Console, Format};
use crate::error::Result;
use crate::settings::Context;
use crate::write::check;

/// Lint a handoff: missing parts, facts without evidence, dead pointers, copies, secrets
///
/// Takes any handoff, ours or not, and notes that are yet to be written. Runs nothing. Exits with 1
/// when there are findings.
#[derive(clap::Args)]
pub struct Args {
    /// A Markdown file, or a handoff's ref
    #[arg(value_name = "FILE|REF")]
    target: String,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let report = check::check(context, &args.target)?;
    console.report(args.format, &report, || report.text())?;
    Ok(if report.findings.is_empty() { Answer::Yes } else { Answer::No })
}
