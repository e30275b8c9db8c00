//! Finds the next step: gathers every place that offers one, and reads the most explicit that is still current.

use std::collections::HashSet;

use super::cue::{Cue, Cues, clauses};
use super::mention;
use super::page::{Line, Page};
use super::rank::{Rank, extent, label, rank_of_name, rank_of_title};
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
        // What an older entry left open has been overtaken.
        if standing <= Standing::Past(1) {
            let from = offers.len();
            offers.extend(of_section(page, section, standing));
            let own = page.numbers(section.body_start..section.own.bytes.end);
            offers.extend(in_lines(&page.lines[own], standing, Some(section)));
            let mut lineage = std::iter::successors(Some(section), |inner| Some(&page.outline.sections[inner.parent?]));
            let moment =
                (from < offers.len()).then(|| lineage.find_map(|section| Moment::of(&section.title))).flatten();
            offers[from..].iter_mut().for_each(|offer| offer.moment = offer.moment.or(moment));
        }
    }
    offers.retain(|offer| offer.standing == Standing::Current || offer.rank <= Rank::Label);
    offers.sort_by_key(|offer| (offer.standing, offer.rank));
    for equals in offers.chunk_by_mut(|a, b| (a.standing, a.rank) == (b.standing, b.rank)) {
        if equals.iter().all(|offer| offer.moment.is_some()) {
            if equals[0].moment < equals[equals.len() - 1].moment {
                equals.reverse();
            }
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
            Reading::Step(step) if offer.rank == Rank::Resuming && is_setup(&step) => {}
            Reading::Step(step) => return Next::Step(step),
            Reading::Nothing(words) if offer.rank <= Rank::Label => return Next::Nothing(words),
            Reading::Nothing(words) if offer.rank == Rank::Remaining => fallback = Next::Nothing(words),
            Reading::AllDone if fallback == Next::NotStated => fallback = Next::AllDone,
            Reading::Nothing(_) | Reading::AllDone | Reading::Empty => {}
        }
    }
    fallback
}

fn is_setup(step: &Step) -> bool {
    let is_item = |text| Line { number: 0, text, is_code: false }.item().is_some();
    step.first.contains("```") && !step.first.lines().any(is_item)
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
    let is_named_so = clauses(&section.title).any(|clause| Heading::by_meaning(clause) == Some(Heading::NextAction));
    if is_title && section.level == 1 && !is_named_so && (clauses(&section.title).count() > 1 || rank == Rank::Implied)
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
        opening: title_line.filter(|_| (says_more || is_item) && !(is_title && is_named_so)),
        rest: &page.lines[page.numbers(section.body_start..section.whole.bytes.end)],
        moment: None,
    })
}

/// The labels, table columns and unticked boxes in a section's own lines.
fn in_lines<'a>(lines: &'a [Line<'a>], standing: Standing, section: Option<&Section>) -> Vec<Offer<'a>> {
    let title = section.map_or("", |section| &section.title);
    let cues = Cues::of(title);
    let meaning = Heading::by_meaning(title);
    // A "Next:" under "Known issues" or "Decisions" is about that one matter.
    let is_side_matter = meaning.is_some_and(|heading| {
        use Heading::{Completed, DurableContext, Goal, NextAction, SessionState};
        !matches!(heading, Goal | NextAction | Completed | DurableContext | SessionState)
    });
    let mut boxes_count = ![Cue::Conditions, Cue::SomeDay, Cue::Verifying].into_iter().any(|cue| cues.has(cue))
        && meaning != Some(Heading::OpenDecisions);
    let mut offers = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_code) {
        // A log may be a list of dated lines.
        let moment = || Moment::of(&line.text[..line.text.floor_char_boundary(24)]);
        let mut offer = |rank, opening, rest| offers.push(Offer { rank, standing, opening, rest, moment: moment() });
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
