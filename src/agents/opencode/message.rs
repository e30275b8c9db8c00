//! A session and its messages, whichever version wrote them and wherever they lie.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use crate::agents::reading::{Call, CallResult, Json};
use crate::session::{EventKind, Stop, Text};

pub struct SessionInfo {
    pub id: String,
    pub directory: PathBuf,
    pub title: Option<String>,
    pub updated: Timestamp,
    pub headless: bool,
    pub is_subagents: bool,
    /// Set by `/undo`: this message and all later ones were taken back, with their edits.
    pub undone_from: Option<String>,
}

impl SessionInfo {
    /// As an export or a file of the oldest releases has it.
    pub fn parse(json: Json<'_>) -> Option<Self> {
        let time = json.get("time");
        Some(Self {
            id: json.get("id").string().filter(|id| id.starts_with("ses_"))?,
            directory: json.get("directory").or(json.get("location").get("directory")).string()?.into(),
            title: json.get("title").string(),
            updated: time.get("updated").or(time.get("created")).unix_millis()?,
            headless: forbids_questions(json.get("permission")),
            is_subagents: json.get("parentID").is_string(),
            undone_from: json.get("revert").get("messageID").string(),
        })
    }
}

/// In version 1, `opencode run` marks its sessions only by forbidding the tool that would ask a person.
pub fn forbids_questions(permission: Json<'_>) -> bool {
    permission.items().any(|rule| rule.get("permission").tag() == "question" && rule.get("action").tag() == "deny")
}

pub struct Message {
    pub id: String,
    pub role: Role,
    pub created: Option<Timestamp>,
    pub completed: Option<Timestamp>,
    pub cwd: Option<Arc<str>>,
    /// Prompt plus reply. It is unknown while the message's tools run.
    pub tokens: Option<u64>,
    pub stop: Option<Stop>,
    pub in_plan_mode: bool,
    /// Each with its id.
    pub parts: Vec<(String, Part)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Person,
    /// One call of the model.
    Model,
    /// The reply that holds a compaction's summary.
    Summary,
    Client,
}

pub enum Part {
    /// What the message's role wrote.
    Text(Text),
    /// The client's note that the next command is the person's own.
    ShellByPerson,
    Tool(Box<ToolPart>),
    Event(EventKind),
    /// A shell or a subagent in the background has ended.
    JobEnded {
        job: String,
        result: Box<CallResult>,
    },
    Ignored,
    /// A kind of message or part that we have never met.
    Unknown(String),
    Broken,
}

/// A call together with its result.
pub struct ToolPart {
    pub id: Option<String>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub call: Call,
    pub result: Option<CallResult>,
    /// The session of the subagent that the call started or resumed.
    pub subagent: Option<String>,
    /// The shell that it started.
    pub shell: Option<String>,
}

impl Message {
    /// The fields that both versions share.
    pub fn new(id: &str, role: Role, json: Json<'_>) -> Self {
        let tokens = json.get("tokens");
        let sum = || tokens.total(&["input", "output"]).saturating_add(tokens.get("cache").total(&["read", "write"]));
        Self {
            id: id.into(),
            role,
            created: json.get("time").get("created").unix_millis(),
            completed: json.get("time").get("completed").unix_millis(),
            cwd: json.get("path").get("cwd").string().map(Arc::from),
            tokens: Some(tokens.get("total").number().unwrap_or_else(sum)).filter(|&tokens| tokens > 0),
            stop: None,
            in_plan_mode: json.get("agent").tag() == "plan",
            parts: Vec::new(),
        }
    }
}
