//! The whole document as a Markdown file.

use super::section::{Shown, blocks, titled};
use crate::document::marks;
use crate::document::{Body, Document, Section};
use crate::error::{OrError, Result};
use crate::markdown::Block;

/// With the title above it, the entry block stays under 100 lines.
const ENTRY_BLOCK_LINES: usize = 96;

pub fn file(document: &Document) -> Result<String> {
    let front_matter = serde_saphyr::to_string(&document.meta).or_error(|| "cannot write the front matter".into())?;
    Ok(format!("---\n{}\n---\n{}\n{}", front_matter.trim_end(), title_line(document), body(&document.body)))
}

pub fn title_line(document: &Document) -> String {
    format!("# {}: {}", document.meta.kind.label(), document.title)
}

/// Each section under its `##` heading. What the entry block has no room for follows it.
pub fn body(body: &Body) -> String {
    let laid_out = body
        .sections()
        .map(|(section, items)| (section, blocks(section, &items.iter().map(Shown::from).collect::<Vec<_>>())));
    let in_entry_block = |section: &Section| matches!(section, Section::Known(heading) if heading.in_entry_block());
    let (entry_block, rest): (Vec<_>, Vec<_>) = laid_out.partition(|(section, _)| in_entry_block(section));
    let kept = entry_block_counts(&entry_block);
    let parts =
        || entry_block.iter().zip(&kept).map(|((section, blocks), &kept)| (section.title(), blocks.split_at(kept)));
    let first = parts().map(|(title, (kept, _))| (title, kept));
    let continued = parts().map(|(title, (_, overflow))| (format!("{title} {}", marks::CONTINUED), overflow));
    let others = rest.iter().map(|(section, blocks)| (section.title(), blocks.as_slice()));
    let sections = first.chain(continued).chain(others).filter(|(_, blocks)| !blocks.is_empty());
    sections.map(|(title, blocks)| titled(&title, blocks)).collect()
}

/// How many blocks of each section fit in the entry block. The sections take turns, so that one long
/// list cannot crowd the others out.
fn entry_block_counts(sections: &[(&Section, Vec<Block>)]) -> Vec<usize> {
    let mut counts = vec![0; sections.len()];
    let mut room = ENTRY_BLOCK_LINES - 2 * sections.len();
    for turn in 0..ENTRY_BLOCK_LINES {
        for ((_, blocks), count) in sections.iter().zip(&mut counts).filter(|(_, count)| **count == turn) {
            let Some(block) = blocks.get(turn) else { continue };
            let gap = turn > 0 && !(block.is_bullet() && blocks[turn - 1].is_bullet());
            if let Some(left) = room.checked_sub(block.markdown().lines().count() + usize::from(gap)) {
                room = left;
                *count += 1;
            }
        }
    }
    counts
}
