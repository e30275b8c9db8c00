//! All sessions as one memory.
//!
//! `digest` reduces a session to a redacted summary and passages. `index` holds the digests in the cache folder, and
//! `update` keeps it in step with the transcripts. `search`, `board` and `rules` ask it. The index can always be
//! rebuilt: what must outlive a transcript, and the list of forgotten sessions, lie in `kept`.

pub mod board;
mod checkouts;
mod digest;
mod index;
mod kept;
mod passages;
mod ranking;
pub mod rules;
pub mod search;
mod tellings;
mod update;

pub use kept::{forget, kept_event};
pub use update::{History, Reach};
