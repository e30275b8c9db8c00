//! Finding Vibe's sessions.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{AGENT, messages, store};
use crate::agents::reading::{folders, json, lines};
use crate::agents::setup::Syntax;
use crate::agents::stepwise::{Extent, Reading, Stepwise};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::files::{self, Limit};
use crate::settings::Environment;

/// The file that stands for a session of the newer kind.
const POINTER: &str = "CURRENT";

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let root = sessions_folder(env);
        let newer = folders::named_entries(&root.join("unified")).filter(|(id, _)| scope.allows_id(id));
        let newer = newer.map(|(_, folder)| folder.join(POINTER));
        let older = folders::entries(&root).into_iter().map(|folder| folder.join("messages.jsonl"));
        let in_scope = |path: PathBuf| {
            let meta = Meta::beside(&path)?;
            scope.holds(&meta.id, || meta.cwd.clone()).then(|| located(&meta.id, &path))?
        };
        newer.chain(older).filter_map(in_scope).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        let is_ours = lines::any_record(head, |json| {
            json.get("store_format").tag().starts_with("mistral.vibe.")
                || json.get("role").exists() && json.get("injected").exists()
        });
        is_ours.then(|| located(&Meta::beside(path).map_or(folders::stem(path).into(), |meta| meta.id), path))?
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let meta = Meta::beside(&located.path).unwrap_or_default();
        let mut reading = match located.path.parent().filter(|_| located.path.ends_with(POINTER)) {
            Some(folder) => store::read(folder, extent)?,
            None => Reading::of_lines(&located.path, extent, messages::steps)?,
        };
        reading.end_with_size(meta.context_tokens);
        reading.end_at(meta.ended);
        Ok(Reading { cwd: meta.cwd, title: meta.title, branch: meta.branch, ..reading })
    }
}

fn sessions_folder(env: &Environment) -> PathBuf {
    let home = env.path("VIBE_HOME").unwrap_or_else(|| env.home.join(".vibe"));
    let chosen = || {
        let settings = Syntax::Toml.parse(&files::read_text(&home.join("config.toml"), Limit::SETTINGS).ok()?).ok()?;
        let folder = settings["session_logging"]["save_dir"].as_str().filter(|folder| !folder.is_empty())?;
        Some(env.home.join(folder.trim_start_matches("~/")))
    };
    chosen().unwrap_or_else(|| home.join("logs/session"))
}

/// A turn in progress is written to the journal alone.
fn located(id: &str, path: &Path) -> Option<Located> {
    let located = Located::in_file(&AGENT, id, path)?;
    let journal =
        folders::entries(&path.with_file_name("journal")).pop().and_then(|last| Located::in_file(&AGENT, id, &last));
    Some(Located { modified: journal.map_or(located.modified, |it| it.modified.max(located.modified)), ..located })
}

#[derive(Default)]
struct Meta {
    id: String,
    cwd: Option<PathBuf>,
    title: Option<String>,
    branch: Option<String>,
    ended: Option<Timestamp>,
    /// Only in the older kind.
    context_tokens: Option<u64>,
}

impl Meta {
    fn beside(path: &Path) -> Option<Self> {
        json::of_file(&path.with_file_name("meta.json"), |meta| {
            Some(Self {
                id: meta.get("session_id").string()?,
                cwd: meta.get("environment").get("working_directory").string().map(Into::into),
                title: meta.get("title").string(),
                branch: meta.get("git_branch").string(),
                ended: meta.get("end_time").time(),
                context_tokens: meta.get("stats").get("context_tokens").number(),
            })
        })?
    }
}
