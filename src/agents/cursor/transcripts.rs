//! Finding Cursor's conversations, each in the store that knows most about it.

use std::collections::BTreeMap;
use std::path::Path;

use super::editor_index::Header;
use super::vault::Vault;
use super::{AGENT, cli_store, editor_store, transcript};
use crate::agents::reading::{Database, folders, lines};
use crate::agents::stepwise::{Extent, Reading, Stepwise};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::platform::System;
use crate::settings::Environment;

pub struct Reader;

type Found = BTreeMap<String, Located>;

impl Stepwise for Reader {
    /// A later store replaces an earlier one's find. One that lacks the folder counts if an earlier one has it.
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let mut found = Found::new();
        add_transcripts(env, scope, &mut found);
        let path = editor_store::path(env);
        let is_unreadable = path.is_file() && add_editors(&path, scope, &mut found).is_err();
        add_clis(env, scope, &mut found);
        let stand_in = is_unreadable.then(|| Located::unreadable(&AGENT, &path, scope)).flatten();
        found.into_values().chain(stand_in).collect()
    }

    /// The editor's database stands for the conversation in it that was written last.
    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        if let Some(vault) = Vault::recognised(path, head) {
            let conversations = editor_store::list(&vault, path, "", |_, _| true).ok()?;
            let (id, modified) = conversations.into_iter().max_by_key(|(_, updated)| *updated)?;
            return Some(Located { agent: &AGENT, id, path: path.into(), modified });
        }
        if path.ends_with(cli_store::FILE) && Database::recognised(path, head, "blobs").is_some() {
            return Located::in_file(&AGENT, folders::name(path.parent()?), path);
        }
        lines::any_record(head, transcript::is_record).then(|| Located::in_file(&AGENT, folders::stem(path), path))?
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        if let Some(stored) = in_database(located, extent) {
            return stored;
        }
        // A transcript that was named by its path may have a database too.
        if let Extent::Whole(env) = extent
            && let Some(Ok(stored)) = with_id(env, &located.id).and_then(|fullest| in_database(&fullest, extent))
        {
            return Ok(stored);
        }
        transcript::read(&located.path, located.modified, extent)
    }
}

pub fn with_id(env: &Environment, id: &str) -> Option<Located> {
    Stepwise::find(&Reader, env, Scope::Id(id)).into_iter().find(|located| located.id == id)
}

fn in_database(located: &Located, extent: Extent<'_>) -> Option<Result<Reading>> {
    match folders::name(&located.path) {
        cli_store::FILE => Some(cli_store::read(&located.path, extent)),
        name if name.contains(".vscdb") => Some(editor_store::read(&located.path, &located.id, extent)),
        _ => None,
    }
}

fn add_transcripts(env: &Environment, scope: Scope<'_>, found: &mut Found) {
    for (name, project) in folders::named_entries(&env.home.join(".cursor/projects")) {
        if let Scope::Under(folder) = scope {
            let (own, wanted) = (folders::slug(&name), folders::slug(&folder.to_string_lossy()));
            // The name cannot tell `shop/web` from `shop-web`.
            let is_below = || {
                own.starts_with(&wanted)
                    && transcript::folder_named(&name).is_some_and(|it| System::THIS.is_within(&it, folder))
            };
            if own != wanted && !is_below() {
                continue;
            }
        }
        let in_scope = transcript::list(&project).filter(|(id, _)| scope.allows_id(id));
        found.extend(in_scope.filter_map(|(id, path)| Some((id.clone(), Located::in_file(&AGENT, &id, &path)?))));
    }
}

fn add_editors(path: &Path, scope: Scope<'_>, found: &mut Found) -> Result<()> {
    let prefix = if let Scope::Id(prefix) = scope { prefix } else { "" };
    let wanted = |id: &str, header: &Header| match scope {
        Scope::Under(folder) => {
            found.contains_key(id) || header.folders(path).iter().any(|root| System::THIS.is_within(root, folder))
        }
        Scope::Id(_) => true,
    };
    for (id, modified) in editor_store::list(&Vault::open(path)?, path, prefix, wanted)? {
        found.insert(id.clone(), Located { agent: &AGENT, id, path: path.into(), modified });
    }
    Ok(())
}

fn add_clis(env: &Environment, scope: Scope<'_>, found: &mut Found) {
    let projects = folders::entries(&env.home.join(".cursor/chats"));
    for (id, folder) in
        projects.iter().flat_map(|project| folders::named_entries(project)).filter(|(id, _)| scope.allows_id(id))
    {
        let path = folder.join(cli_store::FILE);
        let meta = cli_store::Meta::beside(&path);
        if !meta.is_unlisted
            && (found.contains_key(&id) || scope.holds(&id, || meta.cwd))
            && let Some(located) = Located::in_file(&AGENT, &id, &path)
        {
            found.insert(id, Located { modified: meta.updated.unwrap_or(located.modified), ..located });
        }
    }
}
