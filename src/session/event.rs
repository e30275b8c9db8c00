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

impl Event {
    /// One that no client recorded, so it has no id and no time.
    pub fn unrecorded(kind: impl Into<EventKind>) -> Self {
        Self { id: "".into(), time: None, in_subagent: false, kind: kind.into() }
    }
}

#[derive(Debug, Clone)]
pub enum EventKind {
    /// The person's own words, never text that the client injected.
    Said {
        text: String,
        occasion: Occasion,
    },
    /// Text that reached the agent in the person's role, and that they did not type.
    Relayed {
        text: Text,
        origin: Relay,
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

/// Where text in the person's role came from, if not from their keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relay {
    /// The client marked it as pasted. It follows the words that were typed around it, if there were any.
    Paste,
    /// The body of a slash command, a preset or a custom prompt. It follows the person's own line, or opens a turn alone.
    Template,
    /// A background task's result, a monitor's event, another agent's message or a stock answer.
    Notice,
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
    /// The words given when refusing a plan.
    PlanFeedback,
    /// The answer to a question that the agent asked through a tool.
    Answer {
        question: Box<str>,
        /// How the agent described the option that was chosen. These are not the person's words.
        meaning: Option<Box<str>>,
    },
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
    /// Whether the client ran it with its PowerShell tool. Otherwise only the line tells its shell.
    pub in_powershell: bool,
}

impl Command {
    /// A line of the agent's that has no result yet.
    pub fn started(line: String, cwd: Option<Arc<str>>) -> Self {
        Self { cwd, ..Self::ended(line, Exit::Unrecorded, Text::default()) }
    }

    /// A line of the agent's, in no recorded folder.
    pub fn ended(line: impl Into<String>, exit: Exit, output: impl Into<Text>) -> Self {
        Self { line: line.into(), cwd: None, exit, output: output.into(), by_person: false, in_powershell: false }
    }

    /// Neither how it ended nor any output was recorded.
    pub fn has_no_result(&self) -> bool {
        self.exit == Exit::Unrecorded && self.output.size() == 0
    }
}

impl From<Command> for EventKind {
    fn from(command: Command) -> Self {
        Self::Command(Box::new(command))
    }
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
    /// It went into the background, and had not ended by the transcript's end.
    Running,
    /// The call has no result yet, or the client keeps no code.
    Unrecorded,
}

impl Exit {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Code(1..) | Self::Failure)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Created,
    Modified,
    /// Modified so as to take back the last edit of that file which still stood. Only told of a subagent.
    Undone,
    Deleted,
}

#[derive(Debug, Clone)]
pub struct ToolCall {
    pub name: String,
    /// The call's arguments, as the client recorded them.
    pub input: Text,
    pub output: Text,
    pub failed: bool,
    pub role: ToolRole,
}

impl ToolCall {
    /// A call that has no result yet.
    pub fn new(name: impl Into<String>, input: Text) -> Self {
        Self { name: name.into(), input, output: Text::default(), failed: false, role: ToolRole::Other }
    }

    /// The first of its arguments that is a full path. They are made `clean` first, while a secret still has its name.
    pub fn named_path(&self, clean: impl Fn(&str) -> String) -> Option<String> {
        let input = clean(&self.input.load());
        let path = input.split('"').find(|text| super::recorded_path::is_rooted(text) && !text.contains("\\n"));
        // A patch names its file on a line of its own.
        let path = path.or_else(|| input.split_once(" File: ")?.1.lines().next())?;
        Some(path.replace("\\\\", "\\"))
    }
}

/// What a call means for the work, whatever the client names the tool.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum ToolRole {
    #[default]
    Other,
    /// It set a subagent to work. The call's output is that agent's final report, even if it came later.
    Subagent {
        description: String,
        /// Whether it had not ended by the transcript's end.
        running: bool,
    },
    /// It asked the person, who did not answer.
    Question(Vec<Question>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Question {
    pub text: String,
    /// The labels of the answers that were offered.
    pub options: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    UsageLimit { message: String },
    ApiError { message: String },
    Interrupted,
}
