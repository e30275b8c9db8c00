//! The commands under `Run / Verify`.

use std::collections::HashSet;

use super::checks;
use crate::document::{Body, Heading, Item};
use crate::evidence::Checklist;
use crate::settings::Settings;

/// Commands that the notes give replace the `derived` ones, and those the `inherited`. But a check that is known to fail
/// stays, or `verify` would pass over it.
pub fn complete(body: &mut Body, derived: Vec<Item>, inherited: &[Item], settings: &Settings) {
    let noted = Checklist::of_items(body.items(Heading::Verify), settings);
    if noted.commands.is_empty() {
        body.extend(Heading::Verify, if derived.is_empty() { inherited.to_vec() } else { derived });
    }
    let mut listed: HashSet<_> =
        Checklist::of_items(body.items(Heading::Verify), settings).commands.into_iter().collect();
    let failing = body.items(Heading::Unresolved).iter().filter_map(Item::check).filter(|check| check.has_failed());
    let missing: Vec<_> = failing.filter(|check| listed.insert(check.line())).map(checks::rerun).collect();
    body.extend(Heading::Verify, missing);
}
