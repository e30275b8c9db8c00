//! What the model is to do, in words that fit every client.

use serde_json::Value;

use super::Request;

/// One reply of the model.
pub struct Step {
    pub(super) act: Act,
    /// The size of the prompt that the reply reports. By default, that of a young session.
    pub(super) tokens: u64,
}

pub(super) enum Act {
    Say(String),
    Shell(String),
    Mcp(String, Value),
    Tool(String, Value),
    UsageLimit,
    Decide(Box<dyn FnOnce(&Request) -> Step + Send>),
}

impl Step {
    fn new(act: Act) -> Self {
        Self { act, tokens: 15_000 }
    }

    /// Reports a context of this many tokens.
    #[must_use]
    pub fn at(self, tokens: u64) -> Self {
        Self { tokens, ..self }
    }
}

/// Ends the turn with `text`.
pub fn say(text: impl Into<String>) -> Step {
    Step::new(Act::Say(text.into()))
}

/// Runs `command` with the client's shell tool.
pub fn shell(command: impl Into<String>) -> Step {
    Step::new(Act::Shell(command.into()))
}

/// Calls a tool of `handoff mcp`.
pub fn mcp(tool: &str, arguments: Value) -> Step {
    Step::new(Act::Mcp(tool.into(), arguments))
}

/// Calls a tool by the client's own name for it.
pub fn tool(name: &str, arguments: Value) -> Step {
    Step::new(Act::Tool(name.into(), arguments))
}

/// Refuses this request, and each retry, as the vendor does when the quota is spent.
pub fn usage_limit() -> Step {
    Step::new(Act::UsageLimit)
}

/// A step that depends on the request, for example on a ref in the last command's output.
pub fn decide(choose: impl FnOnce(&Request) -> Step + Send + 'static) -> Step {
    Step::new(Act::Decide(Box::new(choose)))
}
