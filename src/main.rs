//! `handoff` hands a coding agent's unfinished session to the next one. ARCHITECTURE.md is the map.

mod agents;
mod cli;
mod docs;
mod document;
mod draft;
mod error;
mod evidence;
mod failpoint;
mod files;
mod git;
mod hooks;
mod install;
mod markdown;
mod markdown_file;
mod mcp;
mod paths;
mod pickup;
mod platform;
mod prose;
mod redact;
mod run;
mod search;
mod session;
mod settings;
mod store;
mod text_file;
mod tokens;
mod write;

fn main() -> std::process::ExitCode {
    cli::main(settings::Environment::of_process())
}
