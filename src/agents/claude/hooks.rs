//! Claude Code's hooks, and how its MCP calls name their session.

use serde_json::{Map, Value};

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach};
use crate::agents::reading::json;
use crate::settings::Environment;

pub static HOOKING: Hooking = Hooking {
    event,
    announces_compaction: true,
    terminal: |env| env.var("CLAUDE_PID")?.parse().ok(),
    status_line: super::status_line::parse,
    mcp_session,
    ..Hooking::reaching(reach)
};

fn event(env: &Environment, payload: &Payload) -> Option<HookEvent> {
    // Copilot CLI runs a project's Claude Code hooks too. The variable alone does not show that,
    // since a Claude Code that Copilot started inherits it; only Copilot stamps its payloads.
    // VS Code stamps them too, and names no transcript until it has one.
    if payload.timestamp.is_some() && (env.var("COPILOT_CLI").is_some() || payload.transcript_path.is_none()) {
        return None;
    }
    match payload.hook_event_name.as_str() {
        "PostToolBatch" => Some(HookEvent::AfterTool),
        _ => payload.common_event(),
    }
}

/// Text for the model at the end of a turn would force another turn.
fn reach(event: &HookEvent) -> Reach {
    let model = event.precedes_request();
    Reach { model, person: model || *event == HookEvent::TurnEnd, cap: 10_000 }
}

/// The server outlives `/clear`; the file that describes the running client follows it.
fn mcp_session(env: &Environment, meta: &Map<String, Value>) -> Option<String> {
    meta.get("claudecode/toolUseId")?;
    let path = super::config_folder(env).join(format!("sessions/{}.json", env.parent_process?));
    json::of_file(&path, |running| running.get("sessionId").string())?
}
