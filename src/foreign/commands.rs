//! What a document offers for verifying.
//!
//! Only sections about verifying or testing count. "Commands" and "How to run" also list servers, deployments and resets.

use super::page::{Line, Page};
use super::standing::{self, Standing};
use crate::document::Heading;
use crate::text::code_spans;
use crate::text::cues::{Cue, Cues};
use crate::text::fences::{Fence, fences};
use crate::text::sentences::clauses;

const SHELLS: [&str; 9] = ["", "sh", "bash", "zsh", "shell", "console", "shell-session", "shellscript", "terminal"];

/// `evidence::Checklist` makes commands of these.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Offer {
    /// A block of shell lines.
    Block(String),
    /// A list item, or a line with a code span: a command, or only words.
    Line(String),
    /// What is not to be run, whatever it looks like.
    Words(String),
}

/// How surely a section is for verifying.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    Other,
    /// "Backend tests".
    Hinted,
    /// "Verify".
    Stated,
}

pub fn for_verifying(page: &Page, standings: &[Standing]) -> Vec<Offer> {
    let mut purposes: Vec<Purpose> = Vec::new();
    let mut offers =
        vec![(Purpose::Stated, under_labels(&page.lines[page.numbers(page.outline.preamble.bytes.clone())]))];
    for (section, &standing) in page.outline.sections.iter().zip(standings) {
        let name = Cues::of(clauses(&section.title).next().unwrap_or_default());
        let own = match Heading::by_meaning(&section.title) {
            Some(Heading::Verify) => Purpose::Stated,
            None if hints_at_verifying(&name) && !standing::is_title(page.outline, section) => Purpose::Hinted,
            _ => Purpose::Other,
        };
        let purpose = section.parent.map_or(own, |parent| own.max(purposes[parent]));
        purposes.push(purpose);
        if standing == Standing::Current {
            let lines = &page.lines[page.numbers(section.body_start..section.own.bytes.end)];
            offers.push(match purpose {
                Purpose::Other => (Purpose::Stated, under_labels(lines)),
                _ => (purpose, in_lines(&section.title, lines)),
            });
        }
    }
    let has_code = |offer: &Offer| match offer {
        Offer::Block(_) => true,
        Offer::Line(text) => text.contains('`'),
        Offer::Words(_) => false,
    };
    let is_stated = offers.iter().any(|(purpose, offers)| *purpose == Purpose::Stated && offers.iter().any(has_code));
    offers.retain(|(purpose, _)| *purpose == Purpose::Stated || !is_stated);
    offers.into_iter().flat_map(|(_, offers)| offers).collect()
}

fn hints_at_verifying(name: &Cues) -> bool {
    name.has(Cue::Verifying) && !name.has(Cue::TestMaterial) && name.word_count() <= 5
}

/// A line such as `**Verify**` or `Verify:` serves as a heading, up to the next such line.
fn under_labels(lines: &[Line]) -> Vec<Offer> {
    let verifies = |line: &Line| {
        let title = line.text.trim_matches(['*', ':', '：', ' ', '\t']);
        line.is_label() && Heading::by_meaning(title) == Some(Heading::Verify)
    };
    let labelled = lines.chunk_by(|_, next| !next.is_label()).filter(|part| verifies(&part[0]));
    let below = labelled.flat_map(|part| in_lines(part[0].text, &part[1..]));
    lines.iter().filter_map(beside_label).chain(below).collect()
}

/// "**Verify:** `make test`". Only that very word counts, since "Tests: `tests/cart.py`" names a file.
fn beside_label(line: &Line) -> Option<Offer> {
    let (label, rest) = line.item().unwrap_or(line.text).split_once([':', '：']).filter(|_| !line.is_code)?;
    let rest = rest.trim_start_matches(['*', ' ']).trim_end();
    let verifies = ["verify", "verification"].contains(&&*label.trim_matches(['*', ' ']).to_lowercase());
    (verifies && rest.contains('`'))
        .then(|| if forbids(rest) { Offer::Words(rest.into()) } else { Offer::Line(rest.into()) })
}

