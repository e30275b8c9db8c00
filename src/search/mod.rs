//! Ranks texts against a few words, in any language, with no index and no I/O.
//!
//! A [`Query`] turns the words into terms. A [`Ranking`] is
//! fed every text once, keeps only its length and its counts of those terms, and ends in BM25
//! scores. [`Query::best_passage`] then picks the lines of one text that are worth showing.
//!
//! A text is only searched for the terms' stems, and split into words where one occurs.

mod passage;
mod query;
mod ranking;
#[cfg(test)]
mod tests;

pub use query::Query;
pub use ranking::Ranking;
