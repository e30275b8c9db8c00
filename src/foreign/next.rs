//! Finds the next step: gathers every place that offers one, and reads the most explicit that is still current.

use std::collections::HashSet;

use super::mention;
use super::page::{Line, Page};
use super::rank::{Rank, extent, label, rank_of_name, rank_of_title, rules_out};
use super::standing::{self, Moment, Standing};
use super::step::{self, ALSO, Reading, Step};
use crate::document::Heading;
use crate::markdown::{FrontMatter, Section};
use crate::sorting;
use crate::text::cues::{Cue, Cues};
use crate::text::fences::fences;
use crate::text::sentences::clauses;
use crate::text::words::normalised;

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
    /// The title and the level of the section that it is, or is in.
    name: &'a str,
    level: u8,
}

impl Offer<'_> {
    fn lines(&self) -> Vec<Line<'_>> {
        self.opening.iter().chain(self.rest).copied().collect()
    }

    fn read(&self, room: usize, struck: &HashSet<&str>) -> Reading {
        match step::read(&self.lines(), room) {
            Reading::Step(step) if is_overtaken(&step, struck) => Reading::Empty,
            // Commands that set a checkout up are no step.
            Reading::Step(step) if self.rank == Rank::Resuming && is_setup(&step, self.name) => Reading::Empty,
            reading => reading,
        }
    }

    /// Whether the writer may as well have meant this place as `best`.
    fn rivals(&self, best: &Offer) -> bool {
        let span = |offer: &Offer| {
            let mut numbers = offer.opening.iter().chain(offer.rest).map(|line| line.number);
            numbers.next().map(|first| (first, offer.rest.last().map_or(first, |line| line.number)))
        };
        let is_apart = span(self).zip(span(best)).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0);
        let is_older = self.moment.zip(best.moment).is_some_and(|(own, best)| own < best);
        let weakest = match best.rank {
            Rank::Section => Rank::StartingPoint,
            Rank::Label | Rank::StartingPoint => Rank::Remaining,
            _ => Rank::UnderWay,
        };
        // Of two entries with one date, either may be the later.
        let is_as_new = self.standing == best.standing || (self.moment.is_some() && self.moment == best.moment);
        // A prompt repeats the step, after what to read.
        let is_prompt = Cues::of(self.name).has(Cue::Prompt);
        is_apart && !is_older && is_as_new && !is_prompt && self.rank <= weakest
    }
}

pub fn find(page: &Page, standings: &[Standing], front_matter: Option<FrontMatter>) -> Next {
    let offers = in_order(gather(page, standings, front_matter));
    let struck = struck_ids(page);
    let mut fallback = Next::NotStated;
    for (index, offer) in offers.iter().enumerate() {
        match offer.read(step::LONGEST, &struck) {
            Reading::Step(step) => return Next::Step(with_rival(step, offer, &offers[index + 1..], &struck)),
            Reading::Nothing(words) if offer.rank <= Rank::Label => return Next::Nothing(words),
            Reading::Nothing(words) if offer.rank <= Rank::Remaining => fallback = Next::Nothing(words),
            Reading::AllDone if fallback == Next::NotStated => fallback = Next::AllDone,
            Reading::Nothing(_) | Reading::AllDone | Reading::Empty => {}
        }
    }
    fallback
}

/// `step`, and the first step of a place that rivals its own, if that says something else and there is room.
fn with_rival(step: Step, best: &Offer, others: &[Offer], struck: &HashSet<&str>) -> Step {
    const MOST_TRIED: usize = 8;
    let room = step::LONGEST.saturating_sub(step.first.len() + ALSO.len()).min(450);
    let said = normalised(&step.text());
    let rival = others.iter().filter(|other| room >= 200 && other.rivals(best)).take(MOST_TRIED).find_map(|other| {
        let Reading::Step(rival) = other.read(0, struck) else { return None };
        let named = format!("{}\n{}", step::cut(other.name, 80), rival.gist);
        let is_named = rival.gist.starts_with('#') && rival.gist.contains(other.name);
        (!said.contains(&normalised(&rival.gist)))
            .then(|| step::cut(if is_named { &rival.gist } else { named.trim_start() }, room))
    });
    let Some(elsewhere) = rival else { return step };
    match best.read(step::LONGEST - elsewhere.len() - ALSO.len(), struck) {
        Reading::Step(shorter) => Step { elsewhere, ..shorter },
        _ => step,
    }
}

