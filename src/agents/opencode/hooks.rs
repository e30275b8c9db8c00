//! OpenCode has plugins in place of hooks. Ours, `plugin.ts`, turns its calls into hook payloads.

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach, Whereabouts};
use crate::settings::Environment;

pub struct Hooks;

impl Hooking for Hooks {
    fn event(&self, _env: &Environment, payload: &Payload) -> Option<HookEvent> {
        payload.common_event()
    }

    /// The client sets no cap of its own on a plugin's text.
    fn reach(&self, event: &HookEvent) -> Reach {
        Reach { model: event.precedes_request(), person: !matches!(event, HookEvent::SessionEnd(_)), cap: 60_000 }
    }

    fn announces_compaction(&self) -> bool {
        true
    }

    fn transcript(&self, _env: &Environment, _payload: &Payload) -> Option<Whereabouts> {
        Some(Whereabouts::ById)
    }
}
