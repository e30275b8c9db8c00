//! Copilot CLI's hooks. Registered under capitalised names, their payloads name the event.

use std::path::Path;

use serde_json::Value;

use crate::agents::Located;
use crate::agents::hooking::{HookEvent, Hooking, Payload, Reach, StatusLine, Whereabouts};
use crate::settings::Environment;

pub static HOOKING: Hooking = Hooking {
    transcript,
    status_line,
    // The nested form that other clients want is ignored.
    context_key: Some("additionalContext"),
    ..Hooking::reaching(reach)
};

/// Nothing that a hook prints is shown to the person.
fn reach(event: &HookEvent) -> Reach {
    Reach { model: event.precedes_request(), person: false, cap: 10_000 }
}

/// Most payloads name no transcript.
fn transcript(env: &Environment, payload: &Payload) -> Option<Whereabouts> {
    let session = super::config_folder(env).join("session-state").join(&payload.session_id);
    Some(Whereabouts::File(session.join("events.jsonl")))
}

/// Its `transcript_path` is the session's folder. Its own token counts are totals or estimates.
fn status_line(payload: &str) -> Option<StatusLine> {
    let payload: Value = serde_json::from_str(payload).ok()?;
    let events = Path::new(payload["transcript_path"].as_str()?).join("events.jsonl");
    let located = Located::in_file(&super::AGENT, payload["session_id"].as_str()?, &events);
    let tail = located.and_then(|located| located.tail().ok()).unwrap_or_default();
    Some(StatusLine { project: payload["cwd"].as_str().map(Into::into), tail })
}
