//! One file a rule. To add one, write its `RULE` and list it here and in `docs/docs-tools.md`.

mod dead_link;
mod entry_block;
mod incident_history;
mod long_hub;
mod long_log;
mod memory_entry;
mod mixed_file;
mod stale_pointer;
mod stale_state;
mod stale_step;
mod superseded;
#[cfg(test)]
mod testing;
mod unreached_thread;
mod vague_headings;

use crate::docs::site::{Page, Site};

/// What a session does first is what most needs to be true.
pub const FOREMOST: &str = stale_step::RULE.name;

/// Archived files get the same stub, so this rule finds the same fault in all of a folder.
pub const SWEPT: &str = stale_pointer::RULE.name;

pub const RULES: &[Rule] = &[
    stale_step::RULE,
    stale_state::RULE,
    stale_pointer::RULE,
    superseded::RULE,
    long_hub::RULE,
    long_log::RULE,
    entry_block::RULE,
    vague_headings::RULE,
    memory_entry::RULE,
    incident_history::RULE,
    mixed_file::RULE,
    dead_link::RULE,
    unreached_thread::RULE,
];

pub struct Rule {
    pub name: &'static str,
    pub finds_stale_state: bool,
    pub check: fn(&Site, &Page) -> Vec<Fault>,
}

/// What a rule found on a page.
pub struct Fault {
    pub line: usize,
    pub message: String,
    pub fix: String,
    /// What it makes a session read in vain, or believe wrongly.
    pub tokens: usize,
}
