use std::time::Duration;

use super::{Answer, Console, Format};
use crate::document::Outcome;
use crate::error::Result;
use crate::run::verify;
use crate::settings::{Context, Timeout};

/// Run the Verify commands of a handoff or a run, and record the result for pickups
///
/// Each command runs in bash with `pipefail`, in the project's folder. It exits 1 unless all pass.
#[derive(clap::Args)]
pub struct Args {
    /// A handoff's ref, anyone's handoff as FILE or FILE#ANCHOR, or a run folder
    target: String,
    /// How long each command may take, as in 90, 90s or 15m [default: `verify.timeout`, or 10m]
    #[arg(long, value_name = "TIME")]
    timeout: Option<Timeout>,
    /// Run the commands of a document that came with the repository. Read them first
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let timeout = args.timeout.map(Duration::from);
    let report = verify::verify(context, &args.target, timeout, args.trust, &|line| console.notice(line))?;
    report.notices.iter().for_each(|notice| console.notice(notice));
    console.report(args.format, &report, || report.text())?;
    Ok(if matches!(report.outcome, None | Some(Outcome::Passed)) { Answer::Yes } else { Answer::No })
}
