//! What can happen in a session.

use std::sync::Arc;

use jiff::Timestamp;

use super::Text;

#[derive(Debug, Clone)]
pub struct Event {
    /// The client's own id: the call id for a tool call, else the record's. Pointers are stored by it.
    pub id: Box<str>,
    pub time: Option<Timestamp>,
    /// Whether a subagent did it. Of a subagent, only tool calls become events.
    pub in_subagent: bool,
    pub kind: EventKind,
}

#[derive(Debug, Clone)]
pub enum EventKind {
    /// The person's own words, never text that the client injected.
    Said {
        text: String,
        occasion: Occasion,
    },
    /// What the agent told the person, without its reasoning.
    Reply(Text),
    /// A plan that the agent proposed.
    Plan(Text),
    Command(Box<Command>),
    /// A file that an editing tool really changed. The path is as recorded: it may be relative or from Windows.
    Edit {
        path: String,
        change: Change,
    },
    /// A file that a reading tool returned. `whole` is false when the call asked for a range.
    Read {
        path: String,
        whole: bool,
        output: Text,
    },
    /// A skill that the agent or the person invoked.
    Skill {
        name: String,
    },
    /// Any other tool call: searches, fetches, MCP tools, subagents, and edits that failed.
    Tool(Box<ToolCall>),
    Compaction {
        summary: Option<Text>,
    },
    /// The turn ended before the agent did.
    Stop(Stop),
}

/// How the person came to say something.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Occasion {
    /// A prompt, a standing goal, or a slash command with its arguments (`/review the parser`).
    Prompt,
    /// The prompt with which the client opened a fresh context on a plan that the person approved.
    /// It is their request, in the agent's words.
    ApprovedPlan,
    /// Typed while the agent worked.
    MidTurn,
    /// The reason given for rejecting a tool call.
    Rejection,
    /// The answer to a question that the agent asked through a tool.
    Answer { question: Box<str> },
}

#[derive(Debug, Clone)]
pub struct Command {
    /// The shell line, without a wrapper such as `bash -lc`.
    pub line: String,
    /// The folder that the line started in, where recorded.
    pub cwd: Option<Arc<str>>,
    pub exit: Exit,
    pub output: Text,
    /// Whether the person ran it (`!make`), rather than the agent.
    pub by_person: bool,
}

/// How a whole shell line ended. What that says about one command in it is for `evidence` to judge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    /// The client flagged a failure without a code.
    Failure,
    /// Interrupted, timed out or killed: it may have run in part.
    Killed,
    /// Denied or rejected before it started.
    NeverRan,
    /// Still running, in the background, or the client keeps no code.
    Unrecorded,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Created,
    Modified,
    Deleted,
}

#[derive(Debug, Clone)]
pub struct ToolCall {
    pub name: String,
    /// The call's arguments, as the client recorded them.
    pub input: Text,
    pub output: Text,
    pub failed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    UsageLimit { message: String },
    ApiError { message: String },
    Interrupted,
}
