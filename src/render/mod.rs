//! Words a document's items as Markdown. Nothing reads these sentences back, so any of them can change.
//!
//! `item` words one item, `section` lays a section's items out, and `stored` is the whole file.

mod item;
mod section;
mod stored;
#[cfg(test)]
pub mod tests;

pub use item::{block, check_name, next_action};
pub use section::{Shown, added_bytes, sections};
pub use stored::{body, file, title_line};
