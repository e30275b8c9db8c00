//! The handoff document: its parts, its Markdown form, and its rendering within a budget. No I/O.

mod baseline;
pub mod citation;
pub mod foreign;
mod heading;
mod meaning;

pub use baseline::{Baseline, Content, FileState};
pub use heading::Heading;

/// The most that a pickup prints: Claude Code and Codex cut a hook's output at 10,000.
pub const BUDGET: usize = 9_500;
