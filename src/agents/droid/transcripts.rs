//! Finding Droid's sessions.

use std::path::{Path, PathBuf};

use super::{AGENT, record};
use crate::agents::reading::{Json, JsonLines, folders, json, lines};
use crate::agents::stepwise::{Extent, Reading, Stepwise, if_newer};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::settings::Environment;

const NEWEST_VERSION: u32 = 2;

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let mut projects = folders::entries(&env.home.join(".factory/sessions"));
        if let Scope::Under(folder) = scope {
            projects.retain(folders::may_stand_for(folder));
        }
        let locate = |(name, path): (String, PathBuf)| {
            let id = name.strip_suffix(".jsonl").filter(|id| scope.allows_id(id))?;
            let header = Header::of(&path).unwrap_or_default();
            (header.parent.is_none() && scope.holds(id, || header.cwd)).then(|| Located::in_file(&AGENT, id, &path))?
        };
        projects.iter().flat_map(|project| folders::named_entries(project)).filter_map(locate).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        Located::in_file(&AGENT, &lines::first_record(head, Header::parse)?.id, path)
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let mut reading = Reading::of_lines(&located.path, extent, record::steps)?;
        reading.hear_answers(record::hear);
        if extent.is_whole() {
            for child in subagents(located) {
                reading.interleave(Reading::of_lines(&child, extent, record::steps).unwrap_or_default().steps);
            }
        }
        reading.end_with_size(json::of_file(&located.path.with_extension("settings.json"), |settings| {
            let shares = ["inputTokens", "cacheReadTokens", "cacheCreationTokens", "outputTokens"];
            settings.get("lastCallTokenUsage").total(&shares)
        }));
        let Header { cwd, title, version, .. } = Header::of(&located.path).unwrap_or_default();
        let unknown_version = if_newer(version, NEWEST_VERSION);
        Ok(Reading { cwd, title, unknown_version, ..reading })
    }
}

fn subagents(located: &Located) -> impl Iterator<Item = PathBuf> {
    let siblings = located.path.parent().map(folders::entries).unwrap_or_default().into_iter();
    siblings
        .filter(|path| folders::name(path).ends_with(".jsonl"))
        .filter(|path| Header::of(path).is_some_and(|header| header.parent.as_ref() == Some(&located.id)))
}

#[derive(Default)]
struct Header {
    id: String,
    cwd: Option<PathBuf>,
    title: Option<String>,
    version: Option<u32>,
    /// The session whose subagent this is.
    parent: Option<String>,
}

impl Header {
    fn of(path: &Path) -> Option<Self> {
        JsonLines::open(path).ok()?.find_near_start(|first| Some(Self::parse(first.json))).ok()??
    }

    fn parse(json: Json<'_>) -> Option<Self> {
        Some(Self {
            id: json.get("id").string().filter(|_| json.get("type").tag() == "session_start")?,
            cwd: json.get("cwd").string().map(Into::into),
            title: json.get("sessionTitle").or(json.get("title")).string(),
            version: json.get("version").number(),
            parent: json.get("callingSessionId").string(),
        })
    }
}
