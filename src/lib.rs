//! `handoff` hands a coding agent's unfinished session to the next one. ARCHITECTURE.md is the map.
//!
//! This library exists for the binary, the benchmarks and the fuzzer. Nothing in it is promised to anyone.

#![doc(hidden)]

mod agents;
mod cli;
mod docs;
mod document;
mod draft;
mod error;
mod evidence;
mod files;
mod git;
mod hooks;
mod install;
mod markdown;
mod mcp;
mod pickup;
mod platform;
mod redact;
mod run;
mod search;
mod session;
mod settings;
mod store;
mod text;
mod write;

pub fn main() -> std::process::ExitCode {
    cli::main(settings::Environment::of_process())
}
