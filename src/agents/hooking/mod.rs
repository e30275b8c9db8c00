//! The clients' hook protocols, behind one call and one reply.
//!
//! [`Agent::hook_call`] reads a client's payload as a [`HookCall`]. Its [`Reach`] says who can be
//! told something at that moment, and [`HookCall::render`] gives the stdout that tells them. What
//! cannot be delivered now has to wait for a later call.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::{ALL, Agent, Located, Scope, Tail};
use crate::error::{Error, OrError, Result};
use crate::settings::Environment;

/// The file in the state folder where hooks record their faults, one a line, for `doctor`.
pub const FAULT_LOG: &str = "hook-faults.log";

/// How one client talks to a hook.
pub trait Hooking: Sync {
    /// `None` for a call that means nothing to us.
    fn event(&self, env: &Environment, payload: &Payload) -> Option<HookEvent>;

    fn reach(&self, event: &HookEvent) -> Reach;

    /// Whether [`Start::Compacted`] follows each compaction. If not, only a shrunken context shows one.
    fn announces_compaction(&self) -> bool;

    /// The client's process, where one process serves one terminal.
    fn terminal(&self, env: &Environment) -> Option<u32> {
        env.parent_process
    }

    fn transcript(&self, agent: &'static Agent, _env: &Environment, payload: &Payload) -> Option<Located> {
        Located::in_file(agent, &payload.session_id, payload.transcript_path.as_deref()?)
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
}

/// The fields that we read of a payload. Every client offers this dialect, with its own event names.
#[derive(Deserialize)]
pub struct Payload {
    pub(super) hook_event_name: String,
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

pub struct HookCall {
    pub agent: &'static Agent,
    pub event: HookEvent,
    /// Only letters, digits, `-` and `_`, so it can name a file.
    pub session_id: String,
    /// `None` until the client has written it, which may be after the first prompt.
    pub transcript: Option<Located>,
    pub cwd: PathBuf,
    pub in_subagent: bool,
    /// The client's process id, which outlives `/clear`. It is also the parent of the client's MCP
    /// servers. The system reuses ids, so trust a match only for a while.
    pub terminal: Option<u32>,
    pub reach: Reach,
    /// As [`Hooking::announces_compaction`].
    pub announces_compaction: bool,
    event_name: String,
    hooking: &'static dyn Hooking,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub model: Option<String>,
    pub person: Option<String>,
}

/// The session that a client's status line is about.
pub struct StatusLine {
    pub project: Option<PathBuf>,
    pub tail: Tail,
}

impl StatusLine {
    pub fn parse(payload: &str) -> Option<Self> {
        ALL.iter().find_map(|agent| agent.hooking?.status_line(payload))
    }
}

impl Agent {
    /// Reads a hook's standard input. `None` when there is nothing to do.
    pub fn hook_call(&'static self, env: &Environment, payload: &str) -> Result<Option<HookCall>> {
        let hooking = self.hooking.ok_or_else(|| Error::new(format!("{} has no hooks", self.title)))?;
        let payload: Payload =
            serde_json::from_str(payload).or_error(|| format!("cannot read the payload of {}'s hook", self.title))?;
        let Some(event) = hooking.event(env, &payload) else {
            return Ok(None);
        };
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        if payload.session_id.is_empty() || !payload.session_id.bytes().all(plain) {
            return Err(Error::new(format!("the payload of {}'s hook has no usable session id", self.title)));
        }
        Ok(Some(HookCall {
            agent: self,
            transcript: hooking.transcript(self, env, &payload),
            in_subagent: hooking.in_subagent(&payload),
            terminal: hooking.terminal(env),
            reach: hooking.reach(&event),
            announces_compaction: hooking.announces_compaction(),
            event,
            cwd: payload.cwd.unwrap_or_else(|| env.cwd.clone()),
            session_id: payload.session_id,
            event_name: payload.hook_event_name,
            hooking,
        }))
    }
}

impl HookCall {
    /// The hook's whole stdout, which may be empty. What is out of [`Reach`] is left out: a client
    /// may answer a stray key by dropping the output, or by forcing another turn.
    pub fn render(&self, reply: &Reply) -> String {
        let mut output = Map::new();
        if let Some(text) = reply.model.as_deref().filter(|text| self.reach.model && !text.is_empty()) {
            let (key, value) =
                self.hooking.context(&self.event_name, &text[..text.floor_char_boundary(self.reach.cap)]);
            output.insert(key.into(), value);
        }
        if let Some(text) = reply.person.as_deref().filter(|text| self.reach.person && !text.is_empty()) {
            output.insert("systemMessage".into(), text.into());
        }
        if output.is_empty() { String::new() } else { Value::Object(output).to_string() }
    }
}

/// The agent and session behind an MCP call, where the call tells. This beats the server's own
/// variables, which go stale after `/clear`.
pub fn mcp_caller(env: &Environment, meta: &Map<String, Value>) -> Option<(&'static Agent, String)> {
    ALL.iter().find_map(|&agent| Some((agent, agent.hooking?.mcp_session(env, meta)?)))
}

/// A payload about no real session, with which `doctor` tries a hook.
pub fn trial_payload(event_name: &str, cwd: &Path) -> String {
    json!({ "hook_event_name": event_name, "session_id": "handoff-doctor", "cwd": cwd.to_string_lossy() }).to_string()
}

impl Payload {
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

    /// Every transcript of this session, for a client whose payload does not name the right one.
    pub(super) fn search(&self, agent: &'static Agent, env: &Environment) -> impl Iterator<Item = Located> {
        let found = agent.transcripts.find(env, Scope::Id(&self.session_id));
        found.into_iter().filter(|located| located.id == self.session_id)
    }
}

impl HookEvent {
    /// Whether a request to the model is about to follow, which added text could join.
    pub(super) fn precedes_request(&self) -> bool {
        matches!(self, Self::SessionStart(_) | Self::Prompt(_) | Self::AfterTool)
    }
}

#[cfg(test)]
mod tests;
