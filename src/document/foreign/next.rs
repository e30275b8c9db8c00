//! Finds the next step: gathers every place that offers one, and reads the most explicit that is still current.

use std::collections::HashSet;

use super::cue::{Cue, Cues, clauses};
use super::mention;
use super::page::{Line, Page};
use super::standing::{self, Moment, Standing};
use super::step::{self, Reading, Step};
use crate::document::Heading;
use crate::markdown::{FrontMatter, Section};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Next {
    Step(Step),
    /// The document says that nothing is left, in these words.
    Nothing(String),
    /// It lists steps, and all are marked as done.
    AllDone,
    /// Its banner says that it no longer holds.
    Superseded,
    NotStated,
}

/// How plainly a place says "this is next". Earlier variants win.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A section titled "Next steps".
    Section,
    /// A line that opens with "Next:".
    Label,
    /// "Start here", or "Next milestone".
    StartingPoint,
    /// "Remaining work".
    Remaining,
    /// A "Next:" within a line, or a table's column.
    Aside,
    /// "How to resume", which is often only a list of what to read.
    Resuming,
    UnderWay,
    /// The document's own title, or an unticked box anywhere.
    Implied,
}

/// A place that may hold the next step.
struct Offer<'a> {
    rank: Rank,
    standing: Standing,
    /// A label's words, or a title that says more than "Next steps".
    opening: Option<Line<'a>>,
    rest: &'a [Line<'a>],
    moment: Option<Moment>,
}

pub fn find(page: &Page, standings: &[Standing], front_matter: Option<FrontMatter>) -> Next {
    let mut offers = in_front_matter(front_matter);
    let preamble = page.numbers(page.outline.preamble.bytes.clone());
    offers.extend(in_lines(&page.lines[preamble], Standing::Current, None));
    for (section, &standing) in page.outline.sections.iter().zip(standings) {
        // What an entry before the last two left open has been overtaken.
        if standing <= Standing::Past(1) {
            offers.extend(of_section(page, section, standing));
            let own = page.numbers(section.body_start..section.own.bytes.end);
            offers.extend(in_lines(&page.lines[own], standing, Some(section)));
        }
    }
    offers.retain(|offer| offer.standing == Standing::Current || offer.rank <= Rank::Label);
    offers.sort_by_key(|offer| (offer.standing, offer.rank));
    for equals in offers.chunk_by_mut(|a, b| (a.standing, a.rank) == (b.standing, b.rank)) {
        if equals.iter().all(|offer| offer.moment.is_some()) {
            equals.sort_by_key(|offer| std::cmp::Reverse(offer.moment));
        }
    }
    let struck = struck_ids(page);
    let mut fallback = Next::NotStated;
    for offer in offers {
        let lines: Vec<_> = offer.opening.iter().chain(offer.rest).copied().collect();
        match step::read(&lines) {
            Reading::Step(step) if is_overtaken(&step, &struck) => {}
            // Commands that set a checkout up are no step.
            Reading::Step(step) if offer.rank == Rank::Resuming && step.first.starts_with("```") => {}
            Reading::Step(step) => return Next::Step(step),
            Reading::Nothing(words) if offer.rank <= Rank::Label => return Next::Nothing(words),
            Reading::Nothing(words) if offer.rank == Rank::Remaining => fallback = Next::Nothing(words),
            Reading::AllDone if fallback == Next::NotStated => fallback = Next::AllDone,
            Reading::Nothing(_) | Reading::AllDone | Reading::Empty => {}
        }
    }
    fallback
}

/// The ids of the items that are struck through.
fn struck_ids<'a>(page: &Page<'a>) -> HashSet<&'a str> {
    let struck = page.lines.iter().filter_map(|line| line.item()?.strip_prefix("~~")?.split("~~").next());
    struck.filter_map(|words| mention::ids(words).next().map(|(_, id)| id)).collect()
}

/// Whether all that `step` names was struck through elsewhere, after it was written.
fn is_overtaken(step: &Step, struck: &HashSet<&str>) -> bool {
    let ids: Vec<_> = mention::ids(&step.first).collect();
    !ids.is_empty() && ids.iter().all(|(_, id)| struck.contains(id))
}

