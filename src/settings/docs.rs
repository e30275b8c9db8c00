//! The `[docs]` table: roles and thresholds for the docs tools.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Debug, Clone)]
pub struct DocsSettings {
    /// The most lines of a hub or an always-loaded file.
    pub hub_lines: usize,
    pub log_lines: usize,
    /// The most lines of an entry block, and how far down it may reach.
    pub entry_lines: usize,
    /// How many of its parts an entry block may leave out, the next step aside.
    pub missing_parts: usize,
    /// The most characters of an entry in a memory index.
    pub memory_entry: usize,
    /// The size in tokens from which an always-loaded rule is searched for history.
    pub rule_tokens: usize,
    /// How many lines of another kind a file may hold.
    pub mixed_lines: usize,
    /// How many commits make a project's state file stale.
    pub stale_commits: usize,
    /// How many commits to the files that a thread names make it stale.
    pub stale_changes: usize,
    /// Patterns of files that lint leaves alone.
    pub ignore: Vec<String>,
    /// Names of rules that are off.
    pub disable: Vec<String>,
    /// The name of a role, and a pattern of files that have it. A later one wins.
    pub roles: Vec<(String, String)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct DocsLayer {
    hub_lines: Option<usize>,
    log_lines: Option<usize>,
    entry_lines: Option<usize>,
    missing_parts: Option<usize>,
    memory_entry: Option<usize>,
    rule_tokens: Option<usize>,
    mixed_lines: Option<usize>,
    stale_commits: Option<usize>,
    stale_changes: Option<usize>,
    ignore: Vec<String>,
    disable: Vec<String>,
    roles: BTreeMap<String, Vec<String>>,
}

impl DocsLayer {
    pub fn over(self, user: Self) -> DocsSettings {
        let roles = user.roles.into_iter().chain(self.roles);
        DocsSettings {
            hub_lines: self.hub_lines.or(user.hub_lines).unwrap_or(200),
            log_lines: self.log_lines.or(user.log_lines).unwrap_or(1000),
            entry_lines: self.entry_lines.or(user.entry_lines).unwrap_or(100),
            missing_parts: self.missing_parts.or(user.missing_parts).unwrap_or(0),
            memory_entry: self.memory_entry.or(user.memory_entry).unwrap_or(200),
            rule_tokens: self.rule_tokens.or(user.rule_tokens).unwrap_or(80),
            mixed_lines: self.mixed_lines.or(user.mixed_lines).unwrap_or(100),
            stale_commits: self.stale_commits.or(user.stale_commits).unwrap_or(30),
            stale_changes: self.stale_changes.or(user.stale_changes).unwrap_or(3),
            ignore: [user.ignore, self.ignore].concat(),
            disable: [user.disable, self.disable].concat(),
            roles: roles.flat_map(|(role, files)| files.into_iter().map(move |file| (role.clone(), file))).collect(),
        }
    }
}
