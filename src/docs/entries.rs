//! A log or a tracker as its list of entries.

use std::cmp::Ordering;
use std::ops::Range;

use jiff::civil::Date;

use super::date::date_in;
use crate::markdown::Section;
use crate::markdown_file::MarkdownFile;

const CLOSED: &str = "closed done fixed resolved completed complete shipped merged superseded obsolete cancelled canceled \
    dropped rejected won't wontfix abandoned archived finished duplicate implemented promoted withdrawn retired deprecated";
const OPEN: &str = "open todo pending blocked active in wip awaiting parked deferred reopened new planned still partially \
    partial not proposed ongoing";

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Open,
    Closed,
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
        // Years and months only group the entries below them.
        let are_periods = entries.iter().all(|entry| entry.date.is_none() && entry.serial.first() > Some(&1999));
        let has_deeper =
            || source.outline.sections.iter().any(|section| section.level > level && date_in(&section.title).is_some());
        (entries.len() >= 2 && 2 * entries.len() >= all && !(are_periods && has_deeper())).then_some(entries)
    };
    (1..=6).find_map(at_level).unwrap_or_else(|| dated_items(source))
}

pub fn dated_items(source: &MarkdownFile) -> Vec<Entry> {
    let entry = |item: &Range<usize>| {
        let text = &source.text[item.clone()];
        let opening: String = text.lines().next()?.chars().take(32).collect();
        let start = source.text[..item.start].trim_end_matches([' ', '\t']).len();
        let bytes = start..item.start + text.trim_end_matches([' ', '\t']).len();
        Some(Entry { bytes, level: None, date: Some(date_in(&opening)?), serial: Vec::new(), state: None })
    };
    source.outline.items.iter().filter_map(entry).collect()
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
    fn of_section(source: &MarkdownFile, section: &Section) -> Self {
        let opening: Vec<_> = section.title.split_whitespace().take(2).collect();
        let serial = opening.iter().flat_map(|word| word.split(|character: char| !character.is_ascii_digit()));
        let body = &source.text[section.body_start..section.own.bytes.end];
        // A ticket may get its status in a later subsection, such as "Resolution".
        let in_last_update = || {
            let updates = source
                .outline
                .descendants(section)
                .iter()
                .filter(|update| section.id().is_some() && update.id().is_none());
            updates.rev().find_map(|update| State::in_status_line(update.own.of(&source.text)))
        };
        Self {
            bytes: section.whole.bytes.clone(),
            level: Some(section.level),
            date: date_in(&section.title),
            serial: serial.filter_map(|digits| digits.parse().ok()).collect(),
            state: State::in_status_line(body).or_else(|| State::in_title(source, section)).or_else(in_last_update),
        }
    }
}

impl State {
    /// What the first `Status:` line near the start of `text` says.
    pub fn in_status_line(text: &str) -> Option<Self> {
        let value = text.lines().take(20).find_map(|line| {
            let (label, value) = ["Status", "status", "STATUS"].iter().find_map(|label| line.split_once(label))?;
            let value = value.trim_start_matches(['*', '_', ' ']).strip_prefix([':', '|'])?;
            (label.ends_with('*') || !label.contains(char::is_alphabetic)).then_some(value)
        })?;
        Self::of_first_word(value)
    }

    pub fn of_first_word(text: &str) -> Option<Self> {
        let word = text
            .split(|character: char| !character.is_alphabetic() && character != '\'')
            .find(|word| !word.is_empty())?;
        let is_in = |words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        is_in(CLOSED).then_some(Self::Closed).or(is_in(OPEN).then_some(Self::Open))
    }

    /// "Cache (done)", "Cache — CLOSED", "[DONE] Cache", "✅ Cache" and "~~Cache~~", but not "Fixed-size cache".
    fn in_title(source: &MarkdownFile, section: &Section) -> Option<Self> {
        let heading = source.text[section.own.bytes.start..section.body_start].trim_start_matches(['#', ' ']);
        let stands_alone = |remark: &&str| {
            let rest = remark.trim_start().trim_start_matches(char::is_alphabetic).trim_start();
            !rest.starts_with(|next: char| next.is_alphabetic() || next == '-')
        };
        let remarks = section.title.split(['(', '[', '—', '–']).skip(1).chain(section.title.split(" - ").skip(1));
        let is_ticked = heading.starts_with("~~") || heading.starts_with("[x]") || heading.contains('✅');
        remarks.filter(stands_alone).find_map(Self::of_first_word).or(is_ticked.then_some(Self::Closed))
    }
}
