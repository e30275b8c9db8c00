//! What `install` and `uninstall` share: their options and their report.

use std::fmt::Write;

use super::console::{BAD, BOLD, DIM, GOOD, WARNING};
use super::{Answer, Console, Format};
use crate::agents::setup::Level;
use crate::agents::{self, Agent};
use crate::error::{Error, Result};
use crate::install::{self, Action, Outcome, Report};
use crate::redact::{self, Redactor};
use crate::settings::{Context, Environment, Project};
use crate::text::prose;

#[derive(clap::Args)]
pub struct Options {
    /// Change this project's settings instead of your own
    #[arg(long)]
    project: bool,
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(serde::Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    report: &'a Report,
    diff: Option<&'a str>,
}

/// In the usual order, each once.
pub fn named(names: &[String]) -> Result<Vec<&'static Agent>> {
    let named = names.iter().map(|name| agents::named(name)).collect::<Result<Vec<_>>>()?;
    Ok(agents::ALL.iter().copied().filter(|agent| named.iter().any(|named| named.name == agent.name)).collect())
}

pub fn change(
    action: Action,
    chosen: &[&Agent],
    options: &Options,
    env: &Environment,
    console: &Console,
) -> Result<Answer> {
    let project = Project::around(&env.cwd);
    let level = if options.project { Level::Project(&project.root) } else { Level::User };
    let report = install::change(env, action, chosen, level, options.dry_run)?;
    let redactor = options.dry_run.then(|| Redactor::new(&Context::load(env.clone())?.settings)).transpose()?;
    let diff = redactor.map(|redactor| report.diff(&redactor));
    let printed = Printed { report: &report, diff: diff.as_deref() };
    console.report(options.format, &printed, || {
        let closing = match (action, report.texts.is_empty() && report.copy.is_none()) {
            (Action::Install, true) => "Nothing changed.",
            (Action::Uninstall, true) => "Nothing to remove.",
            _ if options.dry_run => "This was a dry run: nothing changed.",
            (Action::Install, false) => {
                "In an agent's next session, say \"hand this off\". `handoff doctor` checks the setup."
            }
            (Action::Uninstall, false) => "Your handoffs stay; `handoff store` says where.",
        };
        let copy = report.copy.as_ref().map(|path| redact::printable(&install::shown(env, path)).to_string());
        let copy = copy.map_or(String::new(), |path| match action {
            Action::Install => format!("This program runs from a cache, so the agents get a copy: {path}\n"),
            Action::Uninstall => format!("The agents' copy of this program goes too: {path}\n"),
        });
        format!("{}{}{copy}{closing}", diff.as_deref().unwrap_or_default(), summary(&report, env))
    })?;

    let outcomes = report.agents.iter().flat_map(|agent| &agent.parts).map(|part| &part.outcome);
    let mut failures: Vec<_> = outcomes
        .filter_map(|outcome| match outcome {
            Outcome::Failed { reason, hints } => Some(hints.iter().fold(Error::new(reason), Error::hint)),
            _ => None,
        })
        .collect();
    failures.dedup();
    failures.iter().for_each(|failure| console.error(failure));
    match failures.len() {
        0 => Ok(Answer::Yes),
        count => Err(Error::new(format!("{} left alone; the rest is done", prose::count(count, "file")))),
    }
}

fn summary(report: &Report, env: &Environment) -> String {
    let mut text = String::new();
    for agent in report.agents.iter().filter(|agent| !agent.parts.is_empty()) {
        let _ = writeln!(text, "{BOLD}{}{BOLD:#}", agent.title);
        for part in &agent.parts {
            let (style, word, why) = match &part.outcome {
                Outcome::Added => (GOOD, "added", String::new()),
                Outcome::Updated => (GOOD, "updated", String::new()),
                Outcome::Removed => (GOOD, "removed", String::new()),
                Outcome::Unchanged => (DIM, "present", String::new()),
                Outcome::InPlugin => (DIM, "skipped", " (the plugin has it)".into()),
                Outcome::Kept { reason } => (WARNING, "kept", format!(" ({reason})")),
                Outcome::Failed { .. } => (BAD, "failed", String::new()),
            };
            let (feature, path) = (install::feature_name(part.feature), install::shown(env, &part.path));
            let _ = writeln!(text, "  {style}{word:<8}{style:#}{feature:<13}{}{why}", redact::printable(&path));
        }
        for step in &agent.by_hand {
            let _ = writeln!(text, "  {WARNING}{:<8}{WARNING:#}{step}", "to do");
        }
        text.push('\n');
    }
    text
}
