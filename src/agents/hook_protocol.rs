//! How one client talks to a hook: what it sends, and what it can be told.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::agents::ends::Tail;
use crate::settings::Environment;

/// How one client talks to a hook. To state where it differs, write `Hooking { …, ..Hooking::reaching(…) }`.
pub struct Hooking {
    /// Whether a payload is surely from this client, which also runs the hooks in other clients' settings.
    pub has_sent: fn(&Payload) -> bool,
    /// `None` for a call that means nothing to us.
    pub event: fn(&Environment, &Payload) -> Option<HookEvent>,
    pub reach: fn(&HookEvent) -> Reach,
    /// Whether [`Start::Compacted`] follows each compaction. If not, only a shrunken context shows one.
    pub announces_compaction: bool,
    /// The client's process, where one process serves one terminal.
    pub terminal: fn(&Environment) -> Option<u32>,
    pub transcript: fn(&Environment, &Payload) -> Option<Whereabouts>,
    /// Where the session works.
    pub folder: fn(&Payload) -> Option<PathBuf>,
    pub in_subagent: fn(&Payload) -> bool,
    /// The key of the output that carries text to the model, for a client that ignores `hookSpecificOutput`.
    pub context_key: Option<&'static str>,
    /// What a status line's payload says, if it is this client's.
    pub status_line: fn(&str) -> Option<StatusLine>,
    /// The session that makes an MCP call with this `_meta`, if the call is this client's and tells.
    pub mcp_session: fn(&Environment, &Map<String, Value>) -> Option<String>,
    /// The project of an MCP server, if this client started it somewhere else and tells.
    pub mcp_folder: fn(&Environment) -> Option<PathBuf>,
}

impl Hooking {
    /// The dialect that Claude Code introduced.
    pub const fn reaching(reach: fn(&HookEvent) -> Reach) -> Self {
        Self {
            has_sent: |_| false,
            event: |_, payload| payload.common_event(),
            reach,
            announces_compaction: false,
            terminal: |env| env.parent_process,
            transcript: |_, payload| payload.transcript_path.clone().map(Whereabouts::File),
            folder: |payload| payload.cwd.clone(),
            in_subagent: |payload| payload.agent_id.is_some(),
            context_key: None,
            status_line: |_| None,
            mcp_session: |_, _| None,
            mcp_folder: |_| None,
        }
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
    pub(super) hook_event_name: String,
    #[serde(default)]
    pub(super) session_id: String,
    pub(super) cwd: Option<PathBuf>,
    pub(super) transcript_path: Option<PathBuf>,
    pub(super) agent_id: Option<String>,
    pub(super) source: Option<String>,
    pub(super) reason: Option<String>,
    pub(super) trigger: Option<String>,
    pub(super) timestamp: Option<serde::de::IgnoredAny>,
    /// Raw, because a paste can hold a lone surrogate, which must not cost the whole call.
    prompt: Option<Box<RawValue>>,
    /// The editors' own names. They are no aliases, since a payload can have a field under both.
    #[serde(rename = "hookEventName")]
    camel_case_event: Option<String>,
    #[serde(rename = "sessionId")]
    camel_case_session: Option<String>,
    pub(super) conversation_id: Option<String>,
    pub(super) cursor_version: Option<serde::de::IgnoredAny>,
    pub(super) workspace_roots: Option<Vec<String>>,
    /// Whether it named its event only as `hookEventName`.
    #[serde(skip)]
    pub(super) is_camel_case: bool,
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
    pub(super) fn common_event(&self) -> Option<HookEvent> {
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

    pub(super) fn prompt_event(&self) -> HookEvent {
        HookEvent::Prompt(self.prompt.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default())
    }
}

impl Reach {
    /// For a script of ours inside the client, which sets no cap of its own on that script's text.
    pub(super) fn of_plugin(event: &HookEvent) -> Self {
        Self { model: event.precedes_request(), person: !matches!(event, HookEvent::SessionEnd(_)), cap: 60_000 }
    }
}

impl HookEvent {
    /// Whether a request to the model is about to follow, which added text could join.
    pub(super) fn precedes_request(&self) -> bool {
        matches!(self, Self::SessionStart(_) | Self::Prompt(_) | Self::AfterTool)
    }
}
