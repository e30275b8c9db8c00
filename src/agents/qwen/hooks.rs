//! Qwen Code's hooks, which have Claude Code's names and shapes.

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach};
use crate::settings::Environment;

pub struct Hooks;

impl Hooking for Hooks {
    /// It calls the prompt's hook before every request to the model, and after a tool with an empty prompt.
    fn event(&self, _env: &Environment, payload: &Payload) -> Option<HookEvent> {
        payload.common_event().map(|event| match event {
            HookEvent::Prompt(text) if text.trim().is_empty() => HookEvent::AfterTool,
            event => event,
        })
    }

    fn reach(&self, event: &HookEvent) -> Reach {
        Reach { model: event.precedes_request(), person: *event == HookEvent::TurnEnd, cap: 10_000 }
    }

    fn announces_compaction(&self) -> bool {
        true
    }
}
