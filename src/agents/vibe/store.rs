//! The store of Vibe 3: the chunks of the current generation, then the changes in its journal.

use std::fs;
use std::path::{Path, PathBuf};

use super::entry::Entry;
use crate::agents::reading::{Json, JsonLines, Record, Step, StepKind, api_failure, json, lines, markup, steps};
use crate::agents::stepwise::{Extent, Reading};
use crate::error::{Error, OrError, Result};
use crate::session::{EventKind, Stop};

const FORMAT: &str = "mistral.vibe.unified-session-store/v1";
/// How many chunks, of about 64 KB each, tell a session's start or its end.
const FEW_CHUNKS: usize = 4;

enum Change {
    Append(Entry),
    Replace(Entry),
    Remove(String),
    ReplaceAll(Vec<Entry>),
    State(State),
}

/// What a snapshot says apart from its entries.
#[derive(Default)]
struct State {
    context_tokens: Option<u64>,
    in_flight: bool,
    stop: Option<Stop>,
}

pub fn read(session: &Path, extent: Extent<'_>) -> Result<Reading> {
    let unreadable = |path: &Path| Error::new(format!("cannot read {}: it is missing or not JSON", path.display()));
    let current = session.join("CURRENT");
    let (generation, format) = json::of_file(&current, |it| {
        (inside(&session.join("generations"), it.get("generation")), it.get("store_format").text())
    })
    .ok_or_else(|| unreadable(&current))?;
    let unknown_version = Some(format).filter(|format| format != FORMAT);
    let manifest = generation.join("manifest.json");
    let chunks = |list: Json<'_>| {
        list.get("chunks")
            .items()
            .map(|hash| inside(&session.join("chunks"), hash).with_extension("json"))
            .collect::<Vec<_>>()
    };
    let parts = json::of_file(&manifest, |it| {
        let journal = inside(&session.join("journal"), it.get("recovery_journal_segment").get("path"));
        (chunks(it.get("projection_state")), chunks(it.get("checkpoint")), journal)
    });
    let Some((history, context, journal)) = parts else {
        return if unknown_version.is_some() {
            Ok(Reading { unknown_version, ..Reading::default() })
        } else {
            Err(unreadable(&manifest))
        };
    };

    let mut reading = Reading { unknown_version, ..Reading::default() };
    // A small store keeps its entries in the snapshot itself.
    let (mut entries, mut state) = in_file(generation.join("projection-state.json"), |record| {
        let snapshot = record.json.get("snapshot");
        (Entry::all(record, snapshot.get("history").get("entries")), State::of(snapshot))
    })
    .unwrap_or_default();
    for chunk in extent.told_by(FEW_CHUNKS, history) {
        match in_file(chunk, |record| Entry::all(record, record.json)) {
            Some(more) => entries.extend(more),
            None => reading.skipped_records += 1,
        }
    }
    if journal.is_file() {
        let (changes, skipped) = steps::all_records(&JsonLines::open(&journal)?, |record| Some(changes(record)))?;
        changes.into_iter().flatten().for_each(|change| change.apply(&mut entries, &mut state));
        reading.skipped_records += skipped;
    }
    reading.steps = entries.into_iter().flat_map(|entry| entry.steps).collect();
    if extent.is_whole() {
        add_summary(&mut reading.steps, context);
    }
    reading.end_with_size(state.context_tokens);
    reading.steps.extend(state.stop.map(|stop| Step::new("stop", None, StepKind::Event(EventKind::Stop(stop)))));
    Ok(Reading { in_flight: state.in_flight, ..reading })
}

/// `name` comes from a record, so only its last component counts.
fn inside(folder: &Path, name: Json<'_>) -> PathBuf {
    folder.join(Path::new(name.tag()).file_name().unwrap_or("none".as_ref()))
}

/// A long session has thousands of chunks, too many to keep open.
fn in_file<T>(path: PathBuf, read: impl FnOnce(Record<'_>) -> T) -> Option<T> {
    lines::fetched_record(move || fs::read(&path).or_error(|| format!("cannot read {}", path.display())), read).ok()?
}

/// Only the model's `context` holds a summary, and only the last compaction's.
fn add_summary(steps: &mut [Step], context: Vec<PathBuf>) {
    let last = steps.iter_mut().rev().find_map(|step| match &mut step.kind {
        StepKind::Event(EventKind::Compaction { summary }) => Some(summary),
        _ => None,
    });
    let Some(summary) = last else { return };
    let of_message =
        |it: Json<'_>| Some(markup::element(&it.get("message").get("content").text(), "compaction_summary")?.into());
    let of_chunk = |record: Record<'_>| {
        record.json.items().filter(|it| it.get("source").tag() == "injection").find_map(of_message)
    };
    *summary = context.into_iter().find_map(|chunk| in_file(chunk, of_chunk)?);
}

fn changes(record: Record<'_>) -> Vec<Change> {
    let change = |operation: Json<'_>| {
        Some(match operation.get("op").tag() {
            "append_entry" => Change::Append(Entry::parse(record, operation.get("entry"))),
            "replace_entry" => Change::Replace(Entry::parse(record, operation.get("entry"))),
            "remove_entry" => Change::Remove(operation.get("id").string()?),
            "set_history_entries" => Change::ReplaceAll(Entry::all(record, operation.get("entries"))),
            "set_envelope" => Change::State(State::of(operation.get("state"))),
            _ => return None,
        })
    };
    record.json.get("payload").get("delta").items().filter_map(change).collect()
}

impl Change {
    fn apply(self, entries: &mut Vec<Entry>, state: &mut State) {
        match self {
            Self::Append(entry) => entries.push(entry),
            Self::Replace(entry) => {
                if let Some(old) = entries.iter_mut().rfind(|old| old.id == entry.id) {
                    *old = entry;
                }
            }
            Self::Remove(id) => entries.retain(|entry| entry.id != id),
            Self::ReplaceAll(all) => *entries = all,
            Self::State(newer) => *state = newer,
        }
    }
}

impl State {
    fn of(snapshot: Json<'_>) -> Self {
        let turn = snapshot.get("latestTurn");
        Self {
            context_tokens: snapshot.get("session").get("contextUsage").get("totalTokens").number(),
            in_flight: turn.get("status").tag() == "in_progress",
            stop: match turn.get("status").tag() {
                "interrupted" => Some(Stop::Interrupted),
                "failed" => Some(api_failure(None, turn.get("error").get("message").text())),
                _ => None,
            },
        }
    }
}
