//! What the history keeps outside its cache: whole conversations, if the person asked for that, and whom to forget.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest as _, Sha256};

use super::digest::Digest;
use super::index;
use crate::agents;
use crate::document::{Ref, SessionKey};
use crate::error::{Error, OrError, Result};
use crate::pickup::recall::Recalled;
use crate::session::EventNumber;
use crate::settings::{Context, Environment};
use crate::store::Store;
use crate::text::prose;
use crate::{files, platform};

/// Until it is dropped, other users of the index wait. `None` where the cache folder cannot be written.
pub fn lock(env: &Environment) -> Option<fs::File> {
    let folder = env.cache_folder();
    platform::create_private_folder(&folder).ok()?;
    let file = fs::File::options().read(true).append(true).create(true).open(folder.join("index.lock")).ok()?;
    // Some file systems have no locks.
    let _ = file.lock();
    Some(file)
}

/// That of any release, with its journal.
pub fn remove_index(env: &Environment) -> Result<()> {
    let is_index = |path: &PathBuf| path.extension().is_some_and(|end| end == "sqlite" || end == "sqlite-journal");
    listing(&env.cache_folder()).filter(is_index).try_for_each(|path| files::remove(&path))
}

/// A file's name that no id can lead astray.
pub fn name(agent: &str, id: &str) -> String {
    format!("{agent}-{}", prose::hex(&Sha256::digest(id)[..12]))
}

pub fn conversation(env: &Environment, agent: &str, id: &str) -> PathBuf {
    env.state_folder().join("conversations").join(name(agent, id) + ".json.zst")
}

pub fn conversations(env: &Environment) -> impl Iterator<Item = PathBuf> + use<> {
    listing(&env.state_folder().join("conversations")).filter(|path| path.extension().is_some_and(|end| end == "zst"))
}

pub fn keep(env: &Environment, digest: &Digest) -> Result<()> {
    write(&conversation(env, &digest.summary.agent, &digest.summary.id), &index::compressed(digest))
}

pub fn read(path: &Path) -> Result<Digest> {
    let cannot = || format!("cannot read {}", path.display());
    serde_json::from_slice(&fs::File::open(path).and_then(zstd::decode_all).or_error(cannot)?).or_error(cannot)
}

/// The [`name`]s of the sessions that are never to be indexed.
pub fn forgotten(env: &Environment) -> HashSet<String> {
    listing(&env.state_folder().join("forgotten")).filter_map(|path| Some(path.file_name()?.to_str()?.into())).collect()
}

/// The kept conversation whose id starts with `id`, if just one does.
fn find(env: &Environment, id: &str) -> Option<Digest> {
    let mut found = conversations(env).filter_map(|path| read(&path).ok()).filter(|it| it.summary.id.starts_with(id));
    found.next().filter(|_| !id.is_empty() && found.next().is_none())
}

/// What is kept of the event at `pointer`, for a session whose transcript is gone.
pub fn kept_event(env: &Environment, id: &str, pointer: &str) -> Option<Recalled> {
    let (event, digest) = (EventNumber::parse(pointer)?, find(env, id)?);
    let passages: Vec<_> = digest.passages.iter().skip(1).filter(|passage| passage.event == event.index()).collect();
    let what = format!("Kept from a deleted transcript ({})", passages.first()?.speaker.label());
    let texts = passages.chunk_by(|a, b| a.speaker == b.speaker).map(|run| run.iter().map(|it| &*it.text).collect());
    Some(Recalled { pointer: event.to_string(), what, text: texts.collect::<Vec<String>>().join("\n"), is_cut: false })
}

#[derive(Serialize)]
pub struct Forgotten {
    #[serde(flatten)]
    pub session: SessionKey,
    /// The handoffs that were written from it, and are now removed.
    pub removed: Vec<Ref>,
    /// The client's own file, which stays.
    pub transcript: Option<PathBuf>,
}

/// Removes all that we hold of a session, and keeps it out of the index from now on.
pub fn forget(context: &Context, wanted: &str) -> Result<Forgotten> {
    let env = &context.env;
    let mut stores = Store::of_every_project(env);
    let (session, transcript) = match agents::select(context, Some(wanted)) {
        Ok(selected) => {
            (SessionKey::new(selected.located.agent.name, &selected.located.id), Some(selected.located.path))
        }
        Err(error) => {
            let stored =
                stores.iter().flat_map(Store::entries).find_map(|it| it.session().filter(|it| it.id == wanted));
            let kept = || find(env, wanted).map(|it| SessionKey::new(&it.summary.agent, &it.summary.id));
            (stored.cloned().or_else(kept).ok_or(error)?, None)
        }
    };
    let _held = lock(env).ok_or_else(|| Error::new(format!("cannot write in {}", env.cache_folder().display())))?;
    write(&env.state_folder().join("forgotten").join(name(&session.agent, &session.id)), b"")?;
    // Deleted rows would linger in its free pages and its list of spellings.
    remove_index(env)?;
    let kept = conversation(env, &session.agent, &session.id);
    kept.exists().then(|| files::remove(&kept)).transpose()?;
    let mut removed = Vec::new();
    for store in &mut stores {
        for entry in store.written_from(&session).cloned().collect::<Vec<_>>() {
            store.remove(&entry)?;
            removed.push(entry.reference().clone());
        }
    }
    Ok(Forgotten { session, removed, transcript })
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    platform::create_private_folder(folder).or_error(|| format!("cannot write in {}", folder.display()))?;
    files::replace(path, content)
}

fn listing(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
