use std::fmt::Write;

use super::console::{BAD, BOLD, GOOD, WARNING};
use super::{Answer, Console, Format};
use crate::error::Result;
use crate::install::{self, Diagnosis, Verdict};
use crate::redact::Redactor;
use crate::settings::{Context, Environment};
use crate::text::prose;

/// Check each agent's connection, try its hooks, and name the fix for what is broken
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

#[derive(serde::Serialize)]
struct Printed<'a> {
    problems: usize,
    findings: &'a [Diagnosis],
}

pub fn run(args: Args, env: &Environment, console: &Console) -> Result<Answer> {
    // Broken settings are among the findings, and must not keep them from being shown.
    let redactor = Context::load(env.clone()).and_then(|context| Redactor::new(&context.settings));
    let redactor = redactor.unwrap_or_default();
    let mut findings = install::examine(env);
    for finding in &mut findings {
        finding.text = redactor.clean(&finding.text);
        finding.fix = finding.fix.as_deref().map(|fix| redactor.clean(fix));
    }
    let problems = findings.iter().filter(|finding| finding.verdict == Verdict::Problem).count();
    console.report(args.format, &Printed { problems, findings: &findings }, || text(&findings, problems))?;
    Ok(if problems == 0 { Answer::Yes } else { Answer::No })
}

fn text(findings: &[Diagnosis], problems: usize) -> String {
    let mut text = String::new();
    for group in findings.chunk_by(|a, b| a.subject == b.subject) {
        let _ = writeln!(text, "{BOLD}{}{BOLD:#}", group[0].subject);
        for finding in group {
            let (style, word) = match finding.verdict {
                Verdict::Ok => (GOOD, "ok"),
                Verdict::Note => (WARNING, "note"),
                Verdict::Problem => (BAD, "problem"),
            };
            let fix = finding.fix.as_ref().map(|fix| format!("\nfix: {fix}")).unwrap_or_default();
            let lines = format!("{}{fix}", finding.text).replace('\n', &format!("\n{:11}", ""));
            let _ = writeln!(text, "  {style}{word:<9}{style:#}{lines}");
        }
        text.push('\n');
    }
    text + &if problems == 0 { "No problems.".into() } else { format!("{}.", prose::count(problems, "problem")) }
}
