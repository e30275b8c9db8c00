//! Finding Kimi Code's sessions, and taking back the turns that were undone.

use std::path::{Path, PathBuf};

use super::AGENT;
use super::record::{self, Entry};
use crate::agents::reading::{folders, json, lines};
use crate::agents::stepwise::{Extent, Reading, Stepwise};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::settings::Environment;

const MAIN_LOG: &str = "agents/main/wire.jsonl";
const HEADER_BYTES: u64 = 1 << 10;

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let home = env.path("KIMI_CODE_HOME").unwrap_or_else(|| env.home.join(".kimi-code"));
        let projects = folders::entries(&home.join("sessions"));
        let sessions = projects.iter().flat_map(|project| folders::named_entries(project));
        let in_scope = sessions.filter(|(id, folder)| scope.holds(id, || folder_and_title(folder).0));
        in_scope.filter_map(|(id, folder)| Located::in_file(&AGENT, &id, &folder.join(MAIN_LOG))).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        protocol_version(head)?;
        Located::in_file(&AGENT, session_folder(path).map_or(folders::stem(path), folders::name), path)
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let mut reading = live_steps(&located.path, extent)?;
        reading.hear_answers(record::hear);
        if let Some(folder) = session_folder(&located.path) {
            (reading.cwd, reading.title) = folder_and_title(folder);
            let others = folders::named_entries(&folder.join("agents")).filter(|(name, _)| name != "main");
            for (_, subagent) in others.filter(|_| extent.is_whole()) {
                reading.interleave(live_steps(&subagent.join("wire.jsonl"), extent).unwrap_or_default().steps);
            }
        }
        let version = protocol_version(&lines::first_bytes(&located.path, HEADER_BYTES)?);
        Ok(Reading { unknown_version: version.filter(|version| !version.starts_with("1.")), ..reading })
    }
}

fn session_folder(log: &Path) -> Option<&Path> {
    log.ancestors().nth(3).filter(|_| log.ends_with(MAIN_LOG))
}

fn folder_and_title(session: &Path) -> (Option<PathBuf>, Option<String>) {
    json::of_file(&session.join("state.json"), |state| {
        (state.get("cwd").or(state.get("workDir")).string().map(Into::into), state.get("title").string())
    })
    .unwrap_or_default()
}

fn protocol_version(head: &[u8]) -> Option<String> {
    lines::first_record(head, |json| json.get("protocol_version").string().filter(|_| json.get("type").is("metadata")))
}

fn live_steps(log: &Path, extent: Extent<'_>) -> Result<Reading> {
    let (entries, skipped_records) = extent.of_lines(log, Entry::parse, |entry| &entry.steps)?;
    let (mut steps, mut turn_starts) = (Vec::new(), Vec::new());
    for entry in entries {
        if entry.opens_turn {
            turn_starts.push(steps.len());
        }
        if entry.turns_undone > 0 {
            let undone = turn_starts.split_off(turn_starts.len().saturating_sub(entry.turns_undone));
            steps.truncate(undone.first().copied().unwrap_or(0));
        }
        steps.extend(entry.steps);
    }
    Ok(Reading { steps, skipped_records, ..Reading::default() })
}
