//! What a document offers for verifying.
//!
//! Only sections about verifying or testing count. "Commands" and "How to run" also list servers, deployments and resets.

use super::cue::{Cue, Cues, clauses};
use super::page::{Line, Page};
use super::standing::{self, Standing};
use crate::document::Heading;

const SHELLS: [&str; 9] = ["", "sh", "bash", "zsh", "shell", "console", "shell-session", "shellscript", "terminal"];

/// `evidence::Checklist` makes commands of these.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Offer {
    /// A block of shell lines.
    Block(String),
    /// A list item, or a line with a code span: a command, or only words.
    Line(String),
}

pub fn for_verifying(page: &Page, standings: &[Standing]) -> Vec<Offer> {
    let mut is_verifying: Vec<bool> = Vec::new();
    let mut offers = under_labels(&page.lines[page.numbers(page.outline.preamble.bytes.clone())]);
    for (section, &standing) in page.outline.sections.iter().zip(standings) {
        let name = Cues::of(clauses(&section.title).next().unwrap_or_default());
        let is_own = name.has(Cue::Verifying)
            && match Heading::by_meaning(&section.title) {
                Some(heading) => heading == Heading::Verify,
                None => name.words.split(' ').count() <= 5 && !standing::is_title(page.outline, section),
            };
        is_verifying.push(is_own || section.parent.is_some_and(|parent| is_verifying[parent]));
        if standing == Standing::Current {
            let lines = &page.lines[page.numbers(section.body_start..section.own.bytes.end)];
            offers.extend(if is_verifying[section.index] { in_lines(lines) } else { under_labels(lines) });
        }
    }
    offers
}

/// A line such as `**Verify**` or `Verify:` serves as a heading, up to the next such line.
fn under_labels(lines: &[Line]) -> Vec<Offer> {
    let verifies = |line: &Line| {
        let title = line.text.trim_matches(['*', ':', '：', ' ', '\t']);
        line.is_label() && Cues::of(title).has(Cue::Verifying) && Heading::by_meaning(title) == Some(Heading::Verify)
    };
    let labelled = lines.chunk_by(|_, next| !next.is_label()).filter(|part| verifies(&part[0]));
    labelled.flat_map(|part| in_lines(&part[1..])).collect()
}

fn in_lines(lines: &[Line]) -> Vec<Offer> {
    let in_prose = |line: &Line| {
        let text = line.item().or(line.text.contains('`').then_some(line.text))?;
        Some(Offer::Line(text.trim().to_owned()))
    };
    let in_run = |run: &[Line]| if run[0].is_code { in_code(run) } else { run.iter().filter_map(in_prose).collect() };
    lines.chunk_by(|a, b| a.is_code == b.is_code).flat_map(in_run).collect()
}

fn in_code(mut lines: &[Line]) -> Vec<Offer> {
    let mut blocks = Vec::new();
    while let Some((first, rest)) = lines.split_first() {
        let opening = first.item_or_line();
        let language = opening.trim_start_matches(['`', '~']);
        let fence = &opening[..opening.len() - language.len()];
        if fence.len() < 3 {
            blocks.push(block(lines));
            break;
        }
        let closes =
            |line: &Line| line.text.trim().starts_with(fence) && line.text.trim_matches(['`', '~', ' ']).is_empty();
        let end = rest.iter().position(closes).unwrap_or(rest.len());
        let language = language.split_whitespace().next().unwrap_or_default().to_lowercase();
        blocks.push(match SHELLS.contains(&language.as_str()) {
            true => block(&rest[..end]),
            false => Offer::Line(format!("A block of {language}")),
        });
        lines = rest.get(end + 1..).unwrap_or_default();
    }
    blocks
}

/// Only the indentation that all lines share goes: a here-document may need the rest.
fn block(lines: &[Line]) -> Offer {
    let shared = lines.iter().filter(|line| !line.is_blank()).map(Line::indent).min().unwrap_or(0);
    let lines: Vec<_> = lines.iter().map(|line| line.text.get(shared..).unwrap_or(line.text).trim_end()).collect();
    Offer::Block(lines.join("\n"))
}

impl<'a> Line<'a> {
    /// A fence may open on the line of a bullet.
    fn item_or_line(&self) -> &'a str {
        Line { is_code: false, ..*self }.item().unwrap_or(self.text.trim())
    }
}
