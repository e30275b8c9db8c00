//! What a successor is told when there is no room for everything: one scorer and one packer.
//!
//! `worth` rates a session's passages, once, when a document is drafted. `need` orders all of a document's items,
//! and `pack` fills a budget in that order, each time that one is shown.

mod need;
mod pack;
#[cfg(test)]
mod tests;
mod weights;
mod worth;

pub use need::Claim;
pub use pack::{Room, fill, fit, thin_passages};
pub use worth::{Audience, quote};
