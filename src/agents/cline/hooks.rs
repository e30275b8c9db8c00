//! Cline's hooks are programs in a folder. Ours, `hook.mjs`, turns their input into hook payloads.

use serde_json::Value;

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach, Start, Whereabouts};
use crate::settings::Environment;

pub const EVENTS: [&str; 4] = ["TaskStart", "PostToolUse", "PreCompact", "TaskError"];

pub struct Hooks;

impl Hooking for Hooks {
    fn event(&self, env: &Environment, payload: &Payload) -> Option<HookEvent> {
        match payload.hook_event_name.as_str() {
            "TaskStart" if super::transcripts::has_reply(env, &payload.session_id) => {
                Some(HookEvent::Prompt(String::new()))
            }
            "TaskStart" => Some(HookEvent::SessionStart(Start::New)),
            "TaskError" => Some(HookEvent::TurnFailed),
            _ => payload.common_event(),
        }
    }

    /// It drops what any other hook prints.
    fn reach(&self, event: &HookEvent) -> Reach {
        Reach { model: *event == HookEvent::AfterTool, person: false, cap: 50_000 }
    }

    /// Our parent is the script.
    fn terminal(&self, _env: &Environment) -> Option<u32> {
        None
    }

    fn transcript(&self, env: &Environment, payload: &Payload) -> Option<Whereabouts> {
        Some(Whereabouts::File(super::transcripts::messages_file(env, &payload.session_id)))
    }

    fn context(&self, _event_name: &str, text: &str) -> (&'static str, Value) {
        ("contextModification", text.into())
    }
}
