//! The cost of resuming at a document: its hub, its entry block, and the sections that it points at.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use super::measured;
use crate::docs::role::Role;
use crate::docs::site::{Page, Site};
use crate::document::Heading;
use crate::error::Result;
use crate::markdown::file::{self as markdown_file, MarkdownFile};
use crate::pickup::foreign;
use crate::settings::Context;
use crate::text::{prose, tokens};

#[derive(Debug, Serialize)]
pub struct ResumeCost {
    pub target: String,
    pub tokenizer: &'static str,
    pub steps: Vec<Step>,
    /// Of all the steps.
    pub tokens: usize,
    /// Of the steps after the hub: all that a session reads when it is told where to resume.
    pub tokens_without_hub: usize,
    /// Of the same files, read whole.
    pub whole_tokens: usize,
    /// What the next action also names, but is too long to read before starting. It is in neither total.
    pub not_counted: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub kind: StepKind,
    pub address: String,
    pub tokens: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepKind {
    Hub,
    EntryBlock,
    /// What `handoff pickup` prints for a file that has no entry block.
    Pickup,
    Section,
    File,
}

pub fn resume_cost(context: &Context, address: &str) -> Result<ResumeCost> {
    let (path, anchor) = markdown_file::split(context, address);
    let source = MarkdownFile::open_to_edit(context, path)?;
    let site = Site::load(context, std::slice::from_ref(&source.path))?;
    let mut steps = Vec::new();
    let mut whole = BTreeMap::from([(source.path.clone(), tokens::count(&source.text))]);
    let page = site.page_at(&source.path);
    if let Some(hub) = page.filter(|page| !is_hub(page)).and_then(|page| hub_of(&site, page)) {
        let tokens = tokens::count(&hub.source.text);
        whole.insert(hub.source.path.clone(), tokens);
        steps.push(Step { kind: StepKind::Hub, address: hub.source.name.clone(), tokens });
    }
    let section = anchor.map(|anchor| source.section(anchor, &site.redactor)).transpose()?;
    let target =
        anchor.map_or(source.name.clone(), |anchor| format!("{}#{}", source.name, site.redactor.clean(anchor)));
    let entry =
        section.map(|section| (StepKind::Section, section.whole.bytes.clone())).or_else(|| opening(&site, page?));
    let (kind, tokens) = match &entry {
        Some((kind, bytes)) => (*kind, tokens::count(&source.text[bytes.clone()])),
        None => (
            StepKind::Pickup,
            tokens::count(&foreign::pick_up(context, &source.path, None, crate::document::BUDGET)?.text),
        ),
    };
    steps.push(Step { kind, address: target.clone(), tokens });
    let list = foreign::reading_list(context, &source.path, anchor)?;
    let is_read = |path: &Path, bytes: &Range<usize>| {
        path == source.path
            && entry.as_ref().is_some_and(|(_, read)| read.start <= bytes.start && bytes.end <= read.end)
    };
    for reading in list.sections.into_iter().filter(|reading| !is_read(&reading.path, &reading.bytes)) {
        let text = MarkdownFile::open(context, &reading.path)?.text;
        whole.entry(reading.path).or_insert_with(|| tokens::count(&text));
        let kind = if reading.title.is_some() { StepKind::Section } else { StepKind::File };
        steps.push(Step {
            kind,
            address: reading.address,
            tokens: tokens::count(text.get(reading.bytes).unwrap_or_default()),
        });
    }
    Ok(ResumeCost {
        target,
        tokenizer: tokens::TOKENIZER,
        tokens: steps.iter().map(|step| step.tokens).sum(),
        tokens_without_hub: steps.iter().filter(|step| step.kind != StepKind::Hub).map(|step| step.tokens).sum(),
        whole_tokens: whole.values().sum(),
        steps,
        not_counted: list.further.into_iter().map(|reading| reading.address).collect(),
    })
}

fn is_hub(page: &Page) -> bool {
    page.role == Role::Hub || page.is_always_loaded()
}

/// The shortest hub that leads to `page`, or else the shortest always-loaded file that does.
fn hub_of<'a>(site: &'a Site, page: &Page) -> Option<&'a Page> {
    let hubs = site.pages.iter().filter(|page| is_hub(page));
    let leading = hubs.filter(|hub| hub.mentions.iter().any(|(target, _)| *target == page.index));
    leading.min_by_key(|hub| (hub.role != Role::Hub, hub.source.text.len()))
}

/// The file down to the end of its entry block, or all of a short one.
fn opening(site: &Site, page: &Page) -> Option<(StepKind, Range<usize>)> {
    let block = site.entry_block(page).filter(|block| block.parts.contains(&Heading::NextAction));
    let short = (page.lines() <= site.settings.entry_lines).then_some((StepKind::File, 0..page.source.text.len()));
    block.map(|block| (StepKind::EntryBlock, 0..block.span.bytes.end)).or(short)
}

impl ResumeCost {
    pub fn text(&self) -> String {
        let row = |tokens, what: &str| format!("{}  {what}\n", measured(tokens, self.whole_tokens));
        let mut text = format!("Resuming at {}, in {} tokens:\n\n", self.target, self.tokenizer);
        for step in &self.steps {
            let kind = match step.kind {
                StepKind::Hub => "hub",
                StepKind::EntryBlock => "entry block",
                StepKind::Pickup => "pickup",
                StepKind::Section => "section",
                StepKind::File => "file",
            };
            text += &row(step.tokens, &format!("{kind:<11}  {}", step.address));
        }
        let saving = match 100 * self.whole_tokens.saturating_sub(self.tokens) / self.whole_tokens.max(1) {
            0 => String::new(),
            percent => format!(": {percent}% less"),
        };
        text += "\n";
        if self.tokens_without_hub < self.tokens {
            text += &row(self.tokens_without_hub, "start and reading list, without the hub");
        }
        text += &format!(
            "{}{}",
            row(self.tokens, &format!("by section{saving}")),
            row(self.whole_tokens, "the same files whole")
        );
        if self.steps.iter().any(|step| step.kind == StepKind::Pickup) {
            text += "\nIt has no entry block at the top, so what `handoff pickup` prints stands in for one.\n";
        }
        if !self.not_counted.is_empty() {
            let count = prose::count(self.not_counted.len(), "long text");
            text += &format!("\nNot counted, {count} that it also names: {}\n", self.not_counted.join(", "));
        }
        text
    }
}
