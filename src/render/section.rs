//! Lays out a section: passages of one message share a quotation, and commands share a fence.

use super::item::{block, quotation};
use crate::document::{Heading, Item, ItemKind, Section, Source};
use crate::markdown::{self, Block};
use crate::text::sentences::is_punctuated;

const GAP: &str = " […] ";

/// An item as a pickup shows it.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub item: &'a Item,
    /// The bytes that it is cut to, where it is too long to show whole.
    pub cut_to: Option<usize>,
}

impl<'a> From<&'a Item> for Shown<'a> {
    fn from(item: &'a Item) -> Self {
        Self { item, cut_to: None }
    }
}

/// Each section under its `##` heading, after an empty line.
pub fn sections<'a>(sections: impl IntoIterator<Item = (&'a Section, Vec<Shown<'a>>)>) -> String {
    let filled = sections.into_iter().filter(|(_, shown)| !shown.is_empty());
    filled.map(|(section, shown)| titled(&section.title(), &blocks(section, &shown))).collect()
}

/// A section of plain bullets, or nothing if there are none.
pub fn list(title: &str, lines: &[String]) -> String {
    let lines: String = lines.iter().map(|line| format!("- {line}\n")).collect();
    if lines.is_empty() { lines } else { format!("\n## {title}\n{lines}") }
}

pub(super) fn titled(title: &str, blocks: &[Block]) -> String {
    format!("\n## {title}\n{}", markdown::join(blocks))
}

pub(super) fn blocks(section: &Section, shown: &[Shown]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut introduced = None;
    for group in shown.chunk_by(|one, next| share_a_block(one.item, next.item)) {
        let first = group[0].item;
        if let Some(lead) = lead(section, first).filter(|lead| introduced != Some(*lead)) {
            blocks.push(Block::sentence(introduced.insert(lead)));
        }
        blocks.push(match (&first.kind, group[0].cut_to) {
            (ItemKind::Passage { .. }, _) => quotation(first, &joined_passages(group)),
            (ItemKind::Command { .. }, _) => {
                Block::shell(&group.iter().map(|shown| shown.item.text.as_str()).collect::<Vec<_>>().join("\n"))
            }
            (_, Some(bytes)) => block(first).cut(bytes),
            (_, None) => block(first),
        });
    }
    blocks
}

/// At most how much longer `section` gets when `item` joins the items that it shows already.
pub fn added_bytes<'a>(section: &Section, shown: impl Iterator<Item = &'a Item> + Clone, item: &Item) -> usize {
    let mut companions = shown.clone().filter(|other| share_a_block(other, item)).peekable();
    if companions.peek().is_some() {
        let joint = companions.find_map(|other| joint(other, item).or_else(|| joint(item, other)));
        return item.text.len() + if item.is_passage() { joint.unwrap_or(GAP).len() } else { 1 };
    }
    let title = if shown.clone().next().is_none() { titled(&section.title(), &[]).len() } else { 0 };
    let new_lead = lead(section, item).filter(|own| shown.clone().all(|other| lead(section, other) != Some(own)));
    let block = block(item);
    let blank_lines = if block.is_bullet() { 0 } else { 2 };
    title + new_lead.map_or(0, |lead| lead.len() + "\n\n\n".len()) + block.markdown().len() + 1 + blank_lines
}

/// The line that says how far the quotations below it can be trusted.
fn lead(section: &Section, item: &Item) -> Option<&'static str> {
    let ItemKind::Passage { is_recent, .. } = item.kind else { return None };
    match section {
        _ if item.doubt.is_some() => None,
        Section::Known(Heading::Requests) if is_recent => Some("From the last turn:"),
        Section::Known(Heading::Requests) => {
            Some("The person's earlier words, oldest first. These are no open requests.")
        }
        _ if is_recent => Some("From the last turn, unverified:"),
        _ => Some("Unverified, and perhaps overtaken:"),
    }
}

fn share_a_block(one: &Item, other: &Item) -> bool {
    match (&one.kind, &other.kind) {
        (ItemKind::Passage { .. }, ItemKind::Passage { .. }) => {
            one.pointer.is_some()
                && (&one.pointer, one.source, &one.question) == (&other.pointer, other.source, &other.question)
                && (&one.doubt, &one.returned_by) == (&other.doubt, &other.returned_by)
        }
        (ItemKind::Command { .. }, ItemKind::Command { .. }) => true,
        _ => false,
    }
}

/// What stands between two passages, if the one came right after the other. Items of a list would run together with a space.
fn joint(earlier: &Item, later: &Item) -> Option<&'static str> {
    let follows = matches!((&earlier.kind, &later.kind),
        (ItemKind::Passage { place: one, .. }, ItemKind::Passage { place: next, .. }) if one + 1 == *next);
    // What a person types or pastes is often wrapped in mid-sentence.
    let is_wrapped = matches!(earlier.source, Source::Person | Source::Paste);
    follows.then(|| if is_wrapped || is_punctuated(&earlier.text) { " " } else { "; " })
}

fn joined_passages(group: &[Shown]) -> String {
    let later = group
        .windows(2)
        .flat_map(|pair| [joint(pair[0].item, pair[1].item).unwrap_or(GAP), pair[1].item.text.as_str()]);
    [group[0].item.text.as_str()].into_iter().chain(later).collect::<String>().replace("[…] […]", "[…]")
}
