//! Picks up a document that another tool or a person wrote, or a thread of the project's docs.
//!
//! Nothing in it is vouched for, so every word of it is redacted and quoted. `quotes` offers its parts to the packer.

mod candidates;
mod quotes;
mod render;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

pub use candidates::candidates;

use super::Pickup;
use super::reading_list::{ReadingList, shelf};
use super::shared::{self, Shared};
use super::verified::Verified;
use crate::document::envelope::Envelope;
use crate::document::{Heading, Ref};
use crate::error::{Error, Result};
use crate::evidence::drift::{self, Drift};
use crate::evidence::run_folder;
use crate::files::Limit;
use crate::foreign::{Foreign, Step};
use crate::markdown::file::MarkdownFile;
use crate::markdown::{FrontMatter, Section};
use crate::redact::Redactor;
use crate::settings::Context;
use crate::store::Store;
use crate::text::fences;

/// A file, or one section of it, read by meaning.
pub(super) struct Opened {
    pub doc: Rc<MarkdownFile>,
    pub section: Option<usize>,
    /// Redacted.
    pub foreign: Foreign,
    /// The handoff that `write --into` made its entry block, if nobody has edited it since.
    pub written_from: Option<Ref>,
}

impl Opened {
    pub fn at(context: &Context, path: &Path, anchor: Option<&str>, redactor: &Redactor) -> Result<Self> {
        Limit::HANDOFF.check(&path.display().to_string(), path.metadata().map_or(0, |metadata| metadata.len()))?;
        Self::of(shelf::open(context, path)?, anchor, redactor)
    }

    fn of(doc: Rc<MarkdownFile>, anchor: Option<&str>, redactor: &Redactor) -> Result<Self> {
        let section = anchor.map(|anchor| doc.section(anchor, redactor)).transpose()?;
        // A thread's resume prompt names one part of its entry block, and means the block.
        let is_in_entry_block = |section: &&Section| {
            let is_near_top = section.index < 10 && section.own.lines.start() < &100;
            let is_part = |section: &Section| Heading::by_meaning(&section.title).is_some_and(Heading::in_entry_block);
            let neighbours = doc.outline.sections.iter().filter(|other| other.index.abs_diff(section.index) == 1);
            is_near_top && is_part(section) && neighbours.into_iter().any(is_part)
        };
        let section = section.filter(|section| !is_in_entry_block(section));
        let text = redactor.clean(section.map_or(&doc.text, |section| section.whole.of(&doc.text)));
        if text.trim().is_empty() {
            return Err(Error::new(format!("cannot pick up {}: it is empty", doc.name))
                .hint("`handoff pickup` with no file finds the project's latest work"));
        }
        Ok(Self {
            section: section.map(|section| section.index),
            foreign: Foreign::read(&text),
            doc,
            written_from: None,
        })
    }

    /// For each part, its section of the file. A part that came from a tag has none.
    fn sections(&self) -> Vec<Option<&Section>> {
        let mut by_title: HashMap<_, Vec<_>> = HashMap::new();
        for section in &self.doc.outline.sections[self.section.unwrap_or(0)..] {
            by_title.entry(section.title.as_str()).or_default().push(section);
        }
        self.foreign.parts.iter().map(|part| by_title.get(part.title.as_str())?.get(part.repeat).copied()).collect()
    }

    /// Empties the parts that the reading list gives, so that nothing is read twice.
    fn pass_over(&mut self, list: &ReadingList) {
        let own: Vec<_> = list.sections.iter().filter(|reading| reading.path == self.doc.path).collect();
        let is_listed = |section: &Section| own.iter().any(|reading| reading.bytes.contains(&section.own.bytes.start));
        let listed: Vec<_> = self.sections().into_iter().map(|section| section.is_some_and(is_listed)).collect();
        self.foreign.parts.iter_mut().zip(listed).filter(|(_, listed)| *listed).for_each(|(part, _)| part.text.clear());
    }
}

/// The file at `path` as redacted, typed parts.
pub fn read(context: &Context, path: &Path, anchor: Option<&str>) -> Result<Foreign> {
    Ok(Opened::at(context, path, anchor, &Redactor::new(&context.settings)?)?.foreign)
}