fn in_front_matter(front_matter: Option<FrontMatter<'_>>) -> Vec<Offer<'_>> {
    let keys = ["next_action", "next_step", "next_steps", "next"].into_iter();
    let values = keys.filter_map(|key| front_matter?.value(key)).filter(|value| value.contains(' '));
    let offer = |text| {
        let opening = Some(Line { number: usize::MAX, text, is_code: false });
        Offer { rank: Rank::Label, standing: Standing::Current, opening, rest: &[], moment: None }
    };
    values.map(offer).collect()
}

fn of_section<'a>(page: &'a Page, section: &Section, standing: Standing) -> Option<Offer<'a>> {
    let rank = rank_of_title(&section.title)?;
    let is_title = standing::is_title(page.outline, section);
    let is_title_of_parts = is_title && page.outline.sections.len() > 1;
    if is_title
        && section.level == 1
        && Heading::by_meaning(&section.title).is_none()
        && clauses(&section.title).count() > 1
    {
        // "Handoff: next is the parser" sums up; its body is the whole document.
        return None;
    }
    let says_more = clauses(&section.title).count() > 1 && !section.title.trim_end().ends_with([')', '）']);
    let is_item =
        Heading::by_meaning(&section.title).is_none() && rank_of_name(clauses(&section.title).next()?).is_none();
    let title_line = page.lines.get(section.own.lines.start() - 1).copied();
    Some(Offer {
        rank: if is_title_of_parts { Rank::Implied } else { rank },
        standing,
        opening: title_line.filter(|_| says_more || is_item),
        rest: &page.lines[page.numbers(section.body_start..section.whole.bytes.end)],
        moment: Moment::of(&section.title),
    })
}

fn rank_of_title(title: &str) -> Option<Rank> {
    let meaning = Heading::by_meaning(title);
    let is_about_work = matches!(meaning, None | Some(Heading::NextAction | Heading::Unresolved | Heading::Goal));
    let mut ranks = clauses(title).take(4).enumerate().filter_map(|(index, clause)| match rank_of_name(clause)? {
        // "Parser (next)" may be the place; "Parser (pending)" is one status among many.
        rank if index > 0 && rank <= Rank::Label => {
            Some(rank.max(if is_about_work { Rank::Label } else { Rank::Aside }))
        }
        rank if index > 0 => Some(rank.max(Rank::Aside)),
        rank if rank <= Rank::StartingPoint => Some(rank),
        rank => is_about_work.then_some(rank),
    });
    let rank = if meaning == Some(Heading::NextAction) { Rank::Section } else { ranks.by_ref().min()? };
    let is_marked_done = title.contains("~~") || clauses(title).any(|clause| Cues::of(clause).is_only(Cue::Done));
    match rank {
        _ if is_marked_done => None,
        _ if !Cues::of(title).has(Cue::SomeDay) => Some(rank),
        Rank::Section | Rank::Label => Some(Rank::Aside),
        _ => None,
    }
}

/// The rank of a title or a label without its remarks.
fn rank_of_name(name: &str) -> Option<Rank> {
    let cues = Cues::of(crate::document::meaning::unnumbered(name));
    let is_a_name = cues.words.split(' ').count() <= 9 && cues.words.chars().count() <= 70;
    let is_about_work = cues.has(Cue::Doing) || cues.has(Cue::Remaining) || cues.has(Cue::StartingPoint);
    match () {
        () if !is_a_name || cues.has(Cue::NotNext) => None,
        () if Heading::by_meaning(name) == Some(Heading::NextAction) || cues.has(Cue::Next) => Some(Rank::Section),
        () if cues.has(Cue::Successor) => Some(if is_about_work { Rank::Section } else { Rank::Resuming }),
        () if cues.opens_with(Cue::NextAdjective) => {
            Some(if is_about_work { Rank::Section } else { Rank::StartingPoint })
        }
        () if cues.has(Cue::StartingPoint) => Some(Rank::StartingPoint),
        () if cues.has(Cue::Remaining) && !cues.opens_with(Cue::Done) => Some(Rank::Remaining),
        () if cues.has(Cue::Resuming) => Some(Rank::Resuming),
        () => cues.has(Cue::UnderWay).then_some(Rank::UnderWay),
    }
}

/// The labels, table columns and unticked boxes in a section's own lines.
fn in_lines<'a>(lines: &'a [Line<'a>], standing: Standing, section: Option<&Section>) -> Vec<Offer<'a>> {
    let title = section.map_or("", |section| &section.title);
    let cues = Cues::of(title);
    let meaning = Heading::by_meaning(title);
    // A "Next:" under "Known issues" or "Decisions" is about that one matter.
    let is_side_matter = !matches!(meaning, None | Some(Heading::Goal | Heading::SessionState | Heading::NextAction));
    let mut boxes_count = ![Cue::Conditions, Cue::SomeDay, Cue::Verifying].into_iter().any(|cue| cues.has(cue))
        && meaning != Some(Heading::OpenDecisions);
    let mut offers = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_code) {
        let mut offer = |rank, opening, rest| offers.push(Offer { rank, standing, opening, rest, moment: None });
        let later = &lines[index + 1..];
        if line.is_table_row() && later.first().is_some_and(Line::is_rule) {
            if line.text.split('|').any(|cell| Cues::of(cell).opens_with(Cue::Next)) {
                offer(Rank::Aside, Some(*line), &later[..later.iter().take_while(|row| row.is_table_row()).count()]);
            }
        } else if let Some((rank, words)) = label(line) {
            let is_nested = line.item().is_some() && line.indent() > 0;
            let rank = if is_side_matter || is_nested { rank.max(Rank::Aside) } else { rank };
            offer(rank, Some(Line { text: words, ..*line }), &later[..extent(line, words, later)]);
        } else if boxes_count && line.item().is_some_and(|item| item.starts_with("[ ]")) {
            boxes_count = false;
            offer(Rank::Implied, None, &lines[index..]);
        }
    }
    offers
}

