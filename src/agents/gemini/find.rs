//! Gemini CLI's files: `tmp/<project>/chats/session-<time>-<first 8 of the id>.jsonl`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::AGENT;
use crate::agents::reading::{folders, lines};
use crate::agents::{Located, Scope};
use crate::files::{self, Limit};
use crate::platform::System;
use crate::settings::Environment;
use crate::text::prose;

const HEADER_BYTES: u64 = 512;

pub fn sessions(env: &Environment, scope: Scope<'_>) -> Vec<Located> {
    let mut projects = folders::entries(&super::config_folder(env).join("tmp"));
    // Where it keeps them under macOS's sandbox.
    projects.extend(folders::entries(&super::config_folder(env).with_file_name(".cache/.gemini/tmp")));
    if let Scope::Under(folder) = scope {
        projects.retain(|project| root_of(project, env).is_some_and(|root| System::THIS.is_within(&root, folder)));
    }
    let prefix = if let Scope::Id(prefix) = scope { prefix } else { "" };
    let mut by_id = BTreeMap::<String, Located>::new();
    for path in projects.iter().flat_map(|project| folders::entries(&project.join("chats"))) {
        let Some(found) = session_in(&path, prefix) else { continue };
        // Resuming writes a log beside an older document, and leaves a stub beside a log for a while.
        let rank = |path: &Path| (!is_document(path), path.metadata().map_or(0, |metadata| metadata.len()));
        if by_id.get(&found.id).is_none_or(|other| rank(&other.path) < rank(&path)) {
            by_id.insert(found.id.clone(), found);
        }
    }
    by_id.into_values().collect()
}

fn session_in(path: &Path, prefix: &str) -> Option<Located> {
    let name = folders::name(path).strip_prefix("session-")?;
    let stem = name.strip_suffix(".jsonl").or(name.strip_suffix(".json"))?;
    let short_id = stem.get(stem.len().checked_sub(8)?..)?;
    if !short_id.starts_with(prefix) && !prefix.starts_with(short_id) {
        return None;
    }
    // A file without a header is still listed, so that reading it can say what is wrong.
    let id =
        header_value(&lines::first_bytes(path, HEADER_BYTES).ok()?, "sessionId").unwrap_or_else(|| short_id.into());
    id.starts_with(prefix).then(|| Located::in_file(&AGENT, &id, path))?
}

/// Whether `path` holds the older format: one JSON document.
pub fn is_document(path: &Path) -> bool {
    let head = lines::first_bytes(path, HEADER_BYTES).unwrap_or_default();
    lines::first_record(&head, |_| Some(())).is_none() && memchr::memmem::find(&head, b"\"messages\"").is_some()
}

/// The string under `key` in a file's first bytes, which need not be a whole JSON value.
pub fn header_value(head: &[u8], key: &str) -> Option<String> {
    let head = String::from_utf8_lossy(&head[..head.len().min(HEADER_BYTES as usize)]);
    let (_, rest) = head.split_once(&format!("\"{key}\""))?;
    let (value, _) = rest.trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?.split_once('"')?;
    Some(value.to_owned())
}

/// The client's folder for the project of the session at `path`.
pub fn project_of(path: &Path) -> Option<&Path> {
    path.parent().filter(|chats| chats.ends_with("chats"))?.parent()
}

/// The launch folder that `project` stands for, where the client wrote it down.
pub fn recorded_root(project: &Path) -> Option<PathBuf> {
    Some(files::read_text(&project.join(".project_root"), Limit::NOTES).ok()?.trim().into())
}

/// Early releases named a project by the hash of its path alone, which only a guess can undo.
pub fn root_of(project: &Path, env: &Environment) -> Option<PathBuf> {
    let hash = |folder: &Path| -> String { prose::hex(&Sha256::digest(folder.as_os_str().as_encoded_bytes())) };
    recorded_root(project)
        .or_else(|| Some(env.cwd.ancestors().find(|folder| hash(folder) == folders::name(project))?.into()))
}

/// Only sessions at a terminal list their prompts in the project's `logs.json`.
pub fn is_headless(located: &Located) -> bool {
    project_of(&located.path).is_some_and(|project| {
        !files::read_text(&project.join("logs.json"), Limit::SETTINGS)
            .is_ok_and(|prompts| prompts.contains(&located.id))
    })
}

/// The file of the subagent `id`, which lies in a folder named after the main session.
pub fn subagent_file(main: &Located, id: &str) -> Option<PathBuf> {
    let is_name = |name: &str| name.chars().all(|character| character.is_alphanumeric() || "-_".contains(character));
    (is_name(&main.id) && is_name(id)).then(|| main.path.with_file_name(&main.id).join(format!("{id}.jsonl")))
}
