//! Passages of notes that repeat a file, a document or a commit of the project.
//!
//! A copy costs the reader tokens and goes stale without a sign, where a pointer does neither.
//! `sources` finds the few texts that share phrases with the notes, and `overlap` compares those
//! word by word, so that rewrapping, indentation and small edits hide nothing.

mod overlap;
mod sources;
#[cfg(test)]
mod tests;

use std::path::Path;

use overlap::{Overlap, Words};
use sources::{Origin, Source};

use super::drift::Worktree;
use crate::document::Heading;
use crate::markdown::Outline;
use crate::settings::Context;
use crate::sorting;

/// Bytes of words. Less is a quotation: about 40 words of prose, or five lines of code.
const SHORTEST_PROSE: usize = 200;
const SHORTEST_CODE: usize = 70;
const FEWEST_CODE_LINES: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Copy {
    /// Where the passage starts in the text, counted from 1.
    pub line: usize,
    pub lines: usize,
    /// What to write instead: `src/pay.rs:40-62`, `docs/plan.md#rollout`, `commit 4f2a9c1`.
    pub pointer: String,
}

/// In the order of `text`. Commands to run and the person's requests belong in a handoff, wherever else they stand.
pub fn find(context: &Context, root: &Path, text: &str) -> Vec<Copy> {
    let outline = Outline::of(text);
    let is_exempt = |title: &str| matches!(Heading::by_meaning(title), Some(Heading::Verify | Heading::Requests));
    let exempt: Vec<_> = outline.sections.iter().filter(|section| is_exempt(&section.title)).collect();
    let is_compared = |offset: usize| {
        offset >= outline.preamble.bytes.start && !exempt.iter().any(|section| section.own.bytes.contains(&offset))
    };
    let notes = Words::of(text, is_compared);
    let Some(tree) = Worktree::open(context, root).filter(|_| notes.size() >= SHORTEST_CODE) else {
        return Vec::new();
    };
    let has_code =
        outline.code_blocks.iter().any(|block| is_compared(block.start) && is_long_code(&text[block.clone()]))
            || text.lines().filter(|line| line.trim_end().ends_with(['{', '}', ';', ':'])).count() >= 3;
    let sources = sources::sharing_phrases(context, &tree, text, has_code);
    let mut found: Vec<(Overlap, &Source)> = Vec::new();
    for source in &sources {
        let theirs = Words::of(&source.text, |_| true);
        let overlaps = notes.overlaps(&theirs);
        let shared: usize = overlaps.iter().map(|overlap| overlap.size).sum();
        let is_same_text = shared * 10 >= notes.size().max(theirs.size()) * 9;
        if matches!(&source.origin, Origin::File(path) if is_notes(path, &source.text, is_same_text)) {
            continue;
        }
        let is_prose = matches!(&source.origin, Origin::File(path) if sources::is_document(path));
        let is_long = |overlap: &Overlap| {
            overlap.size >= SHORTEST_PROSE
                || (!is_prose || outline.in_code_block(overlap.ours.start))
                    && overlap.size >= SHORTEST_CODE
                    && is_long_code(&text[overlap.ours.clone()])
        };
        found.extend(overlaps.into_iter().filter(is_long).map(|overlap| (overlap, source)));
    }
    // Where several sources hold a passage, the one that holds most of it is the pointer.
    sorting::by_key(&mut found, |(overlap, _)| std::cmp::Reverse(overlap.size));
    let mut kept: Vec<(Overlap, &Source)> = Vec::new();
    for (overlap, source) in found {
        if kept.iter().all(|(other, _)| other.ours.end <= overlap.ours.start || overlap.ours.end <= other.ours.start) {
            kept.push((overlap, source));
        }
    }
    sorting::by_key(&mut kept, |(overlap, _)| overlap.ours.start);
    let copy = |(overlap, source): (Overlap, &Source)| {
        let span = outline.span(overlap.ours);
        Copy { line: *span.lines.start(), lines: span.line_count(), pointer: source.pointer(overlap.theirs) }
    };
    kept.into_iter().map(copy).collect()
}

/// A list of names may well repeat another by chance.
fn is_long_code(passage: &str) -> bool {
    passage.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("- ")).count() >= FEWEST_CODE_LINES
}

/// Whether a file of the project is these very notes, or the notes that this handoff was written from.
fn is_notes(path: &str, text: &str, is_same_text: bool) -> bool {
    let has = |heading: Heading| text.lines().any(|line| line.trim_start_matches('#').trim() == heading.title());
    sources::is_document(path) && (is_same_text || has(Heading::NextAction))
}
