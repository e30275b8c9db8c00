//! `handoff` hands a coding agent's unfinished session to the next one. ARCHITECTURE.md is the map.
//!
//! This library exists for the binary and the fuzzer. Nothing in it is promised to anyone.

#![doc(hidden)]

mod agents;
mod cli;
mod docs;
mod document;
mod draft;
mod error;
mod evidence;
mod files;
mod foreign;
mod git;
mod history;
mod hooks;
mod install;
mod markdown;
mod mcp;
mod pickup;
mod platform;
mod redact;
mod render;
mod run;
mod search;
mod select;
mod session;
mod settings;
mod sorting;
mod store;
mod text;
mod timeline;
mod write;

/// What `.fuzz` calls. It is behind a feature, since whatever is public is never reported as dead code.
#[cfg(feature = "internals")]
pub mod internals {
    pub use crate::agents::session_in_file;
    pub use crate::document::{BUDGET, Document};
    pub use crate::draft::{Brief, Transcript, compose};
    pub use crate::evidence::Ledger;
    pub use crate::foreign::Foreign;
    pub use crate::redact::{Redactor, printable};
    pub use crate::render::file as render_file;
    pub use crate::select::fit;
    pub use crate::session::{Command, Event, EventKind, EventNumber, Exit, Session};
    pub use crate::settings::{Context, Environment};
    pub use crate::store::{Store, for_committing};
}

pub fn main() -> std::process::ExitCode {
    cli::main(settings::Environment::of_process())
}
