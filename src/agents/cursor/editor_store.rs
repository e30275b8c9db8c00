//! A conversation in the editor's database: one record, which lists its messages.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::editor_index::{self, Header};
use super::message::{self, Message};
use super::vault::{Key, Vault};
use super::{bubble, tools};
use crate::agents::reading::{Json, Record, Step, StepKind, editor};
use crate::agents::stepwise::{Extent, Reading, if_newer};
use crate::error::{Error, Result};
use crate::session::Todo;
use crate::settings::Environment;

const NEWEST_VERSION: u32 = 18;

pub fn path(env: &Environment) -> PathBuf {
    editor::user_folder(env, "Cursor").join("globalStorage/state.vscdb")
}

/// The main conversations whose ids start with `prefix` and that are `wanted`, without the many that are empty.
pub fn list(
    vault: &Vault,
    path: &Path,
    prefix: &str,
    wanted: impl Fn(&str, &Header) -> bool,
) -> Result<Vec<(String, Timestamp)>> {
    let mut found = Vec::new();
    for (id, header) in editor_index::headers(vault, path, prefix)? {
        let has_inline_messages = |record: Record<'_>| record.json.get("conversation").items().next().is_some();
        if !header.is_subagent
            && wanted(&id, &header)
            && (vault.has_messages(&id)? || vault.read(Key::Conversation(&id), has_inline_messages)? == Some(true))
        {
            found.push((id, header.updated.unwrap_or_default()));
        }
    }
    Ok(found)
}

pub fn read(path: &Path, id: &str, extent: Extent<'_>) -> Result<Reading> {
    let vault = Vault::open(path)?;
    let mut conversation = Conversation::read(&vault, id)?.ok_or_else(|| {
        // A stand-in for a database that could not be listed gets the reason why.
        let listing = editor_index::headers(&vault, path, "").err();
        listing.unwrap_or_else(|| Error::new(format!("cannot find Cursor's conversation {id} in {}", path.display())))
    })?;
    let mut reading = conversation.messages(&vault, id, extent)?;
    for child in conversation.subagents.iter().filter(|_| extent.is_whole()) {
        if let Some(mut subagent) = Conversation::read(&vault, child)? {
            reading.interleave(subagent.messages(&vault, child, extent)?.steps);
        }
    }
    if !conversation.todos.is_empty() {
        let last_change = reading.steps.iter().rposition(|step| matches!(step.kind, StepKind::Todos(_)));
        let place = last_change.map_or(reading.steps.len(), |place| place + 1);
        reading.steps.insert(place, Step::new("", None, StepKind::Todos(conversation.todos)));
    }
    reading.end_with_size(conversation.context_tokens);
    reading.end_at(conversation.header.updated);
    let mut folders = conversation.header.folders(path);
    if folders.is_empty() && !matches!(extent, Extent::End) {
        folders =
            editor_index::headers(&vault, path, id)?.get(id).map(|header| header.folders(path)).unwrap_or_default();
    }
    Ok(Reading {
        cwd: folders.into_iter().next(),
        title: conversation.title,
        context_window: conversation.context_window,
        in_flight: conversation.in_flight,
        unknown_version: if_newer(conversation.version, NEWEST_VERSION),
        ..reading
    })
}

struct Conversation {
    header: Header,
    title: Option<String>,
    version: Option<u32>,
    /// The oldest form holds its messages, a later one lists them, and the newest has pages of that list.
    inline: Vec<Message>,
    listed: Vec<String>,
    pages: usize,
    count: usize,
    subagents: Vec<String>,
    todos: Vec<Todo>,
    context_tokens: Option<u64>,
    context_window: Option<u64>,
    in_flight: bool,
}

impl Conversation {
    fn read(vault: &Vault, id: &str) -> Result<Option<Self>> {
        vault.read(Key::Conversation(id), |record| {
            let json = record.json;
            Self {
                header: Header::of(json),
                title: json.get("name").string(),
                version: json.get("_v").number(),
                inline: json.get("conversation").items().map(|it| bubble::parse(record, it)).collect(),
                listed: message_ids(json.get("fullConversationHeadersOnly")),
                pages: json.get("headerLog").get("chunkCount").number().unwrap_or(0),
                count: json.get("headerLog").get("count").number().unwrap_or(usize::MAX),
                subagents: json.get("subagentComposerIds").items().filter_map(Json::string).collect(),
                todos: tools::todos(json.get("todos")),
                context_tokens: json.get("contextTokensUsed").number(),
                context_window: json.get("contextTokenLimit").number(),
                in_flight: json.get("status").tag() == "generating",
            }
        })
    }

    /// A message that is not listed was rewound, and one that is listed may never have been stored.
    fn messages(&mut self, vault: &Vault, id: &str, extent: Extent<'_>) -> Result<Reading> {
        let mut listed = std::mem::take(&mut self.listed);
        let mut skipped_records = 0;
        if listed.is_empty() {
            for page in 0..self.pages {
                let Some(ids) = vault.read(Key::Page(id, page), |record| message_ids(record.json))? else {
                    skipped_records += 1;
                    break;
                };
                listed.extend(ids);
            }
            listed.truncate(self.count);
        }
        let mut messages = if listed.is_empty() { std::mem::take(&mut self.inline) } else { Vec::new() };
        for name in extent.of(listed) {
            messages.extend(vault.read(Key::Message(id, &name), |record| bubble::parse(record, record.json))?);
        }
        Ok(Reading { steps: message::steps_of(messages), skipped_records, ..Reading::default() })
    }
}

fn message_ids(list: Json<'_>) -> Vec<String> {
    list.items().filter_map(|header| header.get("bubbleId").string()).collect()
}
