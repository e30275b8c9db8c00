//! What a pickup of a relay's folder adds to that of its last leg.

use std::path::Path;

use crate::evidence::run_folder::relay::{self, Relay};

/// The section is in the part of a pickup that is never cut.
const MOST_LEGS: usize = 20;

pub(super) fn section(relay: &Relay, folder: &Path) -> String {
    let first = relay.legs.len().saturating_sub(MOST_LEGS) + 1;
    let earlier = (first > 1).then(|| format!("- Legs before {first} are in `{}`.\n", relay::RELAY));
    let legs = (first..=relay.legs.len()).map(|number| format!("- {}\n", relay.line(number)));
    let legs: String = earlier.into_iter().chain(legs).collect();
    let (state, can_go_on) = match relay.end {
        Some(end) => (end.sentence(), !relay.is_done()),
        None if relay::is_under_way(folder) => ("The relay is under way.", false),
        None => ("The relay was killed.", true),
    };
    let advice = if can_go_on { " The command that started it goes on from here." } else { "" };
    format!("\n## Relay\n{state}{advice} The rest of this is about its last leg.\n{legs}")
}
