//! How much a successor needs each item, which is the order in which they get room.

use std::cmp::Reverse;

use crate::document::{CheckAge, Heading, Item, ItemKind, Mark, Section, Source, TodoState};
use crate::search::{Query, Ranking};

/// Passages of at least this worth come before the details of the session's state.
const TELLING_WORTH: u16 = 600;
/// Past this part of the room, a section's other items wait until the other sections have had their turn.
const SECTION_SHARE: usize = 4;

/// The least needed first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Background,
    Detail,
    Telling,
    PastItsShare,
    Account,
    OnFocus,
    OpenWork,
    Rule,
    Alarm,
    Direction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Need {
    tier: Tier,
    worth: u16,
    /// Its place in the queue of its section, so that the sections of one tier take turns.
    turn: Reverse<usize>,
}

impl Need {
    /// By item, in a pickup that has `room` bytes.
    pub fn of_section(section: &Section, items: &[Item], focus: Option<&Query>, room: usize) -> Vec<Self> {
        let need = |(place, item): (usize, &Item)| {
            let is_on_focus = !item.is_passage() && focus.is_some_and(|it| Ranking::new(it).add([item.text.as_str()]));
            // The person's latest rules come first, behind those that were handed down or written on purpose.
            let turn = match item.kind {
                ItemKind::Rule if item.own_event().is_some() => items.len() - place,
                _ if *section == Heading::Constraints.into() => 0,
                _ => place,
            };
            Self {
                tier: tier(section, item).max(if is_on_focus { Tier::OnFocus } else { Tier::Background }),
                worth: if let ItemKind::Passage { worth, .. } = item.kind { worth } else { u16::MAX },
                turn: Reverse(turn),
            }
        };
        let mut needs: Vec<_> = items.iter().enumerate().map(need).collect();
        let mut queue: Vec<_> = needs.iter_mut().zip(items).filter(|(need, _)| need.tier < Tier::Direction).collect();
        queue.sort_by_key(|(need, _)| Reverse(**need));
        let mut bytes = 0;
        for (need, item) in queue {
            if bytes > room / SECTION_SHARE {
                need.tier = need.tier.min(Tier::PastItsShare);
            }
            bytes += item.text.len() + item.check().map_or(0, |check| check.command.len());
        }
        needs
    }
}

fn tier(section: &Section, item: &Item) -> Tier {
    let heading = if let Section::Known(heading) = section { Some(*heading) } else { None };
    match (&item.kind, heading) {
        (_, Some(Heading::Goal | Heading::NextAction)) => Tier::Direction,
        _ if item.doubt.as_ref().is_some_and(|doubt| doubt.mark == Mark::Contradicted) => Tier::Alarm,
        (ItemKind::Passage { worth, .. }, _) if *worth >= TELLING_WORTH => Tier::Telling,
        (ItemKind::Passage { .. }, _) => Tier::Background,
        (ItemKind::Check(check) | ItemKind::Command { check: Some(check) }, _) if check.age == CheckAge::PassedBy => {
            Tier::Background
        }
        (ItemKind::Check(check), _) if check.has_failed() => Tier::Alarm,
        (ItemKind::Running, _) => Tier::Alarm,
        (_, Some(Heading::Constraints)) => Tier::Rule,
        _ if *section == Section::AfterNotes => Tier::Rule,
        (ItemKind::Todo(TodoState::Overtaken), _) => Tier::Detail,
        (_, Some(Heading::Unresolved | Heading::OpenDecisions | Heading::Verify)) => Tier::OpenWork,
        (_, Some(Heading::Requests | Heading::Skills)) if item.source != Source::Notes => Tier::Detail,
        _ => Tier::Account,
    }
}
