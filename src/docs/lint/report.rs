//! What lint found, as data and as text. The JSON is the data itself.

use std::collections::BTreeMap;

use anstyle::Style;
use serde::Serialize;

use crate::docs::role::Role;
use crate::text::{prose, tokens};

#[derive(Debug, Serialize)]
pub struct Report {
    /// The most important first.
    pub findings: Vec<LintFinding>,
    /// How many findings a comment switched off.
    pub suppressed: usize,
    pub files: Vec<FileRole>,
    /// Those of the files that were left alone, as vendored or generated.
    pub vendored: Vec<String>,
    /// Why some files were not checked.
    pub unreadable: Vec<String>,
    /// Front matter and comments that name no role or rule, and names in the wrong case.
    pub notices: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct LintFinding {
    pub rule: &'static str,
    pub path: String,
    pub line: usize,
    pub role: Role,
    pub message: String,
    pub fix: String,
    #[serde(skip)]
    pub command: Option<String>,
    /// An estimate of the tokens that it makes a session read in vain.
    pub tokens: usize,
    /// Whether it misleads, rather than only costs.
    pub stale: bool,
    /// The other findings that its fix mends.
    pub also: Vec<Place>,
}

#[derive(Debug, Serialize)]
pub struct Place {
    pub rule: &'static str,
    pub path: String,
    pub line: usize,
}

#[derive(Debug, Serialize)]
pub struct FileRole {
    pub path: String,
    pub role: Role,
    pub lines: usize,
}

impl Report {
    /// The first `top` findings, each with its fix, and a count of the rest. Places are in the style `strong`.
    pub fn text(&self, top: usize, strong: Style) -> String {
        let (shown, rest) = self.findings.split_at(top.min(self.findings.len()));
        let mut text = String::new();
        for LintFinding { rule, path, line, role, message, fix, tokens, .. } in shown {
            let (role, tokens) = (role.name(), prose::grouped(*tokens as u64));
            text += &format!("{strong}{path}:{line}{strong:#}: {rule} ({role}, ~{tokens} tokens)\n");
            text += &format!("  {message}\n  fix: {fix}\n\n");
        }
        if !rest.is_empty() {
            let rules = tally(rest.iter().map(|finding| finding.rule));
            text += &format!("{} more ({rules}): `--all` shows them.\n", prose::grouped(rest.len() as u64));
        }
        let findings =
            if self.findings.is_empty() { "No findings".into() } else { prose::count(self.findings.len(), "finding") };
        let roles = tally(self.files.iter().map(|file| file.role.name()));
        text += &format!("{findings} in {} ({roles}).", prose::count(self.files.len(), "file"));
        if self.suppressed > 0 {
            text += &format!(" {} suppressed.", self.suppressed);
        }
        if !self.vendored.is_empty() {
            text += &format!(" {} left alone as vendored or generated.", self.vendored.len());
        }
        if !shown.is_empty() {
            text += &format!(" Costs are estimated {} tokens.", tokens::TOKENIZER);
        }
        text
    }

    /// Each file with its role.
    pub fn roles_text(&self) -> String {
        let line = |file: &FileRole| {
            let mark = if self.vendored.contains(&file.path) { " (left alone)" } else { "" };
            format!("{:<12}  {:>6}  {}{mark}\n", file.role.name(), file.lines, file.path)
        };
        self.files.iter().map(line).collect()
    }
}

fn tally<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}
