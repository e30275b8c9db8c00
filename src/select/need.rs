//! How much a successor needs each item, which is the order in which they get room.

use std::cmp::Reverse;

use crate::document::{CheckAge, Heading, Item, ItemKind, Mark, Section, Source, TodoState};
use crate::search::{Query, Ranking};

/// Passages of at least this worth come before the details of the session's state.
const TELLING_WORTH: u16 = 600;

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
    /// The goal and the next action, which count against no section's share.
    pub fn is_direction(self) -> bool {
        self.tier == Tier::Direction
    }

    pub fn past_its_share(self) -> Self {
        Self { tier: self.tier.min(Tier::PastItsShare), ..self }
    }
}

/// Something that asks for room.
pub struct Claim {
    pub(super) need: Need,
    pub(super) bytes: usize,
}

impl Claim {
    pub(super) fn of_items(section: &Section, items: &[Item], focus: Option<&Query>) -> Vec<Self> {
        let claim = |(place, item): (usize, &Item)| {
            let is_on_focus = !item.is_passage() && focus.is_some_and(|it| Ranking::new(it).add([item.text.as_str()]));
            // The person's latest rules come first, behind those that were handed down or written on purpose.
            let turn = match item.kind {
                ItemKind::Rule if item.own_event().is_some() => items.len() - place,
                _ if *section == Heading::Constraints.into() => 0,
                _ => place,
            };
            let need = Need {
                tier: tier(section, item).max(if is_on_focus { Tier::OnFocus } else { Tier::Background }),
                worth: if let ItemKind::Passage { worth, .. } = item.kind { worth } else { u16::MAX },
                turn: Reverse(turn),
            };
            Self { need, bytes: item.text.len() + item.check().map_or(0, |check| check.command.len()) }
        };
        items.iter().enumerate().map(claim).collect()
    }

    /// For a stretch of a foreign document, which has `before` bytes ahead of it in its section's queue.
    pub fn of_foreign(heading: Option<Heading>, is_current: bool, before: usize, bytes: usize) -> Self {
        use Heading::*;
        // Only a title tells what a stranger's section is worth, so all take turns, and these take two.
        let is_pressing = matches!(heading, Some(Goal | Constraints | NextAction | Unresolved));
        let tier = if is_current { Tier::Account } else { Tier::Background };
        Self { need: Need { tier, worth: 0, turn: Reverse(if is_pressing { before / 2 } else { before }) }, bytes }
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
        (ItemKind::Todo(TodoState::Overtaken), _) => Tier::Account,
        (_, Some(Heading::Unresolved | Heading::OpenDecisions | Heading::Verify)) => Tier::OpenWork,
        (_, Some(Heading::Requests | Heading::Skills)) if item.source != Source::Notes => Tier::Detail,
        _ => Tier::Account,
    }
}
