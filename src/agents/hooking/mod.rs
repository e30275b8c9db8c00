//! The clients' hook protocols, behind one call and one reply.
//!
//! [`Agent::hook_call`] reads a client's payload as a [`HookCall`]. Its [`Reach`] says who can be
//! told something at that moment, and [`HookCall::render`] gives the stdout that tells them. What
//! cannot be delivered now has to wait for a later call.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::agent::{Agent, Located, Scope};
pub use super::hook_protocol::*;
use crate::error::{Error, OrError, Result};
use crate::settings::Environment;

/// The file in the state folder where hooks record their faults, one a line, for `doctor`.
pub const FAULT_LOG: &str = "hook-faults.log";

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
    hooking: &'static Hooking,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub model: Option<String>,
    pub person: Option<String>,
}

impl Agent {
    /// Reads a hook's standard input. `None` when there is nothing to do.
    ///
    /// One of `all` the agents may have run this one's hook, and then the call is its own. Whichever settings led to a
    /// call, it is remembered for the same session, so nothing is said twice.
    pub fn hook_call(
        &'static self,
        env: &Environment,
        payload: &str,
        all: &[&'static Self],
    ) -> Result<Option<HookCall>> {
        let payload =
            Payload::parse(payload).or_error(|| format!("cannot read the payload of {}'s hook", self.title))?;
        let sender = all.iter().find(|agent| agent.hooking.is_some_and(|hooking| (hooking.has_sent)(&payload)));
        sender.unwrap_or(&self).own_hook_call(env, payload)
    }

    fn own_hook_call(&'static self, env: &Environment, payload: Payload) -> Result<Option<HookCall>> {
        let hooking = self.hooking.ok_or_else(|| Error::new(format!("{} has no hooks", self.title)))?;
        let Some(event) = (hooking.event)(env, &payload) else {
            return Ok(None);
        };
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        if payload.session_id.is_empty() || !payload.session_id.bytes().all(plain) {
            return Err(Error::new(format!("the payload of {}'s hook has no usable session id", self.title)));
        }
        Ok(Some(HookCall {
            agent: self,
            transcript: (hooking.transcript)(env, &payload)
                .and_then(|place| self.locate(env, &payload.session_id, place)),
            in_subagent: (hooking.in_subagent)(&payload),
            terminal: (hooking.terminal)(env),
            reach: (hooking.reach)(&event),
            announces_compaction: hooking.announces_compaction,
            event,
            cwd: (hooking.folder)(&payload).unwrap_or_else(|| env.cwd.clone()),
            session_id: payload.session_id,
            event_name: payload.hook_event_name,
            hooking,
        }))
    }

    fn locate(&'static self, env: &Environment, id: &str, whereabouts: Whereabouts) -> Option<Located> {
        match whereabouts {
            Whereabouts::File(path) => Located::in_file(self, id, &path),
            Whereabouts::ById => {
                let found = self.transcripts.find(env, Scope::Id(id)).into_iter().filter(|located| located.id == id);
                found.max_by_key(|located| located.path.metadata().map_or(0, |file| file.len()))
            }
        }
    }
}

impl HookCall {
    /// The hook's whole stdout, which may be empty. What is out of [`Reach`] is left out: a client
    /// may answer a stray key by dropping the output, or by forcing another turn.
    pub fn render(&self, reply: &Reply) -> String {
        let mut output = Map::new();
        if let Some(text) = reply.model.as_deref().filter(|text| self.reach.model && !text.is_empty()) {
            let text = &text[..text.floor_char_boundary(self.reach.cap)];
            let (key, value) = match self.hooking.context_key {
                Some(key) => (key, text.into()),
                None => ("hookSpecificOutput", json!({ "hookEventName": self.event_name, "additionalContext": text })),
            };
            output.insert(key.into(), value);
        }
        if let Some(text) = reply.person.as_deref().filter(|text| self.reach.person && !text.is_empty()) {
            output.insert("systemMessage".into(), text.into());
        }
        if output.is_empty() { String::new() } else { Value::Object(output).to_string() }
    }
}

/// A payload about no real session, with which `doctor` tries a hook.
pub fn trial_payload(event_name: &str, cwd: &Path) -> String {
    json!({ "hook_event_name": event_name, "session_id": "handoff-doctor", "cwd": cwd.to_string_lossy() }).to_string()
}

#[cfg(test)]
mod tests;
