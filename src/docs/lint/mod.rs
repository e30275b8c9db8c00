//! `docs lint`: what makes a tree of docs costly to resume from, or misleading.
//!
//! [`Site`] reads the tree once and gives each file its role. Each rule in `rules/` then looks at
//! one page at a time, and returns findings as data. They are ranked here and rendered in `report`.
//! Costs are estimates: a ranking does not need the tokenizer, which would take most of the time.

mod fold;
mod report;
mod rules;
mod suppression;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;

pub use report::Report;
use report::{FileRole, LintFinding};
use rules::{FOREMOST, RULES, Rule};
use suppression::Suppressions;

use super::role::Role;
use super::site::{Page, Site};
use crate::agents::project_files;
use crate::error::{Error, Result};
use crate::markdown::FrontMatter;
use crate::settings::Context;
use crate::sorting;
use crate::text::prose;

/// Past these many findings of one kind, the rest wait until the other kinds have been shown.
const PER_RULE_IN_FILE: usize = 4;
const PER_FILE: usize = 6;
const PER_RULE: usize = 7;

/// Lints the files at or below `paths`, or else the whole project.
pub fn lint(context: &Context, paths: &[PathBuf]) -> Result<Report> {
    let site = Site::load(context, paths)?;
    let rules = enabled_rules(&site.settings.disable)?;
    let (mut findings, mut files, mut suppressed) = (Vec::new(), Vec::new(), 0);
    let (mut notices, mut vendored) = (Vec::new(), Vec::new());
    for page in site.pages.iter().filter(|page| page.is_asked_for) {
        let Site { redactor, .. } = &site;
        let path = &page.source.name;
        files.push(FileRole { path: path.clone(), role: page.role, lines: page.lines() });
        if page.is_vendored {
            vendored.push(path.clone());
            continue;
        }
        if let Some(right) = site.name_in_right_case(page).filter(|_| page.depends_on_case) {
            notices.push(format!("{path}: {}.", project_files::case_warning(right)));
        }
        let suppressions = Suppressions::of(&page.source);
        notices.extend(typos(page, &suppressions).iter().map(|typo| redactor.clean(typo)));
        for rule in &rules {
            for fault in (rule.check)(&site, page) {
                if suppressions.cover(rule.name, fault.line) {
                    suppressed += 1;
                    continue;
                }
                findings.push(LintFinding {
                    rule: rule.name,
                    path: path.clone(),
                    line: fault.line,
                    role: page.role,
                    message: redactor.clean(&fault.message),
                    fix: redactor.clean(&fault.fix.text),
                    command: fault.fix.command,
                    tokens: fault.tokens,
                    stale: rule.finds_stale_state,
                    also: Vec::new(),
                });
            }
        }
    }
    let unreadable = site.unreadable.iter().map(|error| error.cause().to_owned()).collect();
    Ok(Report { findings: ranked(findings), suppressed, files, vendored, unreadable, notices })
}

/// The overrides on `page` that have no effect.
fn typos(page: &Page, suppressions: &Suppressions) -> Vec<String> {
    let file = &page.source.name;
    let role =
        FrontMatter::of(&page.source.text).and_then(|front_matter| front_matter.value("role")).and_then(|name| {
            Some(format!(
                "{file}: {} is no role; did you mean `{}`?",
                prose::code(name),
                Role::misspelt_as(name)?.name()
            ))
        });
    let unknown = suppressions.names().filter(|name| RULES.iter().all(|rule| rule.name != *name));
    let rules = unknown.filter_map(|name| {
        let nearest = RULES.iter().min_by_key(|rule| strsim::levenshtein(name, rule.name))?.name;
        Some(format!("{file}: a comment ignores {}, which is no rule; the nearest is `{nearest}`.", prose::code(name)))
    });
    role.into_iter().chain(rules).collect()
}

fn enabled_rules(disabled: &[String]) -> Result<Vec<&'static Rule>> {
    if let Some(unknown) = disabled.iter().find(|name| RULES.iter().all(|rule| rule.name != *name)) {
        let names: Vec<_> = RULES.iter().map(|rule| rule.name).collect();
        return Err(Error::new(format!("`docs.disable` names `{unknown}`, which is no rule"))
            .hint(format!("the rules are {}", names.join(", "))));
    }
    Ok(RULES.iter().filter(|rule| disabled.iter().all(|name| name != rule.name)).collect())
}

/// Stale state first, since an agent trusts it; then by cost, but so that no rule and no file floods the top.
fn ranked(mut findings: Vec<LintFinding>) -> Vec<LintFinding> {
    sorting::by_key(&mut findings, |finding| (finding.rule != FOREMOST, !finding.stale, Reverse(finding.tokens)));
    let mut shown = HashMap::<(Option<&str>, Option<String>), usize>::new();
    let (mut first, rest): (Vec<_>, Vec<_>) = fold::folded(findings).into_iter().partition(|finding| {
        let (rule, path) = (Some(finding.rule), || Some(finding.path.clone()));
        let quotas = [((rule, path()), PER_RULE_IN_FILE), ((None, path()), PER_FILE), ((rule, None), PER_RULE)];
        let has_room = quotas.iter().all(|(kind, most)| shown.get(kind).is_none_or(|count| count < most));
        for (kind, _) in quotas.into_iter().filter(|_| has_room) {
            *shown.entry(kind).or_default() += 1;
        }
        has_room
    });
    first.extend(rest);
    first
}
