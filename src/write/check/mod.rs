//! Lints a handoff, ours or anyone's. Nothing is run, and no transcript is read.
//!
//! Each rule reads a [`Page`] and gives [`HandoffFault`]s: `shape` those about the parts, `pointers`
//! those about what leads nowhere, `content` those about facts, copies and secrets.

mod content;
mod pointers;
mod shape;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::document::{Heading, Ref};
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::markdown::{FrontMatter, Outline, Section};
use crate::redact::Redactor;
use crate::settings::{Context, Project};
use crate::sorting;
use crate::store::Store;
use crate::text::prose;

/// The text shows no more of one rule's findings; JSON has them all.
const MOST_SHOWN: usize = 20;

#[derive(Debug, Serialize)]
pub struct Report {
    /// The file or the ref, as it was given.
    pub target: String,
    /// In the order of the text.
    pub findings: Vec<HandoffFault>,
}

#[derive(Debug, Serialize)]
pub struct HandoffFault {
    pub rule: Rule,
    /// Counted from 1.
    pub line: usize,
    pub message: String,
    pub fix: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Rule {
    MissingPart,
    ManyNextActions,
    LongEntryBlock,
    NoEvidence,
    DeadPointer,
    Copy,
    Secret,
}

impl From<Rule> for &str {
    fn from(rule: Rule) -> Self {
        match rule {
            Rule::MissingPart => "missing-part",
            Rule::ManyNextActions => "many-next-actions",
            Rule::LongEntryBlock => "long-entry-block",
            Rule::NoEvidence => "no-evidence",
            Rule::DeadPointer => "dead-pointer",
            Rule::Copy => "copy",
            Rule::Secret => "secret",
        }
    }
}

impl Rule {
    fn at(self, line: usize, message: impl Into<String>, fix: impl Into<String>) -> HandoffFault {
        HandoffFault { rule: self, line, message: message.into(), fix: fix.into() }
    }
}

/// `target` is a file's path or a handoff's ref.
pub fn check(context: &Context, target: &str) -> Result<Report> {
    let (file, root) = locate(context, target)?;
    let text = files::read_text(&file, Limit::MARKDOWN).map_err(|error| error.hint("handoff list"))?;
    if text.contains('\0') {
        return Err(Error::new(format!("cannot check {}: it is not text", file.display())));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let page = Page::of(&text);
    let redactor = Redactor::new(&context.settings)?;
    let mut findings = shape::findings(&page);
    findings.extend(pointers::dead(context, &root, file.parent().unwrap_or(&root), &page));
    findings.extend(content::facts_without_evidence(&page));
    findings.extend(content::copies(context, &root, &page));
    for finding in &mut findings {
        finding.message = redactor.clean(&finding.message);
    }
    findings.extend(content::secrets(&redactor, &page));
    sorting::by_key(&mut findings, |finding| (finding.line, finding.rule));
    findings.dedup_by(|a, b| a.line == b.line && a.message == b.message);
    Ok(Report { target: crate::redact::printable(target), findings })
}

/// The document's file, and the project that its paths are relative to.
fn locate(context: &Context, target: &str) -> Result<(PathBuf, PathBuf)> {
    let file = context.absolute(Path::new(target));
    if Ref::parse(target).is_some() && !file.exists() {
        let (_, entry) = Store::resolve(context, target)?;
        let root = if entry.written.root.is_dir() { &entry.written.root } else { &context.project.root };
        return Ok((entry.existing_path()?.to_owned(), root.clone()));
    }
    let around = Project::around(file.parent().unwrap_or(&file));
    let is_elsewhere = around.in_git && !file.starts_with(context.env.state_folder());
    Ok((file, if is_elsewhere { around.root } else { context.project.root.clone() }))
}

impl Report {
    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut counts = std::collections::BTreeMap::<Rule, usize>::new();
        for HandoffFault { rule, line, message, fix } in &self.findings {
            if *counts.entry(*rule).and_modify(|count| *count += 1).or_insert(1) <= MOST_SHOWN {
                text += &format!("{}:{line}: {}: {message}\n  fix: {fix}\n", self.target, <&str>::from(*rule));
            }
        }
        let total = prose::count(self.findings.len(), "finding");
        text + &match counts.values().map(|count| count.saturating_sub(MOST_SHOWN)).sum() {
            _ if self.findings.is_empty() => format!("{}: no findings", self.target),
            0_usize => total,
            hidden => format!("{total}; --json also has the {hidden} that are not shown"),
        }
    }
}

/// A document, with what each of its sections means.
struct Page<'a> {
    text: &'a str,
    front_matter: Option<FrontMatter<'a>>,
    outline: Outline,
    /// By section: its title's meaning, or else that of a section around it.
    meanings: Vec<Option<Heading>>,
}

impl<'a> Page<'a> {
    fn of(text: &'a str) -> Self {
        let outline = Outline::of(text);
        let mut meanings: Vec<Option<Heading>> = Vec::new();
        for section in &outline.sections {
            let is_title = section.index == 0 && section.whole.bytes.end == text.len() && outline.sections.len() > 1;
            let own = Heading::by_meaning(&section.title).filter(|_| !is_title);
            meanings.push(own.or_else(|| meanings[section.parent?]));
        }
        Self { text, front_matter: FrontMatter::of(text), outline, meanings }
    }

    fn sections(&self, heading: Heading) -> impl Iterator<Item = &Section> {
        self.outline.sections.iter().filter(move |section| self.meanings[section.index] == Some(heading))
    }

    fn meaning_at(&self, offset: usize) -> Option<Heading> {
        self.meanings[self.outline.section_at(offset)?.index]
    }

    /// The lines after the front matter and outside code blocks, each with its offset.
    fn lines(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let mut end = 0;
        let lines = self.text.split_inclusive('\n').map(move |line| {
            end += line.len();
            (end - line.len(), line.trim_end())
        });
        lines.filter(|&(offset, line)| {
            let indent = line.len() - line.trim_start().len();
            offset >= self.outline.preamble.bytes.start && !self.outline.in_code_block(offset + indent)
        })
    }
}
