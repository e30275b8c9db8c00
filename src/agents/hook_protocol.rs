//! How one client talks to a hook: what it sends, and what it can be told.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::agents::ends::Tail;
use crate::settings::Environment;

/// How one client talks to a hook.
pub trait Hooking: Sync {
    /// Whether `payload` is surely from this client, which also runs the hooks in other clients' settings.
    fn has_sent(&self, _payload: &Payload) -> bool {
        false
    }

    /// `None` for a call that means nothing to us.
    fn event(&self, _env: &Environment, payload: &Payload) -> Option<HookEvent> {
        payload.common_event()
    }

    fn reach(&self, event: &HookEvent) -> Reach;

    /// Whether [`Start::Compacted`] follows each compaction. If not, only a shrunken context shows one.
    fn announces_compaction(&self) -> bool {
        false
    }

    /// The client's process, where one process serves one terminal.
    fn terminal(&self, env: &Environment) -> Option<u32> {
        env.parent_process
    }

    fn transcript(&self, _env: &Environment, payload: &Payload) -> Option<Whereabouts> {
        payload.transcript_path.clone().map(Whereabouts::File)
    }

    /// Where the session works.
    fn folder(&self, payload: &Payload) -> Option<PathBuf> {
        payload.cwd.clone()
    }

    fn in_subagent(&self, payload: &Payload) -> bool {
        payload.agent_id.is_some()
    }

    /// The keys of the output that carry `text` to the model.
    fn context(&self, event_name: &str, text: &str) -> (&'static str, Value) {
        ("hookSpecificOutput", json!({ "hookEventName": event_name, "additionalContext": text }))
    }

    /// What a status line's `payload` says, if it is this client's.
    fn status_line(&self, _payload: &str) -> Option<StatusLine> {
        None
    }

    /// The session that makes an MCP call with this `_meta`, if the call is this client's and tells.
    fn mcp_session(&self, _env: &Environment, _meta: &Map<String, Value>) -> Option<String> {
        None
    }

    /// The project of an MCP server, if this client started it somewhere else and tells.
    fn mcp_folder(&self, _env: &Environment) -> Option<PathBuf> {
        None
    }
}

/// Where the transcript of a hook's session is.
pub enum Whereabouts {
    File(PathBuf),
    /// The reader has to find it by the session's id. Of several, the longest counts.
    ById,
}

/// The fields that we read of a payload. Every client offers this dialect, with its own event names.
#[derive(Deserialize)]
pub struct Payload {
    #[serde(default)]
    pub(in crate::agents) hook_event_name: String,
    #[serde(default)]
    pub(in crate::agents) session_id: String,
    pub(in crate::agents) cwd: Option<PathBuf>,
    pub(in crate::agents) transcript_path: Option<PathBuf>,
    pub(in crate::agents) agent_id: Option<String>,
    pub(in crate::agents) source: Option<String>,
    pub(in crate::agents) reason: Option<String>,
    pub(in crate::agents) trigger: Option<String>,
    pub(in crate::agents) timestamp: Option<serde::de::IgnoredAny>,
    /// Raw, because a paste can hold a lone surrogate, which must not cost the whole call.
    prompt: Option<Box<RawValue>>,
    /// The editors' own names. They are no aliases, since a payload can have a field under both.
    #[serde(rename = "hookEventName")]
    camel_case_event: Option<String>,
    #[serde(rename = "sessionId")]
    camel_case_session: Option<String>,
    pub(in crate::agents) conversation_id: Option<String>,
    pub(in crate::agents) cursor_version: Option<serde::de::IgnoredAny>,
    pub(in crate::agents) workspace_roots: Option<Vec<String>>,
    /// Whether it named its event only as `hookEventName`.
    #[serde(skip)]
    pub(in crate::agents) is_camel_case: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HookEvent {
    SessionStart(Start),
    /// The person sent this text.
    Prompt(String),
    AfterTool,
    BeforeCompaction,
    TurnEnd,
    /// The turn ended on an error of the API, such as a usage limit.
    TurnFailed,
    /// Some clients send it more than once.
    SessionEnd(End),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// Also after `/clear` in a client that does not tell the two apart: its terminal is the same.
    New,
    Resumed,
    Cleared,
    Compacted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Cleared,
    /// The client exits, or gives no reason.
    Other,
}

/// Who can be told something at one event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reach {
    pub model: bool,
    pub person: bool,
    /// The most bytes that reach the model whole.
    pub cap: usize,
}

/// The session that a client's status line is about.
pub struct StatusLine {
    pub project: Option<PathBuf>,
    pub tail: Tail,
}

impl Payload {
    pub(super) fn parse(text: &str) -> serde_json::Result<Self> {
        let mut payload: Self = serde_json::from_str(text)?;
        if payload.hook_event_name.is_empty() {
            let name = payload.camel_case_event.take();
            payload.hook_event_name = name.ok_or_else(|| serde::de::Error::missing_field("hook_event_name"))?;
            payload.is_camel_case = true;
        }
        if payload.session_id.is_empty() {
            payload.session_id =
                payload.camel_case_session.take().or(payload.conversation_id.clone()).unwrap_or_default();
        }
        Ok(payload)
    }

    /// The event under the names that Claude Code gave them and others adopted.
    pub(in crate::agents) fn common_event(&self) -> Option<HookEvent> {
        Some(match self.hook_event_name.as_str() {
            "SessionStart" => HookEvent::SessionStart(match self.source.as_deref() {
                Some("resume" | "fork") => Start::Resumed,
                Some("clear") => Start::Cleared,
                Some("compact") => Start::Compacted,
                _ => Start::New,
            }),
            "UserPromptSubmit" => self.prompt_event(),
            "PostToolUse" | "PostToolUseFailure" => HookEvent::AfterTool,
            "PreCompact" => HookEvent::BeforeCompaction,
            "Stop" => HookEvent::TurnEnd,
            "StopFailure" => HookEvent::TurnFailed,
            "SessionEnd" if self.reason.as_deref() == Some("clear") => HookEvent::SessionEnd(End::Cleared),
            "SessionEnd" => HookEvent::SessionEnd(End::Other),
            _ => return None,
        })
    }

    pub(in crate::agents) fn prompt_event(&self) -> HookEvent {
        HookEvent::Prompt(self.prompt.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default())
    }
}

impl Reach {
    /// For a script of ours inside the client, which sets no cap of its own on that script's text.
    pub(in crate::agents) fn of_plugin(event: &HookEvent) -> Self {
        Self { model: event.precedes_request(), person: !matches!(event, HookEvent::SessionEnd(_)), cap: 60_000 }
    }
}

impl HookEvent {
    /// Whether a request to the model is about to follow, which added text could join.
    pub(in crate::agents) fn precedes_request(&self) -> bool {
        matches!(self, Self::SessionStart(_) | Self::Prompt(_) | Self::AfterTool)
    }
}
