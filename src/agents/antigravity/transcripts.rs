//! Finding Antigravity's conversations, and giving each call the result that follows it.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::Path;

use super::AGENT;
use super::record::{self, Entry, Role};
use super::workspace::Workspaces;
use crate::agents::reading::{Step, StepKind, folders, lines};
use crate::agents::stepwise::{Extent, Reading, Stepwise};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::settings::Environment;

const DATA_FOLDERS: [&str; 3] = [".gemini/antigravity-cli", ".gemini/antigravity", ".gemini/antigravity-ide"];
const LOGS: &str = ".system_generated/logs";

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let mut found = Vec::new();
        for data in DATA_FOLDERS.map(|folder| env.home.join(folder)) {
            let mut workspaces = Workspaces::new(&data);
            for (id, folder) in folders::named_entries(&data.join("brain")).filter(|(id, _)| scope.allows_id(id)) {
                // The second has its long fields cut.
                let log = |name| Located::in_file(&AGENT, &id, &folder.join(LOGS).join(name));
                let located = log("transcript_full.jsonl").or_else(|| log("transcript.jsonl"));
                found.extend(located.filter(|it| scope.holds(&id, || workspaces.folder_of(&id, &it.path))));
            }
        }
        found
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        let is_ours = lines::any_record(head, |json| json.get("step_index").exists() && json.get("source").exists());
        is_ours.then(|| {
            Located::in_file(&AGENT, conversation_folder(path).map_or(folders::stem(path), folders::name), path)
        })?
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let (entries, skipped_records) = extent.of_lines(&located.path, Entry::parse, |entry| &entry.steps)?;
        let data = conversation_folder(&located.path).and_then(|folder| folder.ancestors().nth(2));
        let cwd = data.and_then(|data| Workspaces::new(data).folder_of(&located.id, &located.path));
        let mut reading = Reading { steps: paired(in_order(entries)), skipped_records, cwd, ..Reading::default() };
        reading.hear_answers(record::hear);
        Ok(reading)
    }
}

fn conversation_folder(log: &Path) -> Option<&Path> {
    log.parent().filter(|folder| folder.ends_with(LOGS))?.ancestors().nth(2)
}

/// A step is written when it ends. A prompt under a number that was used before takes back all from there on.
fn in_order(entries: Vec<Entry>) -> impl Iterator<Item = Entry> {
    let mut ordered = BTreeMap::new();
    for entry in entries {
        if entry.role == Role::Prompt && ordered.contains_key(&entry.index) {
            ordered.split_off(&entry.index);
        }
        ordered.insert(entry.index, entry);
    }
    ordered.into_values()
}

/// Calls have no ids: their results are the next steps, in the same order.
fn paired(entries: impl Iterator<Item = Entry>) -> Vec<Step> {
    let (mut steps, mut waiting, mut answered_at) = (Vec::new(), VecDeque::new(), HashMap::new());
    for mut entry in entries {
        let call = match entry.role {
            Role::Prompt | Role::Reply => {
                let call = |step: &Step| {
                    if let StepKind::Call(call) = &step.kind {
                        Some((step.id.clone(), call.tool.clone()))
                    } else {
                        None
                    }
                };
                waiting = entry.steps.iter().filter_map(call).collect();
                None
            }
            Role::Result(tools) => {
                let place = waiting.iter().position(|(_, tool)| tools.is_empty() || tools.contains(&tool.as_str()));
                place.and_then(|place| waiting.remove(place)).map(|(id, _)| id)
            }
            Role::TaskEnd(started_at) => answered_at.get(&started_at).cloned(),
            Role::Error => waiting.pop_front().map(|(id, _)| id),
            Role::Other => None,
        };
        if let Some(id) = call {
            // An error that belongs to a call does not end the turn.
            entry.steps.retain(|step| matches!(step.kind, StepKind::Result(_)));
            entry.steps.iter_mut().for_each(|step| step.id.clone_from(&id));
            answered_at.insert(entry.index, id);
        }
        steps.extend(entry.steps);
    }
    steps
}
