//! What `opencode export` prints: one document, `{info, messages}`, in the shapes of either version.

use std::path::Path;

use super::source::{Opened, Source};
use crate::agents::opencode::message::{Message, SessionInfo};
use crate::agents::opencode::{version_one, version_two};
use crate::agents::reading::{Json, Members, Record, Span};
use crate::error::{Error, Result};

struct Export {
    session: String,
    messages: Vec<Span>,
}

/// Whether `head`, the first bytes of a file, open an export.
pub fn opens(head: &[u8]) -> bool {
    let opening = br#"{"info":{"#;
    head.iter().filter(|byte| !byte.is_ascii_whitespace()).take(opening.len()).eq(opening)
}

pub fn open(path: &Path) -> Result<Opened> {
    let fault = |what: &str| Error::new(format!("the export in {} {what}", path.display())).hint("export it again");
    let Some(Members::Object(members)) = Span::of_file(path)?.members() else { return Err(fault("is cut short")) };
    let member = |name: &str| members.iter().find(|(key, _)| key == name).map(|(_, span)| span);
    let info = member("info").and_then(|span| span.read(|record| SessionInfo::parse(record.json))?);
    let (Some(info), Some(messages)) = (info, member("messages").and_then(Span::items)) else {
        return Err(fault("lacks a session's `info` or `messages`"));
    };
    let session = info.id.clone();
    Ok((info, Box::new(Export { session, messages })))
}

impl Source for Export {
    /// Their places, since redacting an export can make its ids collide. It holds no subagent's messages.
    fn message_keys(&self, session: &str) -> Result<Vec<String>> {
        Ok((0..self.messages.len()).filter(|_| session == self.session).map(|place| place.to_string()).collect())
    }

    fn message(&self, _session: &str, key: &str) -> Result<Option<Message>> {
        Ok(key.parse().ok().and_then(|place: usize| self.messages.get(place)?.read(message)))
    }
}

fn message(record: Record<'_>) -> Message {
    let (json, info) = (record.json, record.json.get("info"));
    if !info.exists() {
        return version_two::message(json.get("id").tag(), json.get("type").tag(), record);
    }
    let part = |part: Json<'_>| (part.get("id").text(), version_one::part(record, part));
    Message { parts: json.get("parts").items().map(part).collect(), ..version_one::message(info.get("id").tag(), info) }
}
