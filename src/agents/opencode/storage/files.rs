//! Before the database, each session, message and part was a file.

use std::path::{Path, PathBuf};

use super::source::{Opened, Source};
use crate::agents::opencode::message::{Message, Part, SessionInfo};
use crate::agents::opencode::version_one;
use crate::agents::reading::folders::{entries, stem};
use crate::agents::reading::{json, lines};
use crate::error::{Error, Result};
use crate::files::{self, Limit};

struct Files {
    root: PathBuf,
}

/// The sessions below `root`, each with its file.
pub fn sessions(root: &Path) -> impl Iterator<Item = (PathBuf, SessionInfo)> + use<> {
    let files = entries(&root.join("session")).into_iter().flat_map(|project| entries(&project));
    files.filter_map(|file| Some((file.clone(), json::of_file(&file, SessionInfo::parse)??)))
}

/// `path` is a session's file in `session/<project>/`.
pub fn open(path: &Path) -> Result<Opened> {
    let info = json::of_file(path, SessionInfo::parse).flatten();
    let info = info.ok_or_else(|| Error::new(format!("{} does not describe a session", path.display())))?;
    Ok((info, Box::new(Files { root: path.ancestors().nth(3).unwrap_or(Path::new("")).into() })))
}

impl Files {
    /// `root/kind/name`. The name comes from a record, so only its last component counts.
    fn folder(&self, kind: &str, name: &str) -> PathBuf {
        self.root.join(kind).join(Path::new(name).file_name().unwrap_or_default())
    }
}

impl Source for Files {
    fn message_keys(&self, session: &str) -> Result<Vec<String>> {
        Ok(entries(&self.folder("message", session)).iter().map(|file| stem(file).into()).collect())
    }

    fn message(&self, session: &str, id: &str) -> Result<Option<Message>> {
        let part = |file: PathBuf| {
            let id = stem(&file).to_owned();
            let fetch = move || files::read_text(&file, Limit::MARKDOWN).map(String::into_bytes);
            let part = lines::fetched_record(fetch, |record| version_one::part(record, record.json));
            (id, part.ok().flatten().unwrap_or(Part::Broken))
        };
        let parts = entries(&self.folder("part", id)).into_iter().map(part).collect();
        let file = self.folder("message", session).join(format!("{id}.json"));
        Ok(json::of_file(&file, |json| Message { parts, ..version_one::message(id, json) }))
    }
}
