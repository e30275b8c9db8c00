//! Tests of the built binary, each in a sealed home of its own. Windows has its suite in `tests/windows`.

#![cfg(unix)]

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
mod export;
mod faults;
mod foreign;
mod fork_slices;
mod forks;
mod guide;
mod history;
mod hooks;
mod inspect;
mod install;
mod launching;
mod layout;
mod lifecycle;
mod limits;
mod mcp;
mod next_action;
mod notes;
mod picker;
mod plugins;
mod recall;
mod redact;
mod reference;
mod relay;
mod run_folders;
mod scripted;
mod sealed;
mod sessions;
mod status;
mod stores;
mod threads;
mod trust;
mod verify;
