//! Words a document's items as Markdown. Only `document/format_1.rs` reads any of it back, from shared copies.
//!
//! `item` words one item, `section` lays a section's items out, and `stored` is the whole file.

mod item;
mod section;
mod stored;
#[cfg(test)]
pub mod tests;

pub use item::{block, check_name, next_action};
pub use section::{Shown, added_bytes, list, sections};
pub use stored::{body, file, title_line};
