//! Whether a document, and each of its sections, still speaks of the present.

use std::collections::HashMap;

use jiff::civil::Date;

use super::page::Page;
use super::rank::{Rank, rank_of_name};
use super::step::cut;
use crate::document::Heading;
use crate::markdown::{FrontMatter, Outline, Section};
use crate::sorting;
use crate::text::cues::{Cue, Cues};
use crate::text::dates::date_in;
use crate::text::languages::WordList;
use crate::text::sentences::clauses;
use crate::text::words::numbers;

/// The words at the top that call the whole document superseded or historical.
pub fn banner(page: &Page, front_matter: Option<FrontMatter>) -> Option<String> {
    let by_key = |key| Some((key, front_matter?.value(key)?));
    let status = by_key("status").filter(|(_, status)| Cues::of(status).opens_with(Cue::Retired));
    let successor = by_key("superseded_by").filter(|(_, name)| name.contains(['.', '/']));
    if let Some((key, value)) = successor.or(status) {
        return Some(cut(&format!("{key}: {value}"), 300));
    }
    let is_top = |line: &&super::page::Line| line.number < 3 || line.heading().is_none() || retires(line.text);
    let top: Vec<_> = page.lines.iter().take(20).take_while(is_top).collect();
    let at = top.iter().position(|line| {
        !line.is_code && line.item().is_none_or(|item| Cues::of(item).words.starts_with("status")) && retires(line.text)
    })?;
    let lines = page.lines[at..].iter().take(30).enumerate();
    let lines = lines.take_while(|(index, line)| *index == 0 || line.heading().is_none()).map(|(_, line)| line.text);
    Some(cut(lines.collect::<Vec<_>>().join("\n").trim(), 1_200))
}

/// Whether `line` calls its document, or the entry that it opens, superseded or historical.
pub fn retires(line: &str) -> bool {
    let is_title = line.starts_with('#');
    // "This file is obsolete", but not "this file lists the obsolete flags".
    let of_itself = |cues: &Cues| {
        let Some(rest) = cues.after(Cue::ThisDocument) else { return false };
        static LINKS: WordList = WordList::named("copulas");
        let rest = rest.split(' ').skip_while(|word| LINKS.has(word)).collect::<Vec<_>>().join(" ");
        Cues::of(&rest).opens_with(Cue::Retired) || rest.starts_with("historical")
    };
    clauses(line).take(3).enumerate().any(|(index, clause)| {
        let cues = Cues::of(clause);
        // A wrapped sentence may open a line with "deprecated", and a title may be about a deprecated API.
        let is_capitalised =
            !clause.trim_start_matches(|character: char| !character.is_alphabetic()).starts_with(char::is_lowercase);
        let follows_status = index == 1 && Cues::of(line).words.starts_with("status");
        let is_notice = cues.is_only(Cue::Retired) || (!is_title && index < 2 && opens_a_notice(&cues));
        (is_notice && (is_capitalised || follows_status || is_title)) || cues.words == "historical" || of_itself(&cues)
    })
}

/// "Archived on 1 May" does; "Archived sessions are in old.md" does not.
fn opens_a_notice(cues: &Cues) -> bool {
    cues.opens_with(Cue::Retired)
        && !cues.after(Cue::Retired).is_some_and(|rest| Cues::of(rest).opens_with(Cue::OtherTexts))
}

/// Later variants are further from the present.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Current,
    /// Under a title such as "Previous session", or in an older entry of a log. The older, the higher.
    Past(usize),
    /// Under a title such as "Template".
    Pattern,
}

/// The standing of each section of `outline`.
pub fn of_sections(outline: &Outline) -> Vec<Standing> {
    let mut newer = newer_entries(outline);
    extend_to_flat_parts(outline, &mut newer);
    let mut standings: Vec<Standing> = Vec::with_capacity(outline.sections.len());
    for section in &outline.sections {
        let name = Cues::of(clauses(&section.title).next().unwrap_or_default());
        let is_short = name.word_count() <= 4;
        let own = match newer.get(&section.index) {
            Some(&age @ 1..) => Standing::Past(age),
            _ if is_title(outline, section) => Standing::Current,
            _ if names_a_pattern(section) => Standing::Pattern,
            None if is_short && name.has(Cue::Past) => Standing::Past(1),
            _ => Standing::Current,
        };
        standings.push(section.parent.map_or(own, |parent| own.max(standings[parent])));
    }
    standings
}

