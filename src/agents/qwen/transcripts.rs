//! Finding Qwen Code's sessions, and putting their records together.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::AGENT;
use super::record::{self, Entry, Note};
use crate::agents::reading::{JsonLines, Step, StepKind, folders, kinds, lines};
use crate::agents::stepwise::{Extent, Reading, Stepwise};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::session::EventKind;
use crate::settings::Environment;

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let root = env.path("QWEN_RUNTIME_DIR").unwrap_or_else(|| super::config_folder(env));
        let mut projects = folders::entries(&root.join("projects"));
        if let Scope::Under(folder) = scope {
            projects.retain(folders::may_stand_for(folder));
        }
        let locate = |(name, path): (String, PathBuf)| {
            let id = name.strip_suffix(".jsonl").filter(|id| scope.holds(id, || starting_folder(&path)))?;
            Located::in_file(&AGENT, id, &path)
        };
        projects.iter().flat_map(|project| folders::named_entries(&project.join("chats"))).filter_map(locate).collect()
    }

    /// Its records have the keys of Claude Code's, around messages in Gemini's form.
    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        let mut id = None;
        lines::any_record(head, |json| {
            id = json.get("sessionId").string().filter(|_| json.get("message").get("parts").is_array());
            id.is_some()
        });
        Located::in_file(&AGENT, &id?, path)
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let mut reading = Reading { cwd: starting_folder(&located.path), ..read_file(&located.path, extent)? };
        if let Some(project) = located.path.ancestors().nth(2).filter(|_| extent.is_whole()) {
            let files = folders::entries(&project.join("subagents").join(folders::stem(&located.path)));
            let children = files.iter().filter(|path| folders::name(path).ends_with(".jsonl"));
            reading.interleave(children.flat_map(|path| read_file(path, extent).unwrap_or_default().steps).collect());
        }
        Ok(reading)
    }

    fn unknown_kinds(&self, _env: &Environment, located: &Located) -> Result<Vec<String>> {
        kinds::unknown_in(&located.path, record::kind, record::KINDS)
    }
}

fn read_file(path: &Path, extent: Extent<'_>) -> Result<Reading> {
    let (entries, skipped_records) =
        extent.of_lines(path, |record| Some(Entry::parse(record)), |entry| &entry.steps)?;
    let mut reading = Reading { skipped_records, ..Reading::default() };
    let (mut steps_through, mut calls_of_jobs) = (HashMap::new(), HashMap::new());
    for entry in entries {
        // A failure that a reply or another failure follows was retried.
        let is_stop = |step: &mut Step| matches!(step.kind, StepKind::Event(EventKind::Stop(_)));
        if entry.steps.first().is_some_and(|next| {
            matches!(next.kind, StepKind::Call(_) | StepKind::Event(EventKind::Reply(_) | EventKind::Stop(_)))
        }) {
            reading.steps.pop_if(is_stop);
        }
        reading.steps.extend(entry.steps);
        reading.branch = entry.branch.or(reading.branch);
        match entry.note.map(|note| *note) {
            Some(Note::Title(title)) => reading.title = Some(title),
            Some(Note::Rewind(kept)) => reading.steps.truncate(steps_through.get(&kept).copied().unwrap_or(0)),
            Some(Note::JobStarted { job, call }) => drop(calls_of_jobs.insert(job, call)),
            Some(Note::JobsEnded(jobs)) => reading.end_jobs(jobs, &mut calls_of_jobs),
            None => {}
        }
        steps_through.insert(entry.id, reading.steps.len());
    }
    Ok(reading)
}

fn starting_folder(path: &Path) -> Option<PathBuf> {
    JsonLines::open(path).ok()?.find_near_start(|record| record.json.get("cwd").string().map(PathBuf::from)).ok()?
}
