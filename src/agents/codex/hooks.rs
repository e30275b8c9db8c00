//! Codex's hooks, and how its MCP calls name their session.
//!
//! `SessionStart` comes with the first prompt, not at launch or `/clear`. `SessionEnd` has three
//! seconds at most, and never comes on `/clear`. Nothing comes on a usage limit.

use serde_json::{Map, Value};

use crate::agents::hooking::{HookEvent, Hooking, Reach};
use crate::settings::Environment;

pub static HOOKING: Hooking = Hooking {
    announces_compaction: true,
    // One background process serves every terminal, with the variables of the first.
    terminal: |_| None,
    mcp_session,
    ..Hooking::reaching(reach)
};

fn reach(event: &HookEvent) -> Reach {
    let model = event.precedes_request();
    Reach { model, person: model || *event == HookEvent::TurnEnd, cap: 9_900 }
}

/// `sessionId` is the main thread's, also when a subagent calls.
fn mcp_session(_env: &Environment, meta: &Map<String, Value>) -> Option<String> {
    let thread = meta.get("threadId")?;
    meta.get("sessionId").unwrap_or(thread).as_str().map(str::to_owned)
}
