//! Docs as memory: tools that keep a large tree of Markdown cheap to resume from.
//!
//! Each tool is a plain function that returns data, which the command line and the MCP server share.
//! They build on `tree` (a folder of files) and `site` (a tree with its roles and references).

pub mod budget;
mod change;
pub mod cost;
mod entries;
mod entry_block;
pub mod lint;
pub mod outline;
pub mod read;
pub mod relocate;
mod role;
mod site;
pub mod thread;
mod tree;

pub use entries::End;
