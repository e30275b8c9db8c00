//! Claude Code's hooks, and how its MCP calls name their session.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach, StatusLine};
use crate::files::{self, Limit};
use crate::settings::Environment;

pub struct Hooks;

impl Hooking for Hooks {
    fn event(&self, env: &Environment, payload: &Payload) -> Option<HookEvent> {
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
    fn reach(&self, event: &HookEvent) -> Reach {
        let model = event.precedes_request();
        Reach { model, person: model || *event == HookEvent::TurnEnd, cap: 10_000 }
    }

    fn announces_compaction(&self) -> bool {
        true
    }

    fn terminal(&self, env: &Environment) -> Option<u32> {
        env.var("CLAUDE_PID")?.parse().ok()
    }

    fn status_line(&self, payload: &str) -> Option<StatusLine> {
        super::status_line::parse(payload)
    }

    /// The server outlives `/clear`; the file that describes the running client follows it.
    fn mcp_session(&self, env: &Environment, meta: &Map<String, Value>) -> Option<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Running {
            session_id: String,
        }
        meta.get("claudecode/toolUseId")?;
        let path = super::config_folder(env).join(format!("sessions/{}.json", env.parent_process?));
        let running: Running = serde_json::from_str(&files::read_text(&path, Limit::SETTINGS).ok()?).ok()?;
        Some(running.session_id)
    }
}
