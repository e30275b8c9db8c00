//! What every place that holds sessions can give.

use crate::agents::opencode::message::{Message, SessionInfo};
use crate::error::Result;

pub trait Source {
    /// The keys of a session's messages, oldest first.
    fn message_keys(&self, session: &str) -> Result<Vec<String>>;

    /// A message with its parts. `None` for one that is torn or not understood.
    fn message(&self, session: &str, key: &str) -> Result<Option<Message>>;

    /// What the person sent that the agent has not been given yet, each with its id.
    fn queued(&self, _session: &str) -> Result<Vec<(String, String)>> {
        Ok(Vec::new())
    }
}

pub type Opened = (SessionInfo, Box<dyn Source>);
