use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::{Answer, Console, Format};
use crate::agents;
use crate::error::Result;
use crate::run::headless::{self, Order};
use crate::settings::{Context, Timeout};

/// Have an agent do the work headless, verify it, and write a handoff
///
/// It exits 0 only when the work is verified, or when there was nothing to verify. The client gets
/// no permission that you do not pass after `--`.
#[derive(clap::Args)]
pub struct Args {
    /// claude, codex, copilot, gemini, opencode or pi
    agent: String,
    /// A handoff's or a fork's ref, a task as FILE or FILE#ANCHOR, or an earlier run's folder
    target: String,
    /// How long the agent may work, as in 90s, 15m or 2h [default: no limit]
    #[arg(long, value_name = "TIME")]
    timeout: Option<Timeout>,
    /// Where to keep the run [default: a new folder in the private store]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Run the Verify commands of a task that came with the repository. Read them first
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    format: Format,
    /// Arguments for the client
    #[arg(last = true, value_name = "ARGUMENTS")]
    extra: Vec<OsString>,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let order = Order {
        agent: agents::named(&args.agent)?,
        target: &args.target,
        folder: args.folder.as_deref(),
        timeout: args.timeout.map(Duration::from),
        trusted: args.trust,
        extra: &args.extra,
    };
    let report = headless::run(context, &order, &|line| console.notice(line))?;
    report.notices.iter().for_each(|notice| console.notice(notice));
    console.report(args.format, &report, || report.text())?;
    Ok(if report.is_success { Answer::Yes } else { Answer::No })
}
