//! The messages of OpenCode 1, whose parts are records of their own.

use super::message::{Message, Part, Role};
use super::tools;
use crate::agents::reading::{Json, Record};
use crate::session::{EventKind, Relay};

/// A message without its parts.
pub fn message(id: &str, json: Json<'_>) -> Message {
    let role = match json.get("role").tag() {
        "user" => Role::Person,
        _ if json.get("summary").is_true() => Role::Summary,
        _ => Role::Model,
    };
    Message { stop: tools::stop(json.get("error")), ..Message::new(id, role, json) }
}

pub fn part(record: Record<'_>, part: Json<'_>) -> Part {
    let added = part.get("synthetic").is_true() || part.get("ignored").is_true();
    match part.get("type").tag() {
        "text" if part.get("text").text().trim().is_empty() => Part::Ignored,
        "text" if !added => Part::Text(record.text(part.get("text"))),
        "text" if part.get("text").tag() == "The following tool was executed by the user" => Part::ShellByPerson,
        "tool" => tools::call(record, part),
        // A slash command that runs as a subagent.
        "subtask" => {
            Part::Event(EventKind::Relayed { text: part.get("prompt").text().into(), origin: Relay::Template })
        }
        "text" | "reasoning" | "step-start" | "step-finish" | "patch" | "snapshot" | "file" | "agent" | "retry"
        | "compaction" => Part::Ignored,
        other => Part::Unknown(other.into()),
    }
}
