//! Chooses what a pickup shows when there is no room for all of it.

use super::item;
use super::{Body, Document, Heading, Item, Section, cues, marks};
use crate::search::{Query, Ranking};
use crate::text::prose;

/// Kept free for the line that counts what was left out.
const FOOTER_BYTES: usize = 420;
/// A shorter piece of an item would say too little to be worth its room.
const SHORTEST_CUT: usize = 400;
/// No item takes more than this while others wait, however it ranks.
const LONGEST_ITEM: usize = 2_800;
/// Past this, a section's items wait until the other sections have had their turn.
const SECTION_SHARE: usize = 4_200;
/// The person's latest messages explain the goal, so they rank above the agent's account.
const RECENT_REQUESTS: usize = 3;

/// The order in which things are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Direction,
    Alarm,
    Constraint,
    OpenWork,
    Files,
    OnFocus,
    TellingRequest,
    PastItsShare,
    Account,
    /// A sentence that only has a rule's wording somewhere, past its section's share.
    WeakRule,
    Request,
    Background,
}

struct Candidate<'a> {
    section: &'a Section,
    item: &'a Item,
    rank: Rank,
    /// Its place in the queue of its section. Sections of one rank take turns.
    turn: usize,
    shown: Option<Item>,
}

impl Document {
    /// The title, `preamble` (where it comes from and what has changed), and as much of the body as
    /// fits in `budget` bytes. `see_rest` is the command that shows what was left out.
    pub fn render(&self, preamble: &str, see_rest: &str, budget: usize) -> String {
        let head = format!("{}\n{}\n", self.title_line(), preamble.trim_end());
        let whole = head.clone() + &sections(&self.body);
        if whole.len() <= budget {
            return whole;
        }
        let head = &head[..head.floor_char_boundary(budget / 3)];
        let mut candidates = self.candidates();
        choose(&mut candidates, budget.saturating_sub(head.len() + FOOTER_BYTES));
        let mut shown = Body::default();
        for candidate in &candidates {
            shown.extend(candidate.section.clone(), candidate.shown.clone());
        }
        format!("{head}{}\n{}\n", sections(&shown), footer(&candidates, see_rest))
    }

    fn candidates(&self) -> Vec<Candidate<'_>> {
        let focus = self.meta.focus.as_deref().map(Query::new);
        let mut candidates = Vec::new();
        for (section, items) in self.body.sections() {
            let first = candidates.len();
            candidates.extend(items.iter().enumerate().map(|(place, item)| {
                let turn = turn(section, item, place, items.len());
                let on_focus = focus.as_ref().is_some_and(|focus| Ranking::new(focus).add([item.markdown()]));
                let rank = rank(section, item, turn).min(if on_focus { Rank::OnFocus } else { Rank::Background });
                Candidate { section, item, rank, turn, shown: None }
            }));
            let mut queue: Vec<_> = candidates[first..].iter_mut().collect();
            queue.sort_by_key(|candidate| (candidate.rank, candidate.turn));
            let mut bytes = 0;
            for candidate in queue {
                bytes += candidate.item.markdown().len().min(LONGEST_ITEM);
                if bytes > SECTION_SHARE {
                    candidate.rank = candidate.rank.max(match section {
                        Section::Known(Heading::Requests) => Rank::Request,
                        Section::Known(Heading::Constraints) if candidate.turn > items.len() => Rank::WeakRule,
                        _ => Rank::PastItsShare,
                    });
                }
            }
        }
        candidates
    }
}

/// The person's words queue newest first, behind rules that were handed down or written on purpose,
/// and plain prohibitions before the other sentences that bind.
fn turn(section: &Section, item: &Item, place: usize, count: usize) -> usize {
    let said_in_this_session = || item.pointers().any(|pointer| pointer.handoff.is_none());
    match section {
        Section::Known(Heading::Requests) => count - 1 - place,
        Section::Known(Heading::Constraints) if said_in_this_session() => {
            let is_firm = cues::is_only_a_rule(&item.words()) || item.markdown().contains(marks::REJECTING);
            count - place + if is_firm { 0 } else { count }
        }
        Section::Known(Heading::Constraints) => 0,
        _ => place,
    }
}

fn rank(section: &Section, item: &Item, turn: usize) -> Rank {
    let text = item.markdown();
    let heading = match section {
        Section::Known(heading) => heading,
        Section::AfterNotes => return Rank::Constraint,
        Section::Own(_) => return Rank::Account,
    };
    match heading {
        Heading::Goal | Heading::NextAction => Rank::Direction,
        Heading::Unresolved if text.contains(marks::FAILED) => Rank::Alarm,
        Heading::Hypotheses if item.is_bullet() && text.contains(marks::CONTRADICTED) => Rank::Alarm,
        Heading::Hypotheses if text.starts_with(marks::COMPACTION_SUMMARY) => Rank::Background,
        Heading::Constraints => Rank::Constraint,
        Heading::Unresolved | Heading::OpenDecisions | Heading::Verify => Rank::OpenWork,
        Heading::Files => Rank::Files,
        Heading::Requests if turn < RECENT_REQUESTS || cues::may_bind(text) => Rank::TellingRequest,
        Heading::Requests => Rank::Request,
        _ => Rank::Account,
    }
}

fn choose(candidates: &mut [Candidate<'_>], mut room: usize) {
    let mut queue: Vec<_> = candidates.iter_mut().collect();
    queue.sort_by_key(|candidate| (candidate.rank, candidate.turn));
    let mut opened: Vec<&Section> = Vec::new();
    for candidate in queue {
        let heading = if opened.contains(&candidate.section) { 0 } else { candidate.section.title().len() + 5 };
        let overhead = heading + 2;
        let allowed = room.saturating_sub(overhead).min(LONGEST_ITEM);
        let may_cut = allowed >= SHORTEST_CUT && *candidate.section != Heading::Constraints.into();
        let shown = match candidate.item {
            item if may_cut && item.markdown().len() > allowed => item.cut(allowed),
            item => item.clone(),
        };
        if let Some(left) = room.checked_sub(shown.markdown().len() + overhead) {
            room = left;
            candidate.shown = Some(shown);
            opened.extend((heading > 0).then_some(candidate.section));
        }
    }
}

fn sections(body: &Body) -> String {
    body.sections().map(|(section, items)| format!("\n## {}\n{}", section.title(), item::join(items))).collect()
}

fn footer(candidates: &[Candidate<'_>], see_rest: &str) -> String {
    let mut parts = Vec::new();
    for group in candidates.chunk_by(|one, next| one.section == next.section) {
        let missing = group.iter().filter(|candidate| candidate.shown.is_none()).count();
        parts.extend((missing > 0).then(|| format!("{missing} under {}", group[0].section.title())));
    }
    let cut =
        candidates.iter().filter(|candidate| candidate.shown.as_ref().is_some_and(|shown| shown != candidate.item));
    parts.extend(
        Some(cut.count()).filter(|&cut| cut > 0).map(|cut| format!("the end of {}", prose::count(cut, "item"))),
    );
    let ending = format!(". {} shows it all.", prose::code(see_rest));
    let list = format!("Left out for room: {}", parts.join(", "));
    list[..list.floor_char_boundary(FOOTER_BYTES.saturating_sub(ending.len() + 2))].to_owned() + &ending
}
