//! The new source and the new destination, as pieces of the old ones.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::markdown::file::MarkdownFile;
use crate::markdown::{Footnote, Link, LinkKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    Source,
    Destination,
}

#[derive(Debug, Clone)]
pub enum Piece {
    Old(Side, Range<usize>),
    /// With `\n` for line endings.
    New(String),
    /// A blank line, unless there is one already or the file starts here.
    Gap,
    /// A line of `lead` and a link to the destination: to what stood at `target` in the source, if given.
    Pointer {
        lead: &'static str,
        target: Option<usize>,
    },
}

pub struct Layout<'a> {
    pub source: &'a MarkdownFile,
    /// Empty if it does not exist yet.
    pub destination: &'a MarkdownFile,
    /// Whole lines of the source, in order.
    pub moved: Vec<Range<usize>>,
    /// By the start of a moved range, the headings that the destination gets above it.
    pub headings: BTreeMap<usize, String>,
    /// What the source gets instead.
    pub stub: Vec<Piece>,
    /// Where the stub goes: not after the first moved range.
    pub stub_at: usize,
    /// What opens a destination that is new.
    pub header: String,
    pub insert_at: usize,
}

impl Layout<'_> {
    pub fn file(&self, side: Side) -> &MarkdownFile {
        if side == Side::Source { self.source } else { self.destination }
    }

    pub fn path(&self, side: Side) -> &Path {
        &self.file(side).path
    }

    pub fn pieces(&self, side: Side) -> Vec<Piece> {
        let old = |bytes| Piece::Old(side, bytes);
        let borrowed = self.borrowed_definitions(side).into_iter();
        let definitions =
            borrowed.flat_map(|(start, end)| [Piece::Gap, Piece::Old(Side::Source, start..end), Piece::Gap]);
        let end = self.file(side).text.len();
        let mut pieces = Vec::new();
        if side == Side::Destination {
            let header = if end == 0 { self.header.clone() } else { String::new() };
            pieces.extend([Piece::New(header), old(0..self.insert_at), Piece::Gap]);
            for bytes in &self.moved {
                if let Some(headings) = self.headings.get(&bytes.start) {
                    pieces.extend([Piece::Gap, Piece::New(headings.clone())]);
                }
                let opens_file = end == 0 && self.header.is_empty();
                let kept = if opens_file { self.raised_to_title(bytes) } else { vec![bytes.clone()] };
                pieces.extend(kept.into_iter().map(|bytes| Piece::Old(Side::Source, bytes)));
            }
            pieces.extend(definitions);
            if self.insert_at < end {
                pieces.extend([Piece::Gap, old(self.insert_at..end)]);
            }
            return pieces;
        }
        pieces.push(old(0..self.stub_at));
        pieces.extend(self.stub.iter().cloned().chain(definitions));
        let mut at = self.stub_at;
        for bytes in self.moved.iter().chain([&(end..end)]) {
            let kept = &self.source.text[at..bytes.start];
            // Without a gap, an underlined heading or a paragraph would join what now stands before it.
            let follows_cut = at > self.stub_at && !kept.starts_with(['#', '-', '*', '+']);
            let follows_stub = !self.stub.is_empty() && !matches!(pieces.last(), Some(Piece::Old(..)));
            if !kept.is_empty() {
                pieces.extend((follows_cut || follows_stub).then_some(Piece::Gap));
                pieces.push(old(at..bytes.start));
            }
            at = bytes.end;
        }
        pieces
    }

    /// What is left of `bytes` when their headings lose as many `#` as makes the first a title. Underlined ones stay as they are.
    fn raised_to_title(&self, bytes: &Range<usize>) -> Vec<Range<usize>> {
        let MarkdownFile { text, outline, .. } = self.source;
        let inside: Vec<_> = outline.sections.iter().filter(|it| bytes.contains(&it.own.bytes.start)).collect();
        let has_marks = inside.iter().all(|section| text[section.own.bytes.start..].starts_with("##"));
        let (mut kept, mut from) = (Vec::new(), bytes.start);
        for section in inside.iter().filter(|_| has_marks) {
            kept.push(from..section.own.bytes.start + 1);
            from = section.own.bytes.start + usize::from(inside[0].level);
        }
        kept.push(from..bytes.end);
        kept
    }

    /// A file has one definition for each label, so a moved `[text][label]` must not meet another in the destination.
    pub fn check_labels(&self) -> Result<()> {
        let (borrowed, taken) = (self.borrowed_definitions(Side::Destination), definitions(self.destination));
        for (at, label, target) in definitions(self.source) {
            let arrives = self.is_moved(at) || borrowed.iter().any(|(start, _)| *start == at);
            if arrives && taken.iter().any(|(_, other, other_target)| *other == label && *other_target != target) {
                let line = self.source.outline.line_at(at);
                let cause = format!(
                    "{} defines the link label of {}:{line} in another way",
                    self.destination.name, self.source.name
                );
                return Err(Error::new(cause).hint("rename the label in one of them"));
            }
        }
        Ok(())
    }

    pub fn is_moved(&self, offset: usize) -> bool {
        self.moved
            .get(self.moved.partition_point(|bytes| bytes.end <= offset))
            .is_some_and(|bytes| bytes.contains(&offset))
    }

    /// The definitions that the text which ends up on `side` uses and does not hold.
    fn borrowed_definitions(&self, side: Side) -> BTreeSet<(usize, usize)> {
        let by_moved = side == Side::Destination;
        let users = self.source.outline.links.iter().filter(|link| self.is_moved(link.bytes.start) == by_moved);
        let definitions = users.filter_map(|link| match &link.kind {
            LinkKind::Reference { definition } => Some((definition.start, definition.end)),
            _ => None,
        });
        let is_used = |note: &&Footnote| note.uses.iter().any(|at| self.is_moved(*at) == by_moved);
        let footnotes = self.source.outline.footnotes.iter().filter(is_used);
        let definitions = definitions.chain(footnotes.map(|note| (note.definition.start, note.definition.end)));
        definitions.filter(|(start, _)| self.is_moved(*start) != by_moved).collect()
    }
}

/// Ends `text` with a blank line, unless it is empty.
pub fn add_gap(text: &mut String, ending: &str) {
    let ends_blank = |text: &str| {
        text.strip_suffix('\n').is_some_and(|rest| rest.rsplit('\n').next().is_some_and(|line| line.trim().is_empty()))
    };
    while !text.is_empty() && !ends_blank(text) {
        text.push_str(ending);
    }
}

/// The line ending of the first line, if there is one.
pub fn line_ending(text: &str) -> Option<&'static str> {
    text.split_once('\n').map(|(line, _)| if line.ends_with('\r') { "\r\n" } else { "\n" })
}

/// Each definition's offset, label and target: a URL, a file with its anchor, or a footnote's text.
fn definitions(file: &MarkdownFile) -> Vec<(usize, String, String)> {
    let describe = |link: &Link| {
        let label = file.text[link.bytes.clone()].split("]:").next().unwrap_or_default().to_lowercase();
        let local = link
            .local()
            .map(|local| format!("{}#{}", file.resolve(&local.path).display(), local.anchor.unwrap_or_default()));
        (link.bytes.start, label, local.unwrap_or_else(|| link.destination.clone()))
    };
    let footnotes = file.outline.footnotes.iter().map(|note| {
        (note.definition.start, format!("[^{}", note.label), file.text[note.definition.clone()].trim().to_owned())
    });
    file.outline.links.iter().filter(|link| link.kind == LinkKind::Definition).map(describe).chain(footnotes).collect()
}
