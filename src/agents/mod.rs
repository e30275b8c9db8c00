//! The coding agents. Each has a folder, and nothing outside this module knows a client's shapes or folder names.
//!
//! Imports point down this list:
//!
//! - `select` chooses a session, with `recency` and `worktrees`, and `registry` lists the agents and asks all of them at once.
//! - Each client's folder fills in an [`Agent`].
//! - `agent` defines that: a reader, the variables of its client, and four optional parts.
//!   `stepwise` makes a reader from one function.
//! - `launching`, `startup`, `hook_protocol` and `setup` define those parts, and `reading` holds what readers share.

mod agent;
mod antigravity;
mod choose_session;
mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
pub mod demo;
mod droid;
mod ends;
mod gemini;
mod goose;
mod hook_protocol;
pub mod hooking;
mod kilo;
mod kimi;
mod kiro;
mod launching;
mod omp;
mod opencode;
mod pi;
pub mod project_files;
mod qwen;
mod reading;
mod recency;
mod registry;
pub mod setup;
mod startup;
mod stepwise;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod vibe;
mod vscode;
mod worktrees;

pub use agent::*;
pub use choose_session::{
    calling_session, is_called_by_session, other_checkouts_sessions, project_sessions, select, session_in_file,
    sessions,
};
pub use ends::*;
pub use hooking::StatusLine;
pub use launching::{Launcher, RunEnding, RunOutput, RunPace};
pub use recency::by_last_event;
pub use registry::*;
pub use startup::{Allowance, Cut, Loaded, Role, Startup, Unloaded, import_names};