/// The reading list of the next action in the file at `path`, or in its section `anchor`.
pub fn reading_list(context: &Context, path: &Path, anchor: Option<&str>) -> Result<ReadingList> {
    let redactor = Redactor::new(&context.settings)?;
    let opened = Opened::at(context, path, anchor, &redactor)?;
    Ok(ReadingList::of(context, &opened.doc, &opened.foreign, &redactor))
}

/// The file or its section, unredacted: a task goes to an agent as the person wrote it.
pub fn as_written(context: &Context, path: &Path, anchor: Option<&str>) -> Result<String> {
    let Opened { doc, section, .. } = Opened::at(context, path, anchor, &Redactor::new(&context.settings)?)?;
    Ok(section.map_or(&*doc.text, |index| doc.outline.sections[index].whole.of(&doc.text)).to_owned())
}

pub fn pick_up(context: &Context, path: &Path, anchor: Option<&str>, budget: usize) -> Result<Pickup> {
    let redactor = Redactor::new(&context.settings)?;
    let opened = Opened::at(context, path, anchor, &redactor)?;
    let root = run_folder::project_of(context, opened.doc.folder());
    let pickup = match anchor.is_none().then(|| in_our_format(&opened.doc.text, &redactor)).flatten() {
        Some(shared) => {
            let verified = Verified::of_document(context, &opened.doc.path, None, &opened.foreign, None);
            let name = redactor.clean(&opened.doc.name);
            shared.pickup(context, &root, Some(&name), &verified.unwrap_or_default(), budget)
        }
        None => {
            let drift = drift::since_file(context, path, &opened.foreign.paths);
            by_meaning(context, &drift, opened, anchor, &redactor, budget)
        }
    };
    Ok(Pickup { file: Some(path.into()), ..pickup })
}

/// A document from standard input. It speaks of the caller's project.
pub fn pick_up_text(context: &Context, text: String, budget: usize) -> Result<Pickup> {
    let (redactor, root) = (Redactor::new(&context.settings)?, &context.project.root);
    let doc = MarkdownFile::of_text(render::STANDARD_INPUT.into(), context.env.cwd.join("-"), text)?;
    if let Some(shared) = in_our_format(&doc.text, &redactor) {
        return Ok(shared.pickup(context, root, None, "", budget));
    }
    let drift = Drift::untold("When this was written cannot be told.");
    Ok(by_meaning(context, &drift, Opened::of(Rc::new(doc), None, &redactor)?, None, &redactor, budget))
}

fn in_our_format(text: &str, redactor: &Redactor) -> Option<Shared> {
    // A chat's answer comes in a fence.
    let text = fences::unwrapped(text);
    let may_be_ours =
        Envelope::opens(text) || FrontMatter::of(text).is_some_and(|front| front.value("handoff").is_some());
    may_be_ours.then(|| Shared::read(&redactor.clean(text)))?
}

fn by_meaning(
    context: &Context,
    drift: &Drift,
    mut opened: Opened,
    anchor: Option<&str>,
    redactor: &Redactor,
    budget: usize,
) -> Pickup {
    let changes: Vec<_> = drift.changes.iter().map(|change| redactor.clean(&change.describe())).collect();
    let remarks = drift.remarks().map(|remarks| redactor.clean(&remarks));
    let reading_list = ReadingList::of(context, &opened.doc, &opened.foreign, redactor);
    opened.pass_over(&reading_list);
    let step = opened.foreign.step().map(Step::text);
    let verified = Verified::of_document(context, &opened.doc.path, anchor, &opened.foreign, step.as_deref());
    let store = Store::open(context);
    opened.written_from = store.last_writer_of(&opened.doc.path, &opened.doc.text).map(|it| it.reference().clone());
    let notes = store.behind_thread(&opened.doc.path).map(|entry| {
        format!(
            "`handoff show {}` has the notes behind this entry block, with their decisions and failed attempts.",
            entry.reference()
        )
    });
    Pickup {
        notices: notes.into_iter().chain(shared::cut_off_notice(&opened.doc.text)).collect(),
        text: render::pickup(
            &opened,
            &changes,
            remarks.as_deref(),
            &verified.unwrap_or_default(),
            &reading_list,
            redactor,
            budget,
        ),
        next_action: step,
        drift: changes,
        reading_list: (!reading_list.is_empty()).then_some(reading_list),
        ..Pickup::default()
    }
}
