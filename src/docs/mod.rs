//! Docs as memory: tools that keep a large tree of Markdown cheap to resume from.
//!
//! Each tool is a plain function that returns data, which the command line and the MCP server share.

pub mod budget;
pub mod outline;
pub mod read;
mod source;
mod tree;
