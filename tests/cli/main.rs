//! Tests of the built binary, each in a sealed home of its own.

mod briefing;
mod check;
mod choosing;
mod compatibility;
mod concurrency;
mod contract;
mod docs;
mod docs_budget;
mod doctor;
mod drafting;
mod drift;
mod editors;
#[cfg(unix)]
mod export;
mod faults;
mod foreign;
mod fork_slices;
mod forks;
#[cfg(unix)]
mod guide;
mod history;
mod hooks;
mod inspect;
mod install;
#[cfg(unix)]
mod launching;
mod layout;
mod lifecycle;
mod limits;
mod mcp;
mod notes;
#[cfg(unix)]
mod picker;
#[cfg(unix)]
mod plugins;
mod recall;
mod redact;
mod reference;
#[cfg(unix)]
mod relay;
#[cfg(unix)]
mod run_folders;
mod scripted;
mod sealed;
mod sessions;
mod status;
mod stores;
mod threads;
mod trust;
#[cfg(unix)]
mod verify;
