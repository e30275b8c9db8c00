//! Cursor's hooks. It also runs those of Claude Code, with its own payloads.

use std::path::PathBuf;

use serde_json::Value;

use crate::agents::hooking::{End, HookEvent, Hooking, Payload, Reach, Start, Whereabouts};
use crate::agents::reading::editor;
use crate::settings::Environment;

pub struct Hooks;

impl Hooking for Hooks {
    fn has_sent(&self, payload: &Payload) -> bool {
        payload.cursor_version.is_some() || payload.conversation_id.is_some() && payload.workspace_roots.is_some()
    }

    fn event(&self, _env: &Environment, payload: &Payload) -> Option<HookEvent> {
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
    fn reach(&self, event: &HookEvent) -> Reach {
        Reach { model: matches!(event, HookEvent::SessionStart(_) | HookEvent::AfterTool), person: false, cap: 10_000 }
    }

    /// One process serves every chat of a window.
    fn terminal(&self, _env: &Environment) -> Option<u32> {
        None
    }

    /// The payload names the transcript at most, and a database knows more.
    fn transcript(&self, env: &Environment, payload: &Payload) -> Option<Whereabouts> {
        let found = super::transcripts::with_id(env, &payload.session_id).map(|located| located.path);
        found.or_else(|| payload.transcript_path.clone()).map(Whereabouts::File)
    }

    /// The person's own hooks run in `~/.cursor`.
    fn folder(&self, payload: &Payload) -> Option<PathBuf> {
        let root = payload.workspace_roots.iter().flatten().next();
        root.map(|root| editor::without_slash_before_drive(root).into()).or_else(|| payload.cwd.clone())
    }

    fn context(&self, _event_name: &str, text: &str) -> (&'static str, Value) {
        ("additional_context", text.into())
    }

    /// The person's own servers start in the home folder.
    fn mcp_folder(&self, env: &Environment) -> Option<PathBuf> {
        env.var("WORKSPACE_FOLDER_PATHS")?.split(',').next().map(Into::into)
    }
}
