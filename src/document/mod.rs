//! The handoff document, as values. No I/O, and no wording: `render` has that.
//!
//! A [`Document`] is front matter ([`Meta`]), a title, and a [`Body`] of [`Item`]s by section. The
//! store keeps all of it; a pickup shows what `select` finds room for.

mod baseline;
mod body;
pub mod citation;
pub mod envelope;
mod evidence;
pub mod format_1;
mod heading;
mod item;
pub mod marks;
mod meta;
mod reference;

pub use baseline::{Baseline, Content, FileState};
pub use body::{Body, Section};
pub use evidence::{Check, CheckAge, Doubt, Mark, Outcome};
pub use heading::Heading;
pub use item::{GoalPlace, Item, ItemKind, RequestState, Source, Step, TodoState};
pub use meta::{Kind, Meta, SessionKey};
pub use reference::{Pointer, Ref};

/// A pickup stays under this: Claude Code and Codex cut a hook's output at 10,000.
pub const BUDGET: usize = 9_500;

/// What an agent must know to write or read a handoff. The skills and the MCP server both say it.
pub const CONTRACT: &str = include_str!("contract.md");

#[derive(Debug, Clone, PartialEq)]
pub struct Document {
    pub meta: Meta,
    /// One line.
    pub title: String,
    pub body: Body,
}

impl Document {
    /// The `items` of a stored file are its values. Without them, as in format 1, they are read from its Markdown.
    pub fn parse(markdown: &str, items: Option<Body>) -> crate::error::Result<Self> {
        let markdown = markdown.replace("\r\n", "\n");
        let (meta, rest) = Meta::parse(&markdown)?;
        Ok(Self::with_items(meta, rest, items))
    }

    /// From what follows the front matter: the title's line, and the sections.
    pub fn of_markdown(meta: Meta, markdown: &str) -> Self {
        Self::with_items(meta, markdown, None)
    }

    fn with_items(meta: Meta, markdown: &str, items: Option<Body>) -> Self {
        let (title_line, rest) = markdown.split_once('\n').unwrap_or((markdown, ""));
        let title = title_line.split_once(':').map_or("", |(_, title)| title.trim()).to_owned();
        Self { meta, title, body: items.unwrap_or_else(|| format_1::body(rest)) }
    }
}
