//! OpenCode has plugins in place of hooks. Ours, `plugin.ts`, turns its calls into hook payloads.

use serde_json::{Map, Value};

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach, Whereabouts};
use crate::settings::Environment;

pub struct Hooks;

impl Hooking for Hooks {
    fn reach(&self, event: &HookEvent) -> Reach {
        Reach::of_plugin(event)
    }

    fn announces_compaction(&self) -> bool {
        true
    }

    /// Only version 2 tells.
    fn mcp_session(&self, _env: &Environment, meta: &Map<String, Value>) -> Option<String> {
        Some(meta.get("ai.opencode/sessionID")?.as_str()?.into())
    }

    fn transcript(&self, _env: &Environment, _payload: &Payload) -> Option<Whereabouts> {
        Some(Whereabouts::ById)
    }
}
