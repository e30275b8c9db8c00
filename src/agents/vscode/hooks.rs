//! VS Code's hooks. It also runs those of Claude Code and of Copilot CLI, with its own payloads.

use std::path::Path;

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach, Whereabouts};
use crate::settings::Environment;

/// The extension's folder in a window's storage, where the payload's transcript lies.
const EXTENSION_FOLDER: &str = "GitHub.copilot-chat";

pub static HOOKING: Hooking = Hooking {
    has_sent,
    event,
    // One process serves every chat of a window.
    terminal: |_| None,
    transcript,
    // Newer builds give a URI there, which leaves the project's newest session as the best guess.
    mcp_session: |_, meta| meta.get("vscode.conversationId")?.as_str().filter(|id| !id.contains(':')).map(Into::into),
    ..Hooking::reaching(reach)
};

fn has_sent(payload: &Payload) -> bool {
    payload.is_camel_case || window_storage(payload).is_some()
}

/// Copilot CLI loads the same folders of hooks.
fn event(env: &Environment, payload: &Payload) -> Option<HookEvent> {
    if env.var("COPILOT_CLI").is_some() && !has_sent(payload) {
        return None;
    }
    payload.common_event()
}

fn reach(event: &HookEvent) -> Reach {
    Reach { model: matches!(event, HookEvent::SessionStart(_) | HookEvent::AfterTool), person: true, cap: 10_000 }
}

/// The payload names a second log, which has no results.
fn transcript(_env: &Environment, payload: &Payload) -> Option<Whereabouts> {
    let chat = window_storage(payload).map(|window| window.join(format!("chatSessions/{}.jsonl", payload.session_id)));
    Some(chat.filter(|chat| chat.is_file()).map_or(Whereabouts::ById, Whereabouts::File))
}

fn window_storage(payload: &Payload) -> Option<&Path> {
    let mut folders = payload.transcript_path.as_deref()?.ancestors();
    let is_ours = |folder: &&Path| {
        folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(EXTENSION_FOLDER) || name == "chatSessions")
    };
    folders.find(is_ours)?.parent()
}
