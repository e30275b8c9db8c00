//! Cline's hooks are programs in a folder. Ours, `hook.mjs`, turns their input into hook payloads.

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach, Start, Whereabouts};
use crate::settings::Environment;

pub const EVENTS: [&str; 4] = ["TaskStart", "PostToolUse", "PreCompact", "TaskError"];

pub static HOOKING: Hooking = Hooking {
    event,
    // Our parent is the script.
    terminal: |_| None,
    transcript: |env, payload| Some(Whereabouts::File(super::transcripts::messages_file(env, &payload.session_id))),
    context_key: Some("contextModification"),
    ..Hooking::reaching(reach)
};

fn event(env: &Environment, payload: &Payload) -> Option<HookEvent> {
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
fn reach(event: &HookEvent) -> Reach {
    Reach { model: *event == HookEvent::AfterTool, person: false, cap: 50_000 }
}
