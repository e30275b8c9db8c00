//! Reads a handoff that another tool or a person wrote, by meaning. No text is rejected for its shape.
//!
//! `page` makes plain lines under titles of it, `standing` tells the present from the past, `next` gathers the
//! places that offer a next step, `rank` orders them, and `step` takes the first open one.
//! The words that they go by are in `text/languages`.

mod commands;
mod meaning;
pub mod mention;
mod next;
mod page;
mod rank;
mod standing;
mod step;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

pub use commands::Offer;
pub use next::Next;
use page::{Page, Plain};
pub use standing::{Standing, retires};
pub use step::{Step, cut};

use crate::document::Heading;
use crate::text::sentences::clauses;

#[derive(Debug, Clone)]
pub struct Foreign {
    pub title: Option<String>,
    /// The words at its top that call it superseded or historical.
    pub banner: Option<String>,
    /// All of its text but the next step, in order.
    pub parts: Vec<Part>,
    pub next: Next,
    /// The commands that it offers for verifying. They are a stranger's: run none without the person's consent.
    pub verify: Vec<Offer>,
    /// The paths that it names, as written.
    pub paths: Vec<String>,
}

/// A heading and the text before the next one.
#[derive(Debug, Clone)]
pub struct Part {
    /// Empty for the text before any heading, and after a closing tag.
    pub title: String,
    /// How many earlier parts have the same title.
    pub repeat: usize,
    /// The part that it stands under.
    pub parent: Option<usize>,
    /// What its title means, or else that of a part above it.
    pub heading: Option<Heading>,
    pub standing: Standing,
    /// With its heading's line. Empty when the next step took it all.
    pub text: String,
}

impl Foreign {
    pub fn read(text: &str) -> Self {
        let plain = Plain::of(text);
        let page = Page::of(&plain);
        let standings = standing::of_sections(&plain.outline);
        let banner = standing::banner(&page, plain.front_matter);
        let next = if banner.is_some() { Next::Superseded } else { next::find(&page, &standings, plain.front_matter) };
        let title = plain.outline.sections.first().filter(|first| standing::is_title(&plain.outline, first));
        let title = title.map(|first| first.title.as_str()).or_else(|| plain.front_matter?.value("title"));
        Self {
            title: title.map(str::to_owned),
            banner,
            parts: parts(&plain, &page, &standings, &next),
            next,
            verify: commands::for_verifying(&page, &standings),
            paths: mention::paths(&plain.text),
        }
    }

    pub fn step(&self) -> Option<&Step> {
        if let Next::Step(step) = &self.next { Some(step) } else { None }
    }

    /// How many parts make up the entry block of a docs thread: its title, then the entry block's headings, then no more.
    pub fn entry_block(&self) -> Option<usize> {
        let is_entry = |part: &Part| part.heading.is_some_and(Heading::in_entry_block);
        // The text before any heading, the title, and perhaps a heading over the block.
        let start = self.parts.iter().take(4).position(is_entry)?;
        let block = self.parts[start..].iter().take_while(|part| is_entry(part));
        let headings: HashSet<_> = block.clone().filter_map(|part| part.heading).collect();
        let is_block =
            headings.len() >= 4 && headings.contains(&Heading::Goal) && headings.contains(&Heading::NextAction);
        is_block.then(|| start + block.count())
    }
}

fn parts(plain: &Plain, page: &Page, standings: &[Standing], next: &Next) -> Vec<Part> {
    let taken: HashSet<_> =
        if let Next::Step(step) = next { step.lines.iter().copied().collect() } else { HashSet::new() };
    let written: Vec<_> = plain.text.lines().collect();
    let text_of = |numbers: std::ops::Range<usize>| {
        let mut lines: Vec<_> =
            numbers.filter(|number| !taken.contains(number)).map(|number| written[number].trim_end()).collect();
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        lines.join("\n").trim_matches('\n').trim_end_matches("\n\n---").to_owned()
    };
    let front_matter = plain.front_matter.map_or("", |front_matter| front_matter.yaml);
    let preamble = format!("{front_matter}\n{}", text_of(page.numbers(plain.outline.preamble.bytes.clone())));
    let opening = Part {
        title: String::new(),
        repeat: 0,
        parent: None,
        heading: None,
        standing: Standing::Current,
        text: preamble.trim().to_owned(),
    };
    let mut parts = vec![opening];
    let mut repeats = HashMap::new();
    for (section, &standing) in plain.outline.sections.iter().zip(standings) {
        let parent = section.parent.map(|parent| parent + 1);
        let is_title = standing::is_title(&plain.outline, section) && plain.outline.sections.len() > 1;
        // An entry of a list of open work that has since been settled must not be shown as open.
        let is_settled = parent.is_some_and(|parent: usize| {
            matches!(parts[parent].heading, Some(Heading::Unresolved | Heading::NextAction))
                && step::is_closed(&section.title)
        });
        let own = if is_settled { Some(Heading::Completed) } else { meaning(&section.title) };
        let body = text_of(page.numbers(section.body_start..section.own.bytes.end));
        let is_bare = section.own.bytes.end == section.whole.bytes.end && !is_title;
        let text = match () {
            () if section.title.is_empty() || (body.is_empty() && is_bare) => body,
            () => format!("{} {}\n{body}", "#".repeat(section.level.into()), section.title).trim_end().to_owned(),
        };
        parts.push(Part {
            title: section.title.clone(),
            repeat: *repeats.entry(&section.title).and_modify(|count| *count += 1).or_default(),
            parent,
            heading: own.filter(|_| !is_title).or_else(|| parts[parent?].heading),
            standing,
            text,
        });
    }
    parts
}

/// Looser than [`Heading::by_meaning`], since it only decides where a section is shown: "Traps we paid for" counts.
fn meaning(title: &str) -> Option<Heading> {
    use Heading::{Constraints, Decisions, DurableContext, FailedAttempts, Files, OpenDecisions, SessionState};
    let by_words = || {
        let words: Vec<_> = meaning::unnumbered(clauses(title).next()?).split_whitespace().collect();
        let ends = [2, 1].into_iter().filter(|&count| (count + 1..=6).contains(&words.len()));
        let ends = ends.flat_map(|count| [words[..count].join(" "), words[words.len() - count..].join(" ")]);
        let mut headings = clauses(title).map(str::to_owned).chain(ends).filter_map(|name| Heading::by_meaning(&name));
        headings.find(|heading| {
            matches!(
                heading,
                Constraints | Decisions | DurableContext | FailedAttempts | Files | OpenDecisions | SessionState
            )
        })
    };
    Heading::by_meaning(title).or_else(|| rank::lists_work(title).then_some(Heading::Unresolved)).or_else(by_words)
}
