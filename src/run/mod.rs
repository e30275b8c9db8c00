//! The three commands that run other programs: `verify`, `launch` and `run`.
//!
//! A [`job::Job`] is what a target asks for: its commands, its folder, and whether they may be a stranger's.
//! `verify` runs those commands, `client` makes the call that starts an agent, and `headless` does both
//! in turn and leaves a run folder. `relay` repeats that until the work is verified. `process` runs each
//! program in a group that ends with it.

mod client;
pub mod headless;
mod job;
pub mod launch;
mod output;
mod process;
pub mod relay;
pub mod verify;

pub use client::Invocation;

/// Takes one redacted line of progress.
pub type Progress<'a> = &'a dyn Fn(&str);