fn gather<'a>(page: &'a Page, standings: &[Standing], front_matter: Option<FrontMatter<'a>>) -> Vec<Offer<'a>> {
    let mut offers = in_front_matter(front_matter);
    let preamble = page.numbers(page.outline.preamble.bytes.clone());
    offers.extend(in_lines(&page.lines[preamble], Standing::Current, None));
    // What an older entry left open has been overtaken.
    for (section, &standing) in page.outline.sections.iter().zip(standings).filter(|(_, s)| **s <= Standing::Past(1)) {
        let from = offers.len();
        offers.extend(of_section(page, section, standing));
        let own = page.numbers(section.body_start..section.own.bytes.end);
        offers.extend(in_lines(&page.lines[own], standing, Some(section)));
        let lineage = || std::iter::successors(Some(section), |inner| Some(&page.outline.sections[inner.parent?]));
        if from == offers.len() || lineage().any(|it| rules_out(&it.title) && !standing::is_title(page.outline, it)) {
            offers.truncate(from);
            continue;
        }
        let moment = lineage().find_map(|section| Moment::of(&section.title));
        // In a ledger of phases, each ends with what was next then.
        let stage =
            lineage().filter(|it| rank_of_title(&it.title).is_none()).find_map(|it| Moment::of_stage(&it.title));
        for offer in &mut offers[from..] {
            offer.moment = offer.moment.or(moment).or(stage.filter(|_| offer.rank <= Rank::Label));
        }
    }
    offers.retain(|offer| offer.standing == Standing::Current || offer.rank <= Rank::Label);
    offers
}

/// The current before the past, the plain before the implied, the new before the old.
fn in_order(mut offers: Vec<Offer>) -> Vec<Offer> {
    sorting::by_key(&mut offers, |offer| (offer.standing, offer.rank));
    for equals in offers.chunk_by_mut(|a, b| (a.standing, a.rank) == (b.standing, b.rank)) {
        if equals.iter().all(|offer| offer.moment.is_some()) {
            if equals[0].moment < equals[equals.len() - 1].moment {
                equals.reverse();
            }
            sorting::by_key(equals, |offer| std::cmp::Reverse(offer.moment));
        } else if equals[0].rank == Rank::Section {
            // The document's own next steps, before those of one of its topics.
            sorting::by_key(equals, |offer| offer.level);
        }
    }
    offers
}

fn is_setup(step: &Step, title: &str) -> bool {
    let is_item = |text| Line { number: 0, text, is_code: false }.item().is_some();
    !fences(&step.first).is_empty() && !step.first.lines().any(is_item) && !Cues::of(title).has(Cue::Prompt)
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
        Offer { rank: Rank::Label, standing: Standing::Current, opening, rest: &[], moment: None, name: "", level: 0 }
    };
    values.map(offer).collect()
}

fn of_section<'a>(page: &'a Page, section: &'a Section, standing: Standing) -> Option<Offer<'a>> {
    let rank = rank_of_title(&section.title)?;
    let is_title = standing::is_title(page.outline, section);
    let is_title_of_parts = is_title && page.outline.sections.len() > 1;
    let is_named_so = clauses(&section.title).any(|clause| Heading::by_meaning(clause) == Some(Heading::NextAction));
    if is_title && section.level == 1 && !is_named_so && (clauses(&section.title).count() > 1 || rank == Rank::Implied)
    {
        // "Handoff: next is the parser" sums up; its body is the whole document.
        return None;
    }
    let remark = section.title.rfind(['(', '（']).filter(|_| section.title.trim_end().ends_with([')', '）']));
    let says_more = clauses(&section.title[..remark.unwrap_or(section.title.len())]).count() > 1;
    let is_item =
        Heading::by_meaning(&section.title).is_none() && rank_of_name(clauses(&section.title).next()?).is_none();
    // "Next steps" under "Mail" is better known as "Mail".
    let parent = section.parent.map(|parent| &page.outline.sections[parent]);
    let topic = parent.filter(|parent| is_named_so && parent.level > 1);
    let title_line = page.lines.get(section.own.lines.start() - 1).copied();
    Some(Offer {
        rank: if is_title_of_parts { Rank::Implied } else { rank },
        standing,
        opening: title_line.filter(|_| (says_more || is_item) && !(is_title && is_named_so)),
        rest: &page.lines[page.numbers(section.body_start..section.whole.bytes.end)],
        moment: None,
        name: topic.map_or(&section.title, |topic| &topic.title),
        level: section.level,
    })
}

/// The labels, table columns and unticked boxes in a section's own lines.
fn in_lines<'a>(lines: &'a [Line<'a>], standing: Standing, section: Option<&'a Section>) -> Vec<Offer<'a>> {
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
    let (name, level) = section.filter(|section| section.level > 1).map_or(("", 0), |section| (title, section.level));
    let (mut offers, mut ruled_out_until) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_code) {
        if index < ruled_out_until {
            continue;
        }
        // A log may be a list of dated lines.
        let moment = || Moment::of(&line.text[..line.text.floor_char_boundary(24)]);
        let mut offer =
            |rank, opening, rest| offers.push(Offer { rank, standing, opening, rest, moment: moment(), name, level });
        let later = &lines[index + 1..];
        if line.is_label() && rules_out(line.text) {
            ruled_out_until = index + 1 + extent(line, "", later);
        } else if line.is_table_row() && later.first().is_some_and(Line::is_rule) {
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
