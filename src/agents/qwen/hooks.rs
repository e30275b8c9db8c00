//! Qwen Code's hooks, which have Claude Code's names and shapes.

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach};
use crate::settings::Environment;

pub static HOOKING: Hooking = Hooking { event, announces_compaction: true, ..Hooking::reaching(reach) };

/// It calls the prompt's hook before every request to the model, and after a tool with an empty prompt.
fn event(_env: &Environment, payload: &Payload) -> Option<HookEvent> {
    payload.common_event().map(|event| match event {
        HookEvent::Prompt(text) if text.trim().is_empty() => HookEvent::AfterTool,
        event => event,
    })
}

fn reach(event: &HookEvent) -> Reach {
    Reach { model: event.precedes_request(), person: *event == HookEvent::TurnEnd, cap: 10_000 }
}
