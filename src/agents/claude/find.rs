//! Where transcripts lie: `projects/<encoded folder>/<session id>.jsonl`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::AGENT;
use crate::agents::reading::folders::named_entries;
use crate::agents::reading::{JsonLines, lines};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::platform::System;

/// A longer encoded name is cut here and ends in a hash.
pub const MAX_NAME: usize = 200;

pub fn sessions(projects: &Path, scope: Scope<'_>) -> Vec<Located> {
    // Clients differ in whether they compose a name's accents first.
    let roots = match scope {
        Scope::Under(root) => [encode(root), encode(&composed(root))],
        Scope::Id(_) => Default::default(),
    };
    let is_root = |name: &str| roots.iter().any(|root| System::THIS.is_same_name(root, name));
    let opens = |name: &str, root: &str| name.get(..root.len()).is_some_and(|start| start.eq_ignore_ascii_case(root));
    let may_hold_some = |name: &str| roots.iter().any(|root| opens(name, root)) || is_chosen_name(name);
    let mut found = Vec::new();
    for (folder_name, folder) in named_entries(projects).filter(|(name, _)| may_hold_some(name)) {
        for (name, path) in named_entries(&folder) {
            let Some(id) = name.strip_suffix(".jsonl").filter(|id| !id.starts_with("agent-")) else { continue };
            let wanted = match scope {
                Scope::Id(prefix) => id.starts_with(prefix),
                // The encoding loses too much to trust, unless the transcript was moved here from elsewhere.
                Scope::Under(under) => match starting_folder(&path) {
                    Ok(Some(cwd)) => {
                        System::THIS.is_within(&cwd, under) || (is_root(&folder_name) && !is_root(&encode(&cwd)))
                    }
                    Ok(None) if super::kinds::are_all_known(&path) => false,
                    // Listed, so that the person learns why it cannot be read.
                    Ok(None) | Err(_) => is_root(&folder_name),
                },
            };
            found.extend(wanted.then(|| Located::in_file(&AGENT, id, &path)).flatten());
        }
    }
    found
}

/// `path` with each accent joined to its letter (NFC), as the client spells it.
pub fn composed(path: &Path) -> PathBuf {
    path.to_string_lossy().nfc().collect::<String>().into()
}

/// Whether `name` stands for no path, as one from `CLAUDE_CODE_PROJECT_DIR_NAME` does not.
fn is_chosen_name(name: &str) -> bool {
    !name.starts_with('-') && name.get(1..3) != Some("--")
}

/// The start of the name under which the client files the sessions begun in `folder`.
pub fn encode(folder: &Path) -> String {
    let kept = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    folder.to_string_lossy().encode_utf16().take(MAX_NAME).map(kept).collect()
}

/// Where the conversation began; `None` for a file that holds only bookkeeping or a warm-up.
fn starting_folder(path: &Path) -> Result<Option<PathBuf>> {
    let mut folder = None;
    let lines = JsonLines::open(path)?;
    let read = lines.read_start(|record| {
        let json = record.json;
        if matches!(json.get("type").tag(), "user" | "assistant") && !json.get("isSidechain").is_true() {
            folder = Some(json.get("cwd").string().unwrap_or_default().into());
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    read.map(|_| folder)
}

pub fn recognise(path: &Path, head: &[u8]) -> Option<Located> {
    let mut recorded_id = None;
    let ours = lines::any_record(head, |json| {
        recorded_id = json.get("sessionId").string();
        match json.get("type").tag() {
            // Qwen Code's records have the same keys, and these besides.
            _ if json.get("message").get("parts").exists() || json.get("systemPayload").exists() => false,
            "user" | "assistant" => {
                json.get("message").is_object() && (recorded_id.is_some() || !json.get("parentUuid").raw().is_empty())
            }
            "attachment" | "system" | "progress" => recorded_id.is_some() && json.get("uuid").exists(),
            "queue-operation" => recorded_id.is_some(),
            _ => false,
        }
    });
    // A resumed session can open with records that carry its predecessor's id, so a proper name wins.
    let stem = path.file_stem()?.to_string_lossy();
    let is_uuid = stem.len() == 36 && stem.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let id = recorded_id.filter(|_| !is_uuid && !stem.starts_with("agent-"));
    Located::in_file(&AGENT, id.as_deref().unwrap_or(&stem), path).filter(|_| ours)
}
