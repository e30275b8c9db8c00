//! The patches that OpenAI's models write, from `*** Begin Patch` on.

use crate::session::Change;

/// The files that `patch` names.
pub fn changes(patch: &str) -> Vec<(String, Change)> {
    let mut changes: Vec<(String, Change)> = Vec::new();
    for (action, path) in patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": ")) {
        let change = match (action, changes.last_mut()) {
            ("Add File", _) => Change::Created,
            ("Update File", _) => Change::Modified,
            ("Delete File", _) => Change::Deleted,
            ("Move to", Some((_, of_source))) => {
                *of_source = Change::Deleted;
                Change::Created
            }
            _ => continue,
        };
        changes.push((path.trim().into(), change));
    }
    changes
}
