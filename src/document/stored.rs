//! The whole document as Markdown, and back.

use serde::Deserialize;

use super::item::{self, Splitter};
use super::{Body, Document, FORMAT, Heading, Item, Meta, Section};
use crate::error::{Error, OrError, Result};

/// With the title above it, the entry block stays under 100 lines.
const ENTRY_BLOCK_LINES: usize = 96;
/// Marks what the entry block had no room for. It reads back into its own section.
const CONTINUED: &str = " (continued)";

impl Document {
    pub fn to_markdown(&self) -> Result<String> {
        let front_matter = serde_saphyr::to_string(&self.meta).or_error(|| "cannot write the front matter".into())?;
        Ok(format!("---\n{}\n---\n{}\n{}", front_matter.trim_end(), self.title_line(), self.body.to_markdown()))
    }

    pub fn parse(markdown: &str) -> Result<Self> {
        let not_ours = || Error::new("it has no `handoff` front matter");
        let markdown = markdown.replace("\r\n", "\n");
        let (front_matter, rest) =
            markdown.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).ok_or_else(not_ours)?;
        #[derive(Deserialize)]
        struct Version {
            handoff: u32,
        }
        let Version { handoff: format } = serde_saphyr::from_str(front_matter).map_err(|_| not_ours())?;
        if format > FORMAT {
            return Err(Error::new(format!("it is in format {format}, and this release reads up to {FORMAT}"))
                .hint("update handoff, or read the file as it is: it is plain Markdown"));
        }
        let meta: Meta = serde_saphyr::from_str(front_matter).or_error(|| "its front matter is damaged".into())?;
        let (title_line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        let title = title_line.split_once(':').map_or("", |(_, title)| title.trim()).to_owned();
        Ok(Self { meta, title, body: Body::parse(rest) })
    }

    /// The copy that may be committed: without the person's other words, and without pointers into
    /// a transcript that only this machine has.
    #[must_use]
    pub fn for_committing(&self) -> Self {
        let mut copy = self.clone();
        copy.meta.pointers.clear();
        copy.body.take(Heading::Requests);
        copy.body.revise(|_, item| Some(item.with_pointers(|_| None)));
        copy
    }
}

impl Body {
    /// Each section under its `##` heading, after an empty line.
    pub fn to_markdown(&self) -> String {
        let in_entry_block = |section: &Section| matches!(section, Section::Known(heading) if heading.in_entry_block());
        let (entry_block, rest): (Vec<_>, Vec<_>) = self.sections().partition(|(section, _)| in_entry_block(section));
        let kept = entry_block_counts(&entry_block);
        let parts =
            || entry_block.iter().zip(&kept).map(|((section, items), &kept)| (section.title(), items.split_at(kept)));
        let first = parts().map(|(title, (kept, _))| (title, kept));
        let continued = parts().map(|(title, (_, overflow))| (title + CONTINUED, overflow));
        let others = rest.into_iter().map(|(section, items)| (section.title(), items));
        let sections = first.chain(continued).chain(others).filter(|(_, items)| !items.is_empty());
        sections.map(|(title, items)| format!("\n## {title}\n{}", item::join(items))).collect()
    }

    fn parse(markdown: &str) -> Self {
        let mut body = Self::default();
        let mut section = Section::Known(Heading::SessionState);
        let mut splitter = Splitter::default();
        for line in markdown.lines() {
            match line.strip_prefix("## ").filter(|_| !splitter.in_fence()) {
                Some(title) => {
                    let continued = title.strip_suffix(CONTINUED).and_then(Heading::titled);
                    let next = continued.map_or_else(|| Section::titled(title), Section::Known);
                    body.extend(std::mem::replace(&mut section, next), std::mem::take(&mut splitter).finish());
                }
                None => splitter.push(line),
            }
        }
        body.extend(section, splitter.finish());
        body
    }
}

/// How many items of each section fit in the entry block. The sections take turns, so that one long
/// list cannot crowd the others out.
fn entry_block_counts(sections: &[(&Section, &[Item])]) -> Vec<usize> {
    let mut counts = vec![0; sections.len()];
    let mut room = ENTRY_BLOCK_LINES - 2 * sections.len();
    for turn in 0..ENTRY_BLOCK_LINES {
        for ((_, items), count) in sections.iter().zip(&mut counts).filter(|(_, count)| **count == turn) {
            let Some(item) = items.get(turn) else { continue };
            let gap = turn > 0 && !(item.is_bullet() && items[turn - 1].is_bullet());
            if let Some(left) = room.checked_sub(item.markdown().lines().count() + usize::from(gap)) {
                room = left;
                *count += 1;
            }
        }
    }
    counts
}
