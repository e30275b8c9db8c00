//! The parts that every handoff needs, and the length of its entry block.

use super::{HandoffFault, Page, Rule};
use crate::document::Heading;
use crate::document::marks;
use crate::foreign::{Foreign, Next};
use crate::markdown::Section;

const LONGEST_ENTRY_BLOCK: usize = 100;

pub(super) fn findings(page: &Page) -> Vec<HandoffFault> {
    missing_parts(page).into_iter().chain(many_next_actions(page)).chain(long_entry_block(page)).collect()
}

fn missing_parts(page: &Page) -> Vec<HandoffFault> {
    let value = |key| page.front_matter.and_then(|front_matter| front_matter.value(key));
    // A return reports on work whose goal and next action its parent has.
    if value("kind") == Some("return") {
        return Vec::new();
    }
    let has_text = |section: &Section| !page.text[section.body_start..section.whole.bytes.end].trim().is_empty();
    let has = |heading| page.sections(heading).any(has_text);
    let foreign = std::cell::LazyCell::new(|| Foreign::read(page.text));
    let is_goal = |(_, line): (usize, &str)| {
        let label = line.split_once([':', '：']).filter(|(_, rest)| rest.contains(char::is_alphanumeric));
        label.is_some_and(|(label, _)| Heading::by_meaning(label) == Some(Heading::Goal))
    };
    let line = *page.outline.preamble.lines.start();
    let mut findings = Vec::new();
    if !has(Heading::Goal) && value("goal").is_none() && !page.lines().any(is_goal) {
        let fix = "Add `## Goal`: what the work is for, and when it is done.";
        findings.push(Rule::MissingPart.at(line, "It states no goal.", fix));
    }
    let is_ours = value("handoff").is_some();
    if !(is_ours && has(Heading::NextAction)) && matches!(foreign.next, Next::NotStated | Next::AllDone) {
        let fix = "Add `## Next action` with the one thing to do first, or say there that nothing is left.";
        findings.push(Rule::MissingPart.at(line, "It names no next action.", fix));
    }
    findings
}

/// "Next steps" promises a list, and a reader takes the first. Our own heading promises one.
fn many_next_actions(page: &Page) -> Option<HandoffFault> {
    let section = page.sections(Heading::NextAction).find(|section| Heading::titled(&section.title).is_some())?;
    let actions: Vec<_> = page.outline.items.iter().filter(|item| section.own.bytes.contains(&item.start)).collect();
    let line = page.outline.line_at(actions.get(1)?.start);
    let message = format!("It lists {} next actions.", actions.len());
    Some(Rule::ManyNextActions.at(line, message, "Keep the first, and move the others to `Unresolved work`."))
}

fn long_entry_block(page: &Page) -> Option<HandoffFault> {
    let is_entry = |section: &&Section| {
        page.meanings[section.index].is_some_and(Heading::in_entry_block) && !section.title.ends_with(marks::CONTINUED)
    };
    let block: Vec<_> =
        page.outline.sections.iter().skip_while(|section| !is_entry(section)).take_while(is_entry).collect();
    // In somebody else's document, other sections may come first.
    let start = match block.first()? {
        first if first.index <= 1 => page.outline.preamble.bytes.start,
        first => first.own.bytes.start,
    };
    let lines = page.text[start..block.last()?.own.bytes.end].trim_end().lines().count();
    (lines > LONGEST_ENTRY_BLOCK).then(|| {
        let message = format!("The entry block has {lines} lines; it should stay under {LONGEST_ENTRY_BLOCK}.");
        let fix = "Move the detail to later sections, or point at the files that hold it.";
        Rule::LongEntryBlock.at(page.outline.line_at(start) + LONGEST_ENTRY_BLOCK, message, fix)
    })
}
