//! What the client passes to a status line command.

use std::path::PathBuf;

use super::{ends, record};
use crate::agents::reading::{LookBack, Tape};
use crate::agents::{Ending, StatusLine, UsageWindow};

/// The client's own figures in `payload`, completed from the transcript that it names.
pub fn parse(payload: &str) -> Option<StatusLine> {
    let mut tape = Tape::default();
    let json = tape.parse(payload.as_bytes()).filter(|json| json.is_object())?;
    // Copilot CLI sends a likeness of this payload, whose `current_usage` is a running total.
    if json.get("ai_used").is_object() {
        return None;
    }
    // No transcript exists before the first prompt, and later it can be a reply behind.
    let transcript = json.get("transcript_path").string().map(PathBuf::from);
    let mut tail = transcript.and_then(|path| ends::tail(&path, LookBack::default()).ok()).unwrap_or_default();
    let (window, limits) = (json.get("context_window"), json.get("rate_limits"));
    let just_compacted = tail.ending == Ending::Compacted;
    tail.context_tokens =
        record::context_size(window.get("current_usage")).filter(|_| !just_compacted).or(tail.context_tokens);
    tail.context_window = window.get("context_window_size").number();
    let windows =
        limits.fields().map(|(_, limit)| (limit.get("used_percentage").number(), limit.get("resets_at").number()));
    tail.usage = UsageWindow::fullest(windows);
    let project = json.get("workspace").get("project_dir").or(json.get("cwd")).string();
    Some(StatusLine { project: project.map(PathBuf::from), tail })
}
