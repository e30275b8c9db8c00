//! The sections of a document.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Doubt, Heading, Item, Pointer, Ref};

/// What a section is called. The order is the document's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub enum Section {
    Known(Heading),
    /// What a session did after its notes were written.
    AfterNotes,
    /// A heading of the notes that matches none of ours.
    Own(String),
}

const AFTER_NOTES: &str = "After the notes were written";
const OWN_PREFIX: &str = "Notes: ";

impl Section {
    pub fn title(&self) -> String {
        match self {
            Self::Known(heading) => heading.title().into(),
            Self::AfterNotes => AFTER_NOTES.into(),
            // The prefix keeps notes from passing for a section that the tool vouches for.
            Self::Own(title) => format!("{OWN_PREFIX}{title}"),
        }
    }

    pub fn titled(title: &str) -> Self {
        match Heading::titled(title) {
            Some(heading) => Self::Known(heading),
            None if title == AFTER_NOTES => Self::AfterNotes,
            None => Self::Own(title.strip_prefix(OWN_PREFIX).unwrap_or(title).into()),
        }
    }
}

impl From<Heading> for Section {
    fn from(heading: Heading) -> Self {
        Self::Known(heading)
    }
}

impl From<Section> for String {
    fn from(section: Section) -> Self {
        section.title()
    }
}

impl From<String> for Section {
    fn from(title: String) -> Self {
        Self::titled(&title)
    }
}

/// Items by section. No section is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Body(BTreeMap<Section, Vec<Item>>);

impl Body {
    pub fn items(&self, section: impl Into<Section>) -> &[Item] {
        self.0.get(&section.into()).map_or(&[], Vec::as_slice)
    }

    pub fn push(&mut self, section: impl Into<Section>, item: Item) {
        self.0.entry(section.into()).or_default().push(item);
    }

    pub fn extend(&mut self, section: impl Into<Section>, items: impl IntoIterator<Item = Item>) {
        let section = section.into();
        items.into_iter().for_each(|item| self.push(section.clone(), item));
    }

    /// Adds `other`'s items after those of each section.
    pub fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|(section, items)| self.extend(section, items));
    }

    /// Puts `items` before those of the section.
    pub fn prepend(&mut self, section: impl Into<Section>, items: impl IntoIterator<Item = Item>) {
        let section = section.into();
        let others = self.take(section.clone());
        self.extend(section, items.into_iter().chain(others));
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Section, &Item) -> bool) {
        self.revise(|section, item| keep(section, &item).then_some(item));
    }

    /// Makes its pointers lead through `handoff`, so that they hold in another session.
    pub fn point_through(&mut self, handoff: &Ref) {
        let through =
            |pointer: Pointer| Some(Pointer { handoff: pointer.handoff.or(Some(handoff.clone())), ..pointer });
        self.revise(|_, item| Some(item.with_pointers(through)));
    }

    pub fn take(&mut self, section: impl Into<Section>) -> Vec<Item> {
        self.0.remove(&section.into()).unwrap_or_default()
    }

    /// Replaces each item, or drops it where `change` gives none.
    pub fn revise(&mut self, mut change: impl FnMut(&Section, Item) -> Option<Item>) {
        for (section, items) in std::mem::take(&mut self.0) {
            let kept: Vec<_> = items.into_iter().filter_map(|item| change(&section, item)).collect();
            self.extend(section, kept);
        }
    }

    pub fn sections(&self) -> impl Iterator<Item = (&Section, &[Item])> {
        self.0.iter().map(|(section, items)| (section, items.as_slice()))
    }

    pub fn all_items(&self) -> impl Iterator<Item = &Item> {
        self.0.values().flatten()
    }

    /// Moves the verified facts that are `in_doubt` to the top of the hypotheses, and counts them.
    pub fn demote_facts(&mut self, in_doubt: impl Fn(&Item) -> bool, doubt: &Doubt) -> usize {
        let (demoted, holding): (Vec<_>, Vec<_>) = self.take(Heading::VerifiedFacts).into_iter().partition(in_doubt);
        let count = demoted.len();
        self.extend(Heading::VerifiedFacts, holding);
        self.prepend(Heading::Hypotheses, demoted.into_iter().map(|fact| fact.doubted(doubt.clone())));
        count
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
