//! The handoff document: its parts, its Markdown form, and its rendering within a budget. No I/O.
//!
//! A [`Document`] is front matter ([`Meta`]), a title, and a [`Body`] of [`Item`]s by section. The
//! store keeps all of it (`stored`); a pickup shows what fits (`budget`).

mod baseline;
mod body;
mod budget;
pub mod citation;
pub mod cues;
mod heading;
mod item;
pub mod marks;
mod meta;
mod reference;
mod stored;
#[cfg(test)]
mod tests;

pub use baseline::{Baseline, Content, FileState};
pub use body::{Body, Section};
pub use heading::Heading;
pub use item::{Item, join, words};
pub use meta::{FORMAT, Kind, Meta, SessionKey};
pub use reference::{Pointer, Ref};

/// A pickup stays under this: Claude Code and Codex cut a hook's output at 10,000.
pub const BUDGET: usize = 9_500;

#[derive(Debug, Clone, PartialEq)]
pub struct Document {
    pub meta: Meta,
    /// One line.
    pub title: String,
    pub body: Body,
}

impl Document {
    pub fn next_action(&self) -> Option<String> {
        let texts: Vec<_> = self.body.items(Heading::NextAction).iter().map(Item::text).collect();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    fn title_line(&self) -> String {
        format!("# {}: {}", self.meta.kind.label(), self.title)
    }
}
/// What an agent must know to write or read a handoff. The skills and the MCP server both say it.
pub const CONTRACT: &str = include_str!("contract.md");
