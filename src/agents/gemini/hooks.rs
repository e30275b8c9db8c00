//! Gemini CLI's hooks.

use std::fs;
use std::path::Path;

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach, Whereabouts};
use crate::settings::Environment;

pub static HOOKING: Hooking = Hooking { event, in_subagent, transcript, ..Hooking::reaching(reach) };

fn event(_env: &Environment, payload: &Payload) -> Option<HookEvent> {
    match payload.hook_event_name.as_str() {
        "BeforeAgent" => Some(payload.prompt_event()),
        "AfterTool" => Some(HookEvent::AfterTool),
        "AfterAgent" => Some(HookEvent::TurnEnd),
        // With the trigger `auto` it comes before every request, whether or not anything is compressed.
        "PreCompress" => (payload.trigger.as_deref() == Some("manual")).then_some(HookEvent::BeforeCompaction),
        _ => payload.common_event(),
    }
}

/// Text from `SessionStart` is put before a headless prompt, and resuming then drops both.
fn reach(event: &HookEvent) -> Reach {
    Reach {
        model: matches!(event, HookEvent::Prompt(_) | HookEvent::AfterTool),
        person: event.precedes_request() || *event == HookEvent::TurnEnd,
        cap: 60_000,
    }
}

/// A subagent's payloads look like its parent's. But the parent's transcript rests while a
/// subagent works, so one of theirs, in a folder beside it, is then the newer.
fn in_subagent(payload: &Payload) -> bool {
    let Some(transcript) = payload.transcript_path.as_deref().filter(|_| payload.hook_event_name == "AfterTool") else {
        return false;
    };
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let subagents = fs::read_dir(transcript.with_file_name(&payload.session_id)).into_iter().flatten().flatten();
    subagents.filter_map(|file| modified(&file.path())).max() > modified(transcript)
}

/// On resuming, the payload names a new stub that is later deleted.
fn transcript(_env: &Environment, payload: &Payload) -> Option<Whereabouts> {
    match payload.source.as_deref() {
        Some("resume") => Some(Whereabouts::ById),
        _ => payload.transcript_path.clone().map(Whereabouts::File),
    }
}
