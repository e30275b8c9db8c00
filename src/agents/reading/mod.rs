//! What the agents' readers share. Nothing here knows one client from another.
//!
//! `folders` and `editor` find transcripts, `lines`, `span` and `database` open them, and `json`, `markup`
//! and `patch` take a record apart. `message` parts the person's words from the client's, and `question` pairs them
//! with what was asked.
//! `event_log` orders the events of a whole session and `look_back` gathers its tail; `steps`
//! drives both for the clients whose records can be read one by one.

pub mod database;
pub mod editor;
pub mod event_log;
pub mod failure;
pub mod folders;
pub mod json;
pub mod kinds;
pub mod lines;
pub mod look_back;
pub mod markup;
pub mod message;
pub mod patch;
pub mod question;
pub mod span;
pub mod steps;
pub mod todo;

pub use database::Database;
pub use event_log::{Delegation, EventLog, Slot};
pub use failure::api_failure;
pub use json::{Json, Tape};
pub use lines::{JsonLines, Record};
pub use look_back::LookBack;
pub use message::Message;
pub use question::Asked;
pub use span::{Members, Span};
pub use steps::{Call, CallResult, Purpose, Step, StepKind, StepList};
