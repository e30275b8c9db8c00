//! A part of a file that a step points at.

use std::ops::Range;
use std::rc::Rc;

use crate::markdown::file::MarkdownFile;
use crate::markdown::{Row, Section, State};

pub struct Target {
    pub doc: Rc<MarkdownFile>,
    pub part: Part,
}

pub enum Part {
    Whole,
    Section(usize),
    Row(Row),
}

impl Target {
    pub fn whole(doc: &Rc<MarkdownFile>) -> Self {
        Self { doc: doc.clone(), part: Part::Whole }
    }

    pub fn of_section(doc: &Rc<MarkdownFile>, section: &Section) -> Self {
        Self { doc: doc.clone(), part: Part::Section(section.index) }
    }

    pub fn of_row(doc: &Rc<MarkdownFile>, id: &str) -> Option<Self> {
        Some(Self { doc: doc.clone(), part: Part::Row(doc.outline.row(&doc.text, id)?.clone()) })
    }

    /// What `docs read` gives for `address`.
    pub fn at(doc: &Rc<MarkdownFile>, address: &str) -> Option<Self> {
        Self::of_row(doc, address).or_else(|| Some(Self::of_section(doc, doc.outline.find(address).ok()?)))
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.part, Part::Whole)
    }

    pub fn section(&self) -> Option<&Section> {
        if let Part::Section(index) = self.part { self.doc.outline.sections.get(index) } else { None }
    }

    pub fn row(&self) -> Option<&Row> {
        if let Part::Row(row) = &self.part { Some(row) } else { None }
    }

    pub fn bytes(&self) -> Range<usize> {
        let part = self.section().map(|section| &section.whole.bytes).or(self.row().map(|row| &row.bytes));
        part.cloned().unwrap_or(0..self.doc.text.len())
    }

    pub fn state(&self) -> Option<State> {
        let MarkdownFile { text, outline, .. } = &*self.doc;
        self.section().map_or_else(|| self.row()?.state(text), |section| State::of(text, outline, section))
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.doc.path == other.doc.path
            && self.bytes().start <= other.bytes().start
            && other.bytes().end <= self.bytes().end
    }
}
