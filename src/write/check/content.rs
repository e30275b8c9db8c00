//! What a handoff should not say: facts without evidence, copies and secrets.

use std::path::Path;

use super::{HandoffFault, Page, Rule};
use crate::document::citation::{self, Citation};
use crate::document::{Heading, Pointer};
use crate::evidence::copies;
use crate::redact::{self, Redactor};
use crate::settings::Context;
use crate::text::prose;

pub(super) fn facts_without_evidence(page: &Page) -> Vec<HandoffFault> {
    // A fact is a list item with all that it holds, or a paragraph.
    let mut facts: Vec<std::ops::Range<usize>> = Vec::new();
    let mut is_open = false;
    let in_body = |offset: usize| page.outline.section_at(offset).is_some_and(|section| offset >= section.body_start);
    for (offset, line) in page.lines() {
        let items = &page.outline.items;
        let item =
            items.get(items.partition_point(|item| item.end <= offset)).filter(|item| item.start < offset + line.len());
        let is_fact = page.meaning_at(offset) == Some(Heading::VerifiedFacts)
            && in_body(offset)
            && line.contains(char::is_alphanumeric);
        match (item, facts.last_mut()) {
            _ if !is_fact => {}
            (Some(item), Some(last)) if last == item => {}
            (Some(item), _) => facts.push(item.clone()),
            (None, Some(last)) if is_open => last.end = offset + line.len(),
            (None, _) => facts.push(offset..offset + line.len()),
        }
        is_open = is_fact && item.is_none();
    }
    let lacks_evidence = |fact: &str| {
        let is_lead_in = fact.trim_end().ends_with(':');
        !is_lead_in && Citation::all_in(fact).is_empty() && Pointer::all_in(fact).next().is_none()
    };
    let bare = facts.into_iter().filter(|fact| lacks_evidence(&page.text[fact.clone()])).enumerate();
    bare.map(|(index, fact)| {
        let how = if index == 0 { format!(" with {}", citation::FORMS) } else { String::new() };
        let fix = format!("Cite it{how}, or move it to `Hypotheses`.");
        Rule::NoEvidence.at(page.outline.line_at(fact.start), "This fact cites no evidence.", fix)
    })
    .collect()
}

pub(super) fn copies(context: &Context, root: &Path, page: &Page) -> Vec<HandoffFault> {
    let finding = |copy: copies::Copy| {
        let (lines, pointer) = (prose::count(copy.lines, "line"), prose::code(&copy.pointer));
        Rule::Copy.at(copy.line, format!("A passage of {lines} repeats {pointer}."), "Replace it with that pointer.")
    };
    copies::find(context, root, page.text).into_iter().map(finding).collect()
}

pub(super) fn secrets(redactor: &Redactor, page: &Page) -> Vec<HandoffFault> {
    let finding = |found: redact::HiddenValue| {
        let fix = "Remove it; `handoff redact` prints the text without. If a credential was committed, replace it.";
        Rule::Secret.at(found.line, format!("It holds a value that should be hidden ({}).", found.kind), fix)
    };
    redactor.findings(page.text).into_iter().map(finding).collect()
}