/// "Template" and "Scenario B" do; "E-mail template editor" does not.
fn names_a_pattern(section: &Section) -> bool {
    clauses(&section.title).map(Cues::of).any(|cues| cues.opens_with(Cue::Pattern) && cues.word_count() <= 2)
}

/// Whether `section` is the title of the whole text.
pub fn is_title(outline: &Outline, section: &Section) -> bool {
    let holds_all = outline.descendants(section).len() + 1 == outline.sections.len();
    section.index == 0 && (section.level == 1 || (holds_all && outline.preamble.bytes.is_empty()))
}

/// For each entry of a log, how far it is from the newest. A log may grow at either end.
fn newer_entries(outline: &Outline) -> HashMap<usize, usize> {
    let mut logs: HashMap<_, Vec<(Moment, usize)>> = HashMap::new();
    for section in &outline.sections {
        // "State (1 May)" and "Next steps (2 May)" are parts of one account, not entries.
        let is_part = || {
            let rank = clauses(&section.title).next().and_then(rank_of_name);
            Heading::by_meaning(&section.title).is_some() || rank.is_some_and(|rank| rank <= Rank::StartingPoint)
        };
        if let Some(moment) = Moment::of(&section.title).filter(|_| !is_part()) {
            logs.entry((section.parent, moment.date.is_some())).or_default().push((moment, section.index));
        }
    }
    let mut newer = HashMap::new();
    for mut entries in logs.into_values().filter(|entries| entries.len() > 1) {
        if entries[0].0 < entries[entries.len() - 1].0 {
            entries.reverse();
        }
        sorting::by_key(&mut entries, |&(moment, _)| std::cmp::Reverse(moment));
        // An account stays near after its one addendum, and an entry after another of the same day.
        let (newest, is_log) = (entries[0].0, entries.len() > 2);
        let age = |place: usize, moment: Moment| match place {
            0 => 0,
            _ if !is_log || (moment.date.is_some() && moment.date == newest.date) => place,
            _ => place + 1,
        };
        newer.extend(entries.into_iter().enumerate().map(|(place, (moment, index))| (index, age(place, moment))));
    }
    newer
}

/// Some logs put an entry's parts beside it, not under it. Their titles give them away by repeating.
fn extend_to_flat_parts(outline: &Outline, newer: &mut HashMap<usize, usize>) {
    let mut counts: HashMap<_, usize> = HashMap::new();
    for section in &outline.sections {
        *counts.entry((section.parent, &section.title)).or_default() += 1;
    }
    let mut ages = HashMap::new();
    for section in &outline.sections {
        if let Some(&age) = newer.get(&section.index) {
            ages.insert(section.parent, age);
        } else if let Some(&age) = ages.get(&section.parent).filter(|_| counts[&(section.parent, &section.title)] > 1) {
            newer.insert(section.index, age);
        }
    }
}

/// The date or the session's number in a title.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    date: Option<Date>,
    number: Option<u32>,
    time: Option<[u32; 2]>,
}

impl Moment {
    pub fn of(title: &str) -> Option<Self> {
        let digits = |text: &str| numbers(text).collect::<Vec<u32>>();
        if !title.contains(|character: char| character.is_ascii_digit()) {
            return None;
        }
        let (cues, date) = (Cues::of(title), date_in(title));
        let number = cues
            .after(Cue::Entry)
            .and_then(|rest| rest.split(' ').next()?.parse().ok())
            .filter(|&number| number < 2000);
        let time = title
            .split([' ', 'T', '('])
            .filter(|word| word.contains(':'))
            .find_map(|word| digits(word).first_chunk().copied());
        (date.is_some() || number.is_some()).then_some(Self { date, number, time })
    }

    /// The number in "Phase 3: checkout".
    pub fn of_stage(title: &str) -> Option<Self> {
        let cues = Cues::of(title);
        let number = cues.after(Cue::Stage).filter(|_| cues.opens_with(Cue::Stage))?.split(' ').next()?.parse().ok()?;
        Some(Self { date: None, number: Some(number), time: None })
    }
}
