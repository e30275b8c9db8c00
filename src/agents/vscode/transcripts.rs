//! Finding the chats of each VS Code window.

use std::path::{Path, PathBuf};

use super::{AGENT, request, state};
use crate::agents::reading::{Call, Purpose, Step, StepKind, editor, folders};
use crate::agents::stepwise::{Extent, Reading, Stepwise, if_newer};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::platform::System;
use crate::settings::Environment;

const NEWEST_VERSION: u32 = 3;
/// A request is a whole turn, so few of them tell a session's start or its end.
const FEW_REQUESTS: usize = 6;

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let mut found = Vec::new();
        for user in super::user_folders(env) {
            let mut windows = folders::entries(&user.join("workspaceStorage"));
            let mut chats = Vec::new();
            match scope {
                Scope::Under(folder) => windows.retain(|window| {
                    editor::workspace_folders(window).iter().any(|root| System::THIS.is_within(root, folder))
                }),
                Scope::Id(_) => chats.push(user.join("globalStorage/emptyWindowChatSessions")),
            }
            chats.extend(windows.iter().map(|window| window.join("chatSessions")));
            found.extend(chats.iter().flat_map(|folder| folders::entries(folder)).filter_map(|path| {
                // Moving to the log leaves the older file behind.
                let is_current = folders::name(&path).ends_with(".jsonl")
                    || folders::name(&path).ends_with(".json") && !path.with_extension("jsonl").exists();
                let id = folders::stem(&path);
                (is_current && scope.allows_id(id)).then(|| Located::in_file(&AGENT, id, &path))?
            }));
        }
        found
    }

    /// One line can be the whole session, so `head` may hold no whole record.
    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        let has_key = |key: &str| memchr::memmem::find(head, format!("\"{key}\":").as_bytes()).is_some();
        let is_ours = head.trim_ascii_start().starts_with(b"{")
            && has_key("requests")
            && ["responderUsername", "creationDate", "requestId"].into_iter().any(has_key);
        is_ours.then(|| Located::in_file(&AGENT, folders::stem(path), path))?
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let (mut session, skipped_records) = state::replay(&located.path)?;
        let requests = session.take("requests").map(state::Value::into_items).unwrap_or_default();

        let mut reading = Reading { skipped_records, ..Reading::default() };
        extent.told_by(FEW_REQUESTS, requests).into_iter().for_each(|request| request::read(request, &mut reading));
        let version = session.field(&["version"], |it| it.number::<u32>());
        Ok(Reading {
            cwd: working_folder(&located.path, &reading.steps),
            title: session.field(&["customTitle"], |it| it.string()),
            unknown_version: if_newer(version, NEWEST_VERSION),
            ..reading
        })
    }
}

/// Of a window's folders, the one with the last edit, or else the first.
fn working_folder(chat: &Path, steps: &[Step]) -> Option<PathBuf> {
    let roots = editor::workspace_folders(chat.parent()?.parent()?);
    let edited = steps.iter().rev().find_map(|step| match &step.kind {
        StepKind::Call(Call { purpose: Purpose::Edit(files), .. }) => {
            roots.iter().find(|root| files.iter().any(|(path, _)| System::THIS.is_within(Path::new(path), root)))
        }
        _ => None,
    });
    edited.or(roots.first()).cloned()
}
