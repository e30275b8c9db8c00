//! Cursor's hooks. It also runs those of Claude Code, with its own payloads.

use std::path::PathBuf;

use crate::agents::hooking::{End, HookEvent, Hooking, Payload, Reach, Start, Whereabouts};
use crate::agents::reading::editor;
use crate::settings::Environment;

pub static HOOKING: Hooking = Hooking {
    has_sent,
    event,
    // One process serves every chat of a window.
    terminal: |_| None,
    transcript,
    folder,
    context_key: Some("additional_context"),
    // The person's own servers start in the home folder.
    mcp_folder: |env| env.var("WORKSPACE_FOLDER_PATHS")?.split(',').next().map(Into::into),
    ..Hooking::reaching(reach)
};

fn has_sent(payload: &Payload) -> bool {
    payload.cursor_version.is_some() || payload.conversation_id.is_some() && payload.workspace_roots.is_some()
}

fn event(_env: &Environment, payload: &Payload) -> Option<HookEvent> {
    Some(match payload.hook_event_name.as_str() {
        "sessionStart" => HookEvent::SessionStart(Start::New),
        "beforeSubmitPrompt" => payload.prompt_event(),
        "postToolUse" => HookEvent::AfterTool,
        "preCompact" => HookEvent::BeforeCompaction,
        "stop" => HookEvent::TurnEnd,
        "sessionEnd" => HookEvent::SessionEnd(End::Other),
        _ => return payload.common_event(),
    })
}

/// A prompt's hook can only block it, and text at the end of a turn would force another.
fn reach(event: &HookEvent) -> Reach {
    Reach { model: matches!(event, HookEvent::SessionStart(_) | HookEvent::AfterTool), person: false, cap: 10_000 }
}

/// The payload names the transcript at most, and a database knows more.
fn transcript(env: &Environment, payload: &Payload) -> Option<Whereabouts> {
    let found = super::transcripts::with_id(env, &payload.session_id).map(|located| located.path);
    found.or_else(|| payload.transcript_path.clone()).map(Whereabouts::File)
}

/// The person's own hooks run in `~/.cursor`.
fn folder(payload: &Payload) -> Option<PathBuf> {
    let root = payload.workspace_roots.iter().flatten().next();
    root.map(|root| editor::without_slash_before_drive(root).into()).or_else(|| payload.cwd.clone())
}
