//! Where a thread's entry block stands, or is to stand. The entries of a log are never part of it.

use crate::docs::entries;
use crate::document::Heading;
use crate::markdown::Section;
use crate::markdown::file::MarkdownFile;
use crate::text::dates::date_in;

/// The title and a heading over the block may come before it.
const SECTIONS_ABOVE: usize = 3;

/// The run of sections near the top that mean parts of an entry block.
pub fn sections(source: &MarkdownFile) -> Vec<(Heading, &Section)> {
    let meaning = |section: &Section| {
        Heading::by_meaning(&section.title).filter(|heading| heading.in_entry_block() && !is_log_entry(source, section))
    };
    let sections = &source.outline.sections;
    let mut top = sections.iter().take(SECTIONS_ABOVE).take_while(|section| !is_log_entry(source, section));
    let Some(first) = top.find(|section| meaning(section).is_some() && !is_sole_title(source, section)) else {
        return Vec::new();
    };
    let siblings = sections[first.index..].iter().filter(|section| section.level <= first.level);
    siblings.map_while(|section| Some((meaning(section).filter(|_| section.level == first.level)?, section))).collect()
}

/// The level of the block's headings. A new block must not take the sections after it in.
pub fn level(source: &MarkdownFile, block: &[(Heading, &Section)]) -> usize {
    let following = || source.outline.sections.iter().take(2).find(|section| section.level > 1);
    block.first().map(|(_, section)| *section).or_else(following).map_or(2, |section| section.level.into())
}

/// Before the part that follows it; with no block yet, below the title and its opening paragraphs.
pub fn place_for(source: &MarkdownFile, block: &[(Heading, &Section)], heading: Heading) -> usize {
    match (block.iter().find(|(meaning, _)| *meaning > heading), block.last()) {
        (Some((_, next)), _) => next.own.bytes.start,
        (None, Some((_, last))) => last.whole.bytes.start + content(last.whole.of(&source.text)).len(),
        (None, None) => bare_log(source).or(end_of_opening(source)).unwrap_or(source.outline.preamble.bytes.start),
    }
}

/// Where a log starts that has no heading of its own.
pub fn bare_log(source: &MarkdownFile) -> Option<usize> {
    let end = end_of_opening(source).unwrap_or(source.text.len());
    Some(entries::dated_items(source).get(..2)?).filter(|two| two[1].bytes.start < end).map(|two| two[0].bytes.start)
}

pub fn is_in_log(source: &MarkdownFile, offset: usize) -> bool {
    let mut around = source.outline.section_at(offset).into_iter().flat_map(|inner| source.outline.lineage(inner));
    around.any(|section| is_log_entry(source, section))
        || entries::dated_items(source).iter().any(|item| item.bytes.contains(&offset))
}

/// A section's text without the blank lines, rules and comments that set it off from the next.
pub fn content(text: &str) -> &str {
    let is_separator = |line: &&str| {
        line.trim().trim_matches(['-', '*', '_']).is_empty()
            || line.starts_with("<!--") && line.trim_end().ends_with("-->")
    };
    &text[..text.len() - text.split_inclusive('\n').rev().take_while(is_separator).map(str::len).sum::<usize>()]
}

fn end_of_opening(source: &MarkdownFile) -> Option<usize> {
    let first = source.outline.sections.first()?;
    Some(if first.level == 1 && !is_log_entry(source, first) { first.own.bytes.end } else { first.own.bytes.start })
}

/// "2026-01-02" and "Session 7" are entries. "Status (2026-01-02)" only says when it was written.
fn is_log_entry(source: &MarkdownFile, section: &Section) -> bool {
    let title = section.title.to_lowercase();
    let opens_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let is_dated = date_in(&title).is_some() && (opens_with_digit(&title) || Heading::by_meaning(&title).is_none());
    let is_counted = title.split_once("session ").is_some_and(|(_, rest)| opens_with_digit(rest.trim_matches('#')));
    (is_dated || is_counted) && !is_sole_title(source, section)
}

fn is_sole_title(source: &MarkdownFile, section: &Section) -> bool {
    section.level == 1 && source.outline.sections.iter().filter(|other| other.level == 1).nth(1).is_none()
}
