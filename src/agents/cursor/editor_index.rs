//! Which conversations the editor has, and in which folders. Its list has moved twice.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::vault::{Key, Vault};
use crate::agents::reading::{Json, Record, Tape, editor, folders};
use crate::error::Result;

/// What a list says of a conversation. The conversation's own record has the same fields.
#[derive(Default)]
pub struct Header {
    folder: Option<PathBuf>,
    window: Option<String>,
    pub updated: Option<Timestamp>,
    pub is_subagent: bool,
}

impl Header {
    pub fn of(json: Json<'_>) -> Self {
        let workspace = json.get("workspaceIdentifier");
        let times = ["createdAt", "lastUpdatedAt", "conversationCheckpointLastUpdatedAt"];
        Self {
            folder: editor::path_of_resource(workspace.get("uri")).map(Into::into),
            window: workspace.get("id").string(),
            updated: times.into_iter().filter_map(|name| json.get(name).unix_millis()).max(),
            is_subagent: json.get("subagentInfo").is_object() || json.get("isSubagent").is_true(),
        }
    }

    /// The folders that were open for it. `database` is the path of the global one.
    pub fn folders(&self, database: &Path) -> Vec<PathBuf> {
        match (&self.folder, &self.window) {
            (Some(folder), _) => vec![folder.clone()],
            (_, Some(window)) => editor::workspace_folders(&windows(database).join(window)),
            _ => Vec::new(),
        }
    }
}

/// The headers of the conversations whose ids start with `prefix`.
pub fn headers(vault: &Vault, database: &Path, prefix: &str) -> Result<BTreeMap<String, Header>> {
    let mut listed = BTreeMap::new();
    let mut tape = Tape::default();
    for row in vault.header_rows(prefix)? {
        let header = Header::of(tape.parse(row.json.as_bytes()).unwrap_or_default());
        let updated = row.updated_millis.and_then(|time| Timestamp::from_millisecond(time).ok()).max(header.updated);
        let is_subagent = row.is_subagent || header.is_subagent;
        listed.insert(row.id, Header { window: row.window.or(header.window), updated, is_subagent, ..header });
    }
    let mut unlisted = vault.conversation_ids(prefix)?;
    unlisted.retain(|id| !listed.contains_key(id));
    if unlisted.is_empty() {
        return Ok(listed);
    }
    let mut older = vault.read(Key::GlobalIndex, all_composers)?.unwrap_or_default();
    let has_global_list = !listed.is_empty() || !older.is_empty() || !vault.header_rows("")?.is_empty();
    if !has_global_list {
        older = of_windows(database);
    }
    // Loading every conversation that no list has would scan much of the database.
    let may_load = !prefix.is_empty() || !has_global_list && older.is_empty();
    for id in unlisted {
        let header = match older.remove(&id) {
            None if may_load => vault.read(Key::Conversation(&id), |record| Header::of(record.json))?,
            header => header,
        };
        listed.extend(header.map(|header| (id, header)));
    }
    Ok(listed)
}

fn windows(database: &Path) -> PathBuf {
    database.ancestors().nth(2).unwrap_or(database).join("workspaceStorage")
}

fn all_composers(record: Record<'_>) -> BTreeMap<String, Header> {
    record
        .json
        .get("allComposers")
        .items()
        .filter_map(|it| Some((it.get("composerId").string()?, Header::of(it))))
        .collect()
}

/// Before there was one list, each window had its own.
fn of_windows(database: &Path) -> BTreeMap<String, Header> {
    let of_window = |(name, folder): (String, PathBuf)| {
        let listed = Vault::open(&folder.join("state.vscdb")).ok()?.read(Key::WindowIndex, all_composers).ok()??;
        Some(listed.into_iter().map(move |(id, header)| (id, Header { window: Some(name.clone()), ..header })))
    };
    folders::named_entries(&windows(database)).filter_map(of_window).flatten().collect()
}
