//! Tests of the built binary, each in a sealed home of its own.

mod docs_budget;
mod doctor;
mod foreign;
mod inspect;
mod install;
mod layout;
mod redact;
mod sealed;
mod sessions;
mod status;
