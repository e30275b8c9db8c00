//! The structure of a Markdown text, with no I/O.
//!
//! [`Outline::of`] parses a text once into its sections, links and code. Everything is a byte range
//! of that text, so line endings and every other byte stay the caller's. [`Outline::find`] turns
//! what a person types (`2.1`, `BL-221`, `open-q`) into a section.

mod address;
mod anchor;
mod block;
pub mod file;
mod front_matter;
mod lines;
mod link;
mod outline;
mod row;
mod state;
#[cfg(test)]
mod tests;

pub use address::{Miss, split_address};
pub use block::{Block, Splitter, join};
pub use front_matter::FrontMatter;
pub use link::{Link, LinkKind};
pub use outline::{Footnote, Outline, Section, Span};
pub use row::Row;
pub use state::State;
