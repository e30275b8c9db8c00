//! The commands under `Run / Verify`.

use super::inheritance::checked_command;
use crate::document::{Body, Heading, Item, marks};

/// Commands that the notes give replace the `derived` ones, and those the `inherited`. But a check that is known to fail
/// stays, or `verify` would pass over it.
pub fn complete(body: &mut Body, derived: &[Item], inherited: &[Item]) {
    let has_commands = |items: &[Item]| items.iter().any(|item| item.is_bullet() || item.markdown().contains('`'));
    if !has_commands(body.items(Heading::Verify)) {
        body.extend(Heading::Verify, if derived.is_empty() { inherited } else { derived }.to_vec());
    }
    let failing = body.items(Heading::Unresolved).iter().filter(|item| item.markdown().contains(marks::FAILED));
    let line_of = |items: &[Item], command: &str| {
        let mut lines = items.iter().filter_map(Item::code).flat_map(str::lines);
        lines.find(|line| *line == command || line.ends_with(&format!("&& {command})"))).map(str::to_owned)
    };
    let is_listed = |command: &String| {
        let listed = body.items(Heading::Verify);
        line_of(listed, command).is_some()
            || listed.iter().any(|item| item.markdown().contains(&format!("`{command}`")))
    };
    let missing = failing.filter_map(checked_command).filter(|command| !is_listed(command));
    let lines: Vec<_> =
        missing.filter_map(|command| line_of(derived, &command).or(line_of(inherited, &command))).collect();
    body.extend(Heading::Verify, (!lines.is_empty()).then(|| Item::shell(&lines.join("\n"))));
}
