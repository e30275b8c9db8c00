//! The files beside a transcript: its subagents' transcripts, and output too long for a record.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::agents::reading::Tape;
use crate::agents::reading::folders::named_entries;
use crate::files::{self, Limit};
use crate::session::Text;

/// Whom a call set to work.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Clone)]
pub enum Delegate {
    Subagent(String),
    /// All the subagents of the workflow with this run id.
    Workflow(String),
}

pub struct SideFiles {
    /// The session's own folder, beside its transcript.
    folder: PathBuf,
    given: HashSet<Delegate>,
}

impl SideFiles {
    pub fn of(transcript: &Path) -> Self {
        Self { folder: transcript.with_extension(""), given: HashSet::new() }
    }

    /// The transcripts of `delegate`, the first time that they are asked for.
    pub fn transcripts(&mut self, delegate: &Delegate) -> Vec<PathBuf> {
        let subagents = self.folder.join("subagents");
        match delegate {
            _ if !self.given.insert(delegate.clone()) => Vec::new(),
            Delegate::Subagent(id) if is_plain_name(id) => {
                let name = format!("agent-{id}.jsonl");
                // In 2.0 it lay beside the session's transcript.
                let places = [subagents.join(&name), self.folder.with_file_name(&name)];
                places.into_iter().filter(|path| path.is_file()).take(1).collect()
            }
            Delegate::Workflow(run) if is_plain_name(run) => named_entries(&subagents.join("workflows").join(run))
                .filter(|(name, _)| name.starts_with("agent-") && name.ends_with(".jsonl"))
                .map(|(_, path)| path)
                .collect(),
            _ => Vec::new(),
        }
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
    name != ".." && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte))
}
