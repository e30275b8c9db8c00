//! What `move` and `rotate` share: showing a plan, or carrying it out.

use serde::Serialize;

use crate::cli::{Answer, Console, Format};
use crate::docs::relocate::Plan;
use crate::error::Result;
use crate::settings::Context;

#[derive(clap::Args)]
pub struct PlanArgs {
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    /// Only a dry run has one.
    diff: Option<String>,
}

impl PlanArgs {
    pub fn carry_out(&self, plan: &Plan, context: &Context, console: &Console) -> Result<Answer> {
        plan.unreadable.iter().for_each(|cause| console.notice(&format!("Not searched for links: {cause}")));
        plan.notices.iter().for_each(|notice| console.notice(notice));
        let diff = if self.dry_run { Some(plan.diff(context)?) } else { plan.apply().map(|()| None)? };
        let outcome = Outcome { plan, diff };
        console.report(self.format, &outcome, || match &outcome.diff {
            _ if plan.files.is_empty() => format!("Nothing to move: {}.", plan.summary),
            Some(diff) => format!("Would move {}.\n\n{diff}", plan.summary),
            None => {
                let files = plan
                    .files
                    .iter()
                    .map(|file| format!("  {} {}\n", if file.created { "created" } else { "changed" }, file.name));
                format!("Moved {}.\n{}", plan.summary, files.collect::<String>())
            }
        })?;
        Ok(Answer::Yes)
    }
}
