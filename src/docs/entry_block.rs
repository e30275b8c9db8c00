//! The entry block of a thread: what a session reads first, as `write --into` or a person wrote it.

use std::collections::BTreeSet;

use crate::document::Heading;
use crate::markdown::file::MarkdownFile;
use crate::markdown::{Section, Span};
use crate::sorting;
use crate::text::languages::WordList;

/// Titles of a section that holds a whole entry block, beyond those that mean "status" or "resume here".
static SUMMARIES: WordList = WordList::named("summary titles");

/// What an entry block tells, with the names that messages use.
pub const PARTS: [(Heading, &str); 6] = [
    (Heading::Goal, "goal"),
    (Heading::NextAction, "next step"),
    (Heading::Completed, "completed work"),
    (Heading::Unresolved, "remaining work"),
    (Heading::OpenDecisions, "open decisions"),
    (Heading::Files, "files"),
];

/// A heading, a label or an unticked box that opens one part of an entry block.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub meaning: Heading,
    pub line: usize,
    pub offset: usize,
}

#[derive(Debug, Clone)]
pub struct EntryBlock {
    pub span: Span,
    pub parts: BTreeSet<Heading>,
}

/// Every part in the file, wherever it stands, in order.
pub fn parts(source: &MarkdownFile) -> Vec<Part> {
    let MarkdownFile { text, outline, .. } = source;
    let part = |meaning, offset| Part { meaning, line: outline.line_at(offset), offset };
    let of_section = |section: &Section| Some(part(meaning(section)?, section.own.bytes.start));
    let mut parts: Vec<_> = outline.sections.iter().filter_map(of_section).collect();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if !outline.in_code_block(offset) {
            parts.extend(labelled(line).iter().map(|&meaning| part(meaning, offset)));
        }
        offset += line.len();
    }
    parts.retain(|part| part.meaning.in_entry_block() || part.meaning == Heading::SessionState);
    sorting::by_key(&mut parts, |part| part.offset);
    parts
}

impl EntryBlock {
    /// The block that starts in the first `top` lines: from its first part through the sections that continue it.
    pub fn at_top(source: &MarkdownFile, parts: &[Part], top: usize) -> Option<Self> {
        let outline = &source.outline;
        let first = parts.first().filter(|first| first.line <= top)?;
        let last = parts.iter().take_while(|part| part.line <= top).last()?;
        // A title such as "Project status" names the file, not a part of it.
        let end_of = |section: &Section| {
            let is_part = section.level > 1 && meaning(section).is_some();
            if is_part { section.whole.bytes.end } else { section.own.bytes.end }
        };
        let mut end = outline.section_at(last.offset).map_or(outline.preamble.bytes.end, end_of);
        let opens_part = |section: &&Section| meaning(section).is_some_and(Heading::in_entry_block);
        while let Some(next) = outline.section_at(end).filter(|next| next.own.bytes.start == end).filter(opens_part) {
            end = end_of(next);
        }
        let inside = parts.iter().take_while(|part| part.offset < end);
        Some(Self {
            span: outline.span(first.offset..end.max(first.offset)),
            parts: inside.map(|part| part.meaning).collect(),
        })
    }
}

fn meaning(section: &Section) -> Option<Heading> {
    let title = section.title.trim_start_matches(|character: char| !character.is_alphabetic()).to_lowercase();
    let is_summary = || SUMMARIES.phrases().any(|summary| title.starts_with(summary));
    let is_prompt = || title.starts_with("resume prompt").then_some(Heading::NextAction);
    Heading::by_meaning(&section.title).or_else(is_prompt).or(is_summary().then_some(Heading::SessionState))
}

/// What `**Next:** …`, `- Next step: …`, `| Next | … |`, `**Next steps**`, `<next_action>` or a task's box opens.
fn labelled(line: &str) -> Vec<Heading> {
    const LONGEST_LABEL: usize = 48;
    let line = line.trim_start_matches([' ', '>', '-', '+', '|']);
    let line = line.strip_prefix("* ").unwrap_or(line).trim_end();
    if line.starts_with("[ ] ") {
        return vec![Heading::Unresolved, Heading::NextAction];
    }
    if line.starts_with("[x] ") || line.starts_with("[X] ") {
        return vec![Heading::Completed];
    }
    let bold = line.strip_prefix("**").and_then(|rest| rest.split_once("**"));
    let tag = line
        .strip_prefix('<')
        .and_then(|rest| rest.split_once('>'))
        .filter(|(name, _)| name.contains('_') && !name.starts_with('/'));
    let label = bold.or(tag).or_else(|| line.split_once([':', '：', '|'])).map(|(label, _)| label);
    label
        .filter(|label| label.len() <= LONGEST_LABEL && !label.starts_with('#'))
        .and_then(Heading::by_meaning)
        .into_iter()
        .collect()
}
