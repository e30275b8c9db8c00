//! The files beside a transcript: its subagents' transcripts, and output too long for a record.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::replay;
use crate::agents::Located;
use crate::agents::reading::folders::named_entries;
use crate::agents::reading::json::Tape;
use crate::files::{self, Limit};
use crate::session::{Session, Text};

const MAX_NESTING: usize = 8;

pub struct SideFiles {
    /// The session's own folder, beside its transcript.
    folder: PathBuf,
    read: HashSet<String>,
    nesting: usize,
}

impl SideFiles {
    pub fn of(located: &Located) -> Self {
        Self { folder: located.path.with_extension(""), read: HashSet::new(), nesting: 0 }
    }

    /// The subagent's session, the first time that it is asked for.
    pub fn subagent(&mut self, id: &str) -> Option<Session> {
        let name = format!("agent-{id}.jsonl");
        if !is_plain_name(&name) || self.nesting >= MAX_NESTING || !self.read.insert(id.into()) {
            return None;
        }
        // In 2.0 it lay beside the session's transcript.
        let places = [self.folder.join("subagents").join(&name), self.folder.with_file_name(&name)];
        let path = places.into_iter().find(|path| path.is_file())?;
        self.nesting += 1;
        let session = replay::read(&path, self);
        self.nesting -= 1;
        Some(session.unwrap_or_else(|_| Session { skipped_records: 1, ..Session::default() }))
    }

    /// The id of the subagent that each call started. It tells what a call without a result did.
    pub fn subagents_by_call(&self) -> BTreeMap<String, String> {
        let link = |(name, path): (String, PathBuf)| {
            let id = name.strip_prefix("agent-")?.strip_suffix(".meta.json")?;
            let text = files::read_text(&path, Limit::NOTES).ok()?;
            Some((Tape::default().parse(text.as_bytes())?.get("toolUseId").string()?, id.to_owned()))
        };
        named_entries(&self.folder.join("subagents")).filter_map(link).collect()
    }

    pub fn spilled_output(&self, file_name: &str) -> Option<Text> {
        is_plain_name(file_name).then(|| Text::of_file(&self.folder.join("tool-results").join(file_name)))?
    }
}

/// A name from a transcript must not lead out of its folder.
fn is_plain_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte))
}
