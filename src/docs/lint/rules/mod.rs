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
use crate::markdown::Section;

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
    pub fix: Fix,
    /// What it makes a session read in vain, or believe wrongly.
    pub tokens: usize,
}

pub struct Fix {
    pub text: String,
    /// The command in it that does the work, unlike one that only looks.
    pub command: Option<String>,
}

impl Fix {
    fn by_command(before: &str, command: String, after: &str) -> Self {
        Self { text: format!("{before}`{command}`{after}"), command: Some(command) }
    }

    /// By updating the entry block of the thread `page`.
    fn by_writing(before: &str, page: &Page, after: &str) -> Self {
        Self::by_command(before, format!("handoff write --into {}", page.argument()), after)
    }

    fn by_moving(before: &str, site: &Site, page: &Page, section: &Section) -> Self {
        Self::by_command(before, format!("handoff docs move {} NEW.md", site.address(page, section)), "")
    }
}

impl<Text: Into<String>> From<Text> for Fix {
    fn from(text: Text) -> Self {
        Self { text: text.into(), command: None }
    }
}