/// The rank of a label in `line`, and the words after it.
fn label<'a>(line: &Line<'a>) -> Option<(Rank, &'a str)> {
    let text = line.item().unwrap_or(line.text).trim();
    let words_after = |rest: &'a str| {
        let rest = rest.strip_prefix("**").filter(|rest| !rest.starts_with(char::is_alphanumeric)).unwrap_or(rest);
        rest.trim_matches([' ', '|'])
    };
    let as_label = |name: &str| match rank_of_name(clauses(name).next()?.split(", ").next()?)? {
        _ if name.contains('`') || name.split_whitespace().count() > 7 || Cues::of(name).has(Cue::SomeDay) => None,
        // A wrapped sentence may open a line with "next".
        _ if name.starts_with(|first: char| first.is_ascii_lowercase()) && Heading::by_meaning(name).is_none() => None,
        Rank::Section => Some(Rank::Label),
        Rank::StartingPoint => Some(Rank::StartingPoint),
        Rank::Remaining if Heading::by_meaning(name).is_some() => Some(Rank::Aside),
        Rank::Resuming if Cues::of(name).has(Cue::Successor) => Some(Rank::Resuming),
        _ => None,
    };
    if let Some(row) = text.strip_prefix('|') {
        let (name, rest) = row.split_once('|')?;
        return (Heading::by_meaning(name) == Some(Heading::NextAction)).then(|| (Rank::Label, words_after(rest)));
    }
    let opening = text.split_once([':', '：']).and_then(|(name, rest)| Some((as_label(name)?, words_after(rest))));
    let bold = || {
        let (name, rest) = text
            .trim_start_matches(|character: char| !character.is_ascii())
            .trim_start()
            .strip_prefix("**")?
            .split_once("**")?;
        let is_label = rest.is_empty() || Heading::by_meaning(name).is_some();
        Some((as_label(name).filter(|_| is_label)?, rest.trim_start_matches([' ', '—', '–', '-', '→'])))
    };
    // Plain text and quotes have titles too.
    let alone = || {
        (line.item().is_none()
            && text.len() < 60
            && !text.ends_with('.')
            && Heading::by_meaning(text) == Some(Heading::NextAction))
        .then_some((Rank::Label, ""))
    };
    let within = || {
        text.match_indices([':', '：']).take(8).find_map(|(at, colon)| {
            let name = text[..at].rsplit(['.', '。', ';', '；', '·', '—', '!']).next()?;
            (Heading::by_meaning(name) == Some(Heading::NextAction))
                .then(|| (Rank::Aside, words_after(&text[at + colon.len()..])))
        })
    };
    let sentence = || text.find("next step is ").or_else(|| text.find("Next step is ")).map(|_| (Rank::Resuming, text));
    opening.or_else(bold).or_else(alone).or_else(within).or_else(sentence)
}

/// How many of the `later` lines belong to the label in `line`.
fn extent(line: &Line, words: &str, later: &[Line]) -> usize {
    const MOST: usize = 200;
    let is_other_label = |other: &Line| {
        other.text.starts_with("**")
            || clauses(other.text)
                .next()
                .is_some_and(|name| name.len() < 24 && other.text.starts_with(&format!("{name}: ")))
    };
    let announces = words.is_empty() || words.trim_end_matches('*').ends_with([':', '：']);
    let (mut after_blank, mut has_words) = (false, !announces);
    let belongs = |other: &&Line| {
        let is_deeper = other.indent() > line.indent();
        let belongs = match () {
            () if other.is_blank() => true,
            () if line.is_table_row()
                || other.heading().is_some()
                || (other.is_rule() && has_words && !other.is_table_row()) =>
            {
                false
            }
            () if line.item().is_some() => is_deeper,
            () if other.item().is_some() || other.is_code || other.is_table_row() => announces || !after_blank,
            () => is_deeper || !has_words || !(after_blank || is_other_label(other)),
        };
        after_blank = other.is_blank();
        has_words |= !other.is_blank() && !other.is_rule();
        belongs
    };
    later.iter().take(MOST).take_while(belongs).count()
}

/// Whether `title` is over work that is still to do.
pub fn lists_work(title: &str) -> bool {
    rank_of_title(title).is_some_and(|rank| rank <= Rank::Remaining || rank == Rank::UnderWay)
}
