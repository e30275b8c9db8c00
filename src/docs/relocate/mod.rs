//! `docs move` and `docs rotate`: text goes from one file to another, and every link follows it.
//!
//! Each command describes its two new files as [`layout::Piece`]s of the old ones. From those come the
//! [`redirect::Redirects`] of all anchors, and from these a [`Plan`] for every file that must change.
//!
//! The destination is written first and the source last, so that the text is always in one of them.
//! A [`journal::Journal`] lets the same command finish an interrupted run.

mod journal;
mod layout;
mod move_section;
mod plan;
mod redirect;
mod rotate;
#[cfg(test)]
mod tests;

pub use move_section::move_section;
pub use plan::Plan;
pub use rotate::{Selection, rotate};
