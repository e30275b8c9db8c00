//! What has changed in a project since a handoff was written.
//!
//! [`capture`] records a `Baseline`: the commit, and fingerprints of the files that are named or
//! that the commit does not account for. [`since`] holds the project against it. Both compare
//! content, and both leave handoffs out, so writing or committing one is no change.

mod capture;
mod change;
mod compare;
mod differing;
mod file;
mod later_edits;
mod missing;
mod moves;
mod past;
mod position;
mod record;
mod report;
mod state;
#[cfg(test)]
mod tests;
mod worktree;

pub use capture::{Moment, capture};
pub use change::Change;
pub use compare::since;
pub use file::since_file;
pub use later_edits::LaterEdits;
pub use missing::take_missing;
pub use report::Drift;
pub use state::stashes_made_at;
pub use worktree::Worktree;

pub use super::places::is_markdown;
