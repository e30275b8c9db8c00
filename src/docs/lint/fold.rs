//! Findings that one piece of work mends become one finding, so that each place in the top is another job.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;

use super::report::{LintFinding, Place};
use super::rules::SWEPT;
use crate::docs::role::Role;
use crate::text::prose;

const MOST_NAMED: usize = 12;

/// The first of each kind stands for the others, so `findings` come in order of rank.
pub fn folded(findings: Vec<LintFinding>) -> Vec<LintFinding> {
    let command = |finding: &LintFinding| Some((finding.path.clone(), finding.command.clone()?));
    let findings = fold(findings, command, |others| others.iter().map(|other| format!(" {}", other.message)).collect());
    let sweep = |finding: &LintFinding| {
        let folder = Path::new(&finding.path).parent()?;
        (finding.rule == SWEPT && finding.role == Role::Archive).then(|| (folder.to_owned(), finding.fix.clone()))
    };
    fold(findings, sweep, |others| {
        let place =
            |other: &LintFinding| format!("{}:{}", other.path.rsplit('/').next().unwrap_or_default(), other.line);
        let named: Vec<_> = others.iter().take(MOST_NAMED).map(place).collect();
        let end = if others.len() > MOST_NAMED { " and more, which `--json` lists." } else { "." };
        format!(
            " The same fix serves {} in this folder: {}{end}",
            prose::count(others.len(), "other place"),
            named.join(", ")
        )
    })
}

/// Joins the findings that have the same `job`. `remark` is what the first one's message says of the others.
fn fold<Job: Hash + Eq>(
    findings: Vec<LintFinding>,
    job: impl Fn(&LintFinding) -> Option<Job>,
    remark: impl Fn(&[LintFinding]) -> String,
) -> Vec<LintFinding> {
    let (mut groups, mut group_of) = (Vec::<(LintFinding, Vec<LintFinding>)>::new(), HashMap::new());
    for finding in findings {
        let index = job(&finding).map_or(groups.len(), |job| *group_of.entry(job).or_insert(groups.len()));
        match groups.get_mut(index) {
            Some((_, others)) => others.push(finding),
            None => groups.push((finding, Vec::new())),
        }
    }
    let join = |(mut first, others): (LintFinding, Vec<LintFinding>)| {
        if !others.is_empty() {
            first.message += &remark(&others);
            first.also.extend(others.into_iter().map(|LintFinding { rule, path, line, .. }| Place {
                rule,
                path,
                line,
            }));
        }
        first
    };
    groups.into_iter().map(join).collect()
}