/// `lead` is the text that introduces `lines`.
fn in_lines<'a>(mut lead: &'a str, lines: &[Line<'a>]) -> Vec<Offer> {
    let mut offers = Vec::new();
    // "Do not run:" covers the list after it; as an item, its sub-items.
    let mut forbidden_from = forbids(lead).then_some(0);
    for run in lines.chunk_by(|a, b| a.is_code && b.is_code) {
        let line = &run[0];
        if line.is_code {
            let blocks = in_code(run, std::mem::take(&mut lead)).into_iter();
            offers.extend(blocks.map(|offer| match offer {
                Offer::Block(block) if forbidden_from.is_some() => Offer::Words(block),
                offer => offer,
            }));
        } else if !line.is_blank() {
            lead = line.item().unwrap_or(line.text).trim();
            forbidden_from = forbidden_from.filter(|&indent| line.item().is_some() && line.indent() >= indent);
            let is_refused = forbidden_from.is_some() || forbids(lead) || is_output(lead);
            if line.item().is_some() && !lead.ends_with([':', '：']) || lead.contains('`') {
                offers.push(if is_refused { Offer::Words(lead.into()) } else { Offer::Line(lead.into()) });
            }
            if introduces(lead) && forbids(lead) {
                forbidden_from = forbidden_from.or(Some(line.item().map_or(0, |_| line.indent() + 1)));
            }
        }
    }
    offers
}

fn introduces(text: &str) -> bool {
    text.trim_end_matches('*').ends_with([':', '：']) || text.starts_with("**") && text.ends_with("**")
}

/// In "Run `a`; do not run `b`" the ban is on `b` alone, which is never taken for a command.
fn forbids(text: &str) -> bool {
    let words: Vec<_> = code_spans::outside(text).map(Cues::of).collect();
    let is_about_next_span =
        |place: usize| (1..words.len() - 1).contains(&place) && words[place].ends_with(Cue::Forbidding);
    (0..words.len()).any(|place| words[place].has(Cue::Forbidding) && !is_about_next_span(place))
}

/// "Expected output: `test result: ok`".
fn is_output(text: &str) -> bool {
    text.strip_suffix('`').and_then(|text| text.split_once('`')).is_some_and(|(lead, _)| announces_output(lead.trim()))
}

/// "Expected output:" does; "Expected: 3 passed" stands before the next command.
fn announces_output(lead: &str) -> bool {
    let is_brief = |cues: &Cues| cues.word_count() <= 2 && clauses(lead).count() == 1;
    let mut clauses = clauses(lead).flat_map(|clause| clause.split(", ")).map(Cues::of);
    clauses.any(|cues| cues.opens_with(Cue::Output) && (introduces(lead) || is_brief(&cues) && !lead.contains(':')))
}

fn in_code(lines: &[Line], lead: &str) -> Vec<Offer> {
    let code = unindented(lines);
    let offer = |fence: Fence| match SHELLS.contains(&fence.language.as_str()) {
        true => Offer::Block(fence.code.trim_end().to_owned()),
        false => Offer::Line(format!("A block of {}", fence.language)),
    };
    let mut blocks: Vec<_> = fences(&code).into_iter().map(offer).collect();
    if blocks.is_empty() {
        blocks.push(Offer::Block(code));
    }
    // A prompt marks a command, also among output.
    if let Some(Offer::Block(first)) = blocks.first().filter(|_| announces_output(lead))
        && !first.starts_with("$ ")
    {
        blocks[0] = Offer::Words(format!("{lead} {first}"));
    }
    blocks
}

/// Only the indentation that all lines share goes: a here-document may need the rest.
fn unindented(lines: &[Line]) -> String {
    let shared = lines.iter().filter(|line| !line.is_blank()).map(Line::indent).min().unwrap_or(0);
    let lines: Vec<_> = lines.iter().map(|line| line.text.get(shared..).unwrap_or(line.text).trim_end()).collect();
    lines.join("\n")
}
