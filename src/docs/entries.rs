//! A log or a tracker as its list of entries.

use std::cmp::Ordering;
use std::ops::Range;

use jiff::civil::Date;

use crate::markdown::file::MarkdownFile;
use crate::markdown::{Section, State};
use crate::text::dates::{date_in, stamp};
use crate::text::words::numbers;

#[derive(Debug, Clone)]
pub struct Entry {
    /// Whole lines.
    pub bytes: Range<usize>,
    /// The level of its heading; `None` for an item of a list.
    pub level: Option<u8>,
    pub date: Option<Date>,
    /// The numbers that its title opens with: of a version, an id or a count.
    pub serial: Vec<u32>,
    pub state: Option<State>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum End {
    Top,
    Bottom,
}

/// The dated, numbered or tracked sections of the highest level that has several, or else the dated items of lists.
/// A "Format" or "Unreleased" section among them is no entry.
pub fn entries(source: &MarkdownFile) -> Vec<Entry> {
    let at_level = |level| {
        let sections = source.outline.sections.iter().filter(|section| section.level == level);
        let mut entries: Vec<_> = sections.map(|section| Entry::of_section(source, section)).collect();
        let all = entries.len();
        let mostly_dated = 2 * entries.iter().filter(|entry| entry.date.is_some()).count() > all;
        let tracked = |entry: &Entry| entry.state.is_some() || (!mostly_dated && !entry.serial.is_empty());
        entries.retain(|entry| entry.date.is_some() || tracked(entry));
        for entry in &mut entries {
            let parent = source.outline.section_at(entry.bytes.start).and_then(|section| section.parent);
            entry.state = entry.state.or_else(|| State::of_group(&source.outline, &source.outline.sections[parent?]));
        }
        // Years and months only group the entries below them.
        let are_periods = entries.iter().all(|entry| entry.date.is_none() && entry.serial.first() > Some(&1999));
        let has_deeper =
            || source.outline.sections.iter().any(|section| section.level > level && date_in(&section.title).is_some());
        (entries.len() >= 2 && 2 * entries.len() >= all && !(are_periods && has_deeper())).then_some(entries)
    };
    (1..=6).find_map(at_level).unwrap_or_else(|| dated_items(source))
}

/// The dated items of lists, or the dated paragraphs if there are more of those.
pub fn dated_items(source: &MarkdownFile) -> Vec<Entry> {
    let mut items = list_items(source);
    items.retain(|item| item.date.is_some());
    let paragraphs = dated_paragraphs(source);
    if paragraphs.len() > items.len() { paragraphs } else { items }
}

/// The items of lists that have a date or a box.
pub fn list_items(source: &MarkdownFile) -> Vec<Entry> {
    let entry = |item: &Range<usize>| {
        let text = &source.text[item.clone()];
        let opening: String = text.lines().next()?.chars().take(32).collect();
        let start = source.text[..item.start].trim_end_matches([' ', '\t']).len();
        let bytes = start..item.start + text.trim_end_matches([' ', '\t']).len();
        let date = date_in(&opening);
        let mut entry = Entry { bytes, level: None, date, serial: Vec::new(), state: State::of_box(text) };
        if date.is_none() && entry.state.is_none() {
            return None;
        }
        let in_group = || State::of_group(&source.outline, source.outline.section_at(item.start)?);
        let is_open = opening.contains("[ ]") || entry.has_open_box(source);
        entry.state = is_open.then_some(State::Open).or(entry.state).or_else(in_group);
        Some(entry)
    };
    source.outline.items.iter().filter_map(entry).collect()
}

/// Each runs from a line that opens with a date to the next such line or heading.
fn dated_paragraphs(source: &MarkdownFile) -> Vec<Entry> {
    let outline = &source.outline;
    let (mut entries, mut sections) = (Vec::<Entry>::new(), 0);
    for (at, line) in lines(source, outline.preamble.bytes.start..source.text.len()) {
        let Some(date) = stamp(line) else { continue };
        match entries.last_mut().filter(|last| last.bytes.end > at) {
            Some(last) => last.bytes.end = at,
            None => sections += 1,
        }
        let section = outline.section_at(at);
        let end = section.map_or(outline.preamble.bytes.end, |section| section.own.bytes.end);
        let state = section.and_then(|section| State::of_group(outline, section));
        entries.push(Entry { bytes: at..end, level: None, date: Some(date), serial: Vec::new(), state });
    }
    // With one to a section, the date is that of the section, which must not be torn apart.
    if sections > 1 && entries.len() < 2 * sections { Vec::new() } else { entries }
}

/// Which end the oldest entries are at, by what most neighbours' dates say, or else their numbers.
pub fn oldest_end(entries: &[Entry]) -> Option<End> {
    let vote = |compare: fn(&Entry, &Entry) -> Option<Ordering>| {
        let votes: isize =
            entries.windows(2).filter_map(|pair| compare(&pair[0], &pair[1])).map(|order| order as isize).sum();
        (votes != 0).then_some(if votes < 0 { End::Top } else { End::Bottom })
    };
    vote(|a, b| Some(a.date?.cmp(&b.date?))).or_else(|| vote(|a, b| Some(a.serial.cmp(&b.serial))))
}

impl Entry {
    pub fn has_open_box(&self, source: &MarkdownFile) -> bool {
        lines(source, self.bytes.clone()).any(|(_, line)| State::of_box(line) == Some(State::Open))
    }

    fn of_section(source: &MarkdownFile, section: &Section) -> Self {
        Self {
            bytes: section.whole.bytes.clone(),
            level: Some(section.level),
            date: date_in(&section.title),
            serial: section.title.split_whitespace().take(2).flat_map(numbers::<u32>).collect(),
            state: State::of_own(&source.text, &source.outline, section),
        }
    }
}

/// The lines within `bytes` that are not code, each with its offset.
fn lines(source: &MarkdownFile, bytes: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let lines = source.text[bytes.clone()].split_inclusive('\n');
    let placed = lines.scan(bytes.start, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
    placed.filter(|(at, line)| !source.outline.in_code_block(at + line.len() - 1))
}
