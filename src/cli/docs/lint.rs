use std::path::PathBuf;

use crate::cli::console::BOLD;
use crate::cli::{Answer, Console, Format};
use crate::docs::lint;
use crate::error::Result;
use crate::settings::Context;

/// How many findings are shown at first.
const TOP: usize = 20;

/// Find what makes docs stale or costly to resume from; exit 1 on findings
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders to report on [default: the whole project]
    paths: Vec<PathBuf>,
    /// Show every finding, not just the top 20
    #[arg(long)]
    all: bool,
    /// List each file's role and lines instead of the findings
    #[arg(long, conflicts_with_all = ["all", "json"])]
    roles: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let report = lint::lint(context, &args.paths)?;
    report.unreadable.iter().chain(&report.notices).for_each(|cause| console.notice(cause));
    if args.roles {
        console.print(&report.roles_text())?;
        return Ok(Answer::Yes);
    }
    console.report(args.format, &report, || report.text(if args.all { usize::MAX } else { TOP }, BOLD))?;
    Ok(if report.findings.is_empty() { Answer::Yes } else { Answer::No })
}
