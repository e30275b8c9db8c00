//! The JSON Lines transcript that the editor and the CLI both write. It has calls, and none of their results.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::message::{self, Message, Wrapping};
use super::tools::{self, TodoChange};
use crate::agents::reading::{CallResult, Json, Purpose, Record, Step, StepKind, StepList, api_failure, folders, json};
use crate::agents::stepwise::{Extent, Reading};
use crate::error::Result;
use crate::session::{EventKind, Exit, Stop, Text};

const FOLDER: &str = "agent-transcripts";
/// Only prompts are dated. A file that changed later than this after the last one was copied or touched.
const LONGEST_TURN: SignedDuration = SignedDuration::from_hours(6);
const NO_RESULTS: &str = "Cursor's transcript records no results, and its database lacks this session or could not be \
    read. So the outcome of every command is unknown, and an edit may have failed.";

/// The ids and paths of the transcripts in the folder of one project.
pub fn list(project: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    folders::named_entries(&project.join(FOLDER)).map(|(name, path)| match name.strip_suffix(".jsonl") {
        Some(id) => (id.to_owned(), path),
        None => (name.clone(), path.join(name + ".jsonl")),
    })
}

pub fn is_record(json: Json<'_>) -> bool {
    matches!(json.get("role").tag(), "user" | "assistant") && json.get("message").get("content").is_array()
}

pub fn read(path: &Path, modified: Timestamp, extent: Extent<'_>) -> Result<Reading> {
    let messages_in = |path: &Path| extent.of_lines(path, parse, |message| &message.steps);
    let (messages, skipped_records) = messages_in(path)?;
    let mut reading = Reading { steps: message::steps_of(messages), skipped_records, ..Reading::default() };
    if extent.is_whole() {
        for child in folders::entries(&path.with_file_name("subagents")) {
            let (messages, _) = messages_in(&child).unwrap_or_default();
            adopt(&mut reading.steps, folders::stem(&child), message::steps_of(messages));
        }
    }
    let last_prompt = reading.steps.iter().rev().find_map(|step| step.time);
    reading.end_at(last_prompt.filter(|&time| (time..time + LONGEST_TURN).contains(&modified)).map(|_| modified));
    if reading.steps.iter().any(|step| matches!(step.kind, StepKind::Call(_))) {
        reading.caveats.push(NO_RESULTS.into());
    }
    let project = path.ancestors().find(|folder| folder.ends_with(FOLDER)).and_then(Path::parent);
    let cwd =
        project.filter(|_| !matches!(extent, Extent::End)).and_then(|project| folder_named(folders::name(project)));
    Ok(Reading { cwd, ..reading })
}

/// The folder that a project's name stands for. No record states it, so only one that still exists can be found.
pub fn folder_named(name: &str) -> Option<PathBuf> {
    let slug = folders::slug(name);
    match slug.split_once('-').filter(|_| cfg!(windows)) {
        Some((drive, rest)) => folder_below(Path::new(&format!("{drive}:\\")), rest),
        None => folder_below(Path::new("/"), &slug),
    }
}

fn folder_below(parent: &Path, slug: &str) -> Option<PathBuf> {
    folders::named_entries(parent).find_map(|(name, path)| match slug.strip_prefix(&folders::slug(&name))? {
        "" => Some(path).filter(|path| path.is_dir()),
        // A name with no Latin letter or digit leaves no trace.
        rest if rest == slug => folder_below(&path, slug),
        rest => folder_below(&path, rest.strip_prefix('-')?),
    })
}

/// Puts a subagent's steps after the call that gave it its prompt, or else after the last that started any.
fn adopt(steps: &mut Vec<Step>, name: &str, delegated: Vec<Step>) {
    let prompt = delegated.iter().find_map(Step::request).unwrap_or_default();
    let input = |step: &Step| match &step.kind {
        StepKind::Call(call) if call.tool == "Task" && !step.in_subagent => Some(call.input.load().into_owned()),
        _ => None,
    };
    let gave_prompt = |input: String| {
        json::Tape::default().parse(input.as_bytes()).is_some_and(|it| it.get("prompt").text().trim() == prompt)
    };
    let call = steps.iter().rposition(|step| input(step).is_some_and(gave_prompt));
    let Some(call) = call.or_else(|| steps.iter().rposition(|step| input(step).is_some())) else { return };
    let own = |step: Step| Step { id: format!("{name}-{}", step.id), in_subagent: true, ..step };
    steps.splice(call + 1..call + 1, delegated.into_iter().map(own));
}

fn parse(record: Record<'_>) -> Option<Message> {
    let (json, content) = (record.json, record.json.get("message").get("content"));
    let mut steps = StepList::new(format!("at-{}", record.offset), None);
    let mut todos = None;
    match (json.get("role").tag(), json.get("status").tag()) {
        ("user", _) => message::in_persons_role(&content.text(), Wrapping::Usually, &mut steps),
        ("assistant", _) => {
            for (place, block) in content.items().enumerate() {
                match block.get("type").tag() {
                    "text" if !spoken(block.get("text").raw()).is_empty() => {
                        steps.event(EventKind::Reply(record.text_with(block.get("text"), spoken)));
                    }
                    "tool_use" => {
                        todos = call(record, &format!("at-{}.{place}", record.offset), block, &mut steps).or(todos)
                    }
                    _ => {}
                }
            }
        }
        (_, "aborted") => steps.event(EventKind::Stop(Stop::Interrupted)),
        (_, "error") => steps.event(EventKind::Stop(match json.get("error").text() {
            cause if cause.contains("aborted") => Stop::Interrupted,
            cause => api_failure(None, cause),
        })),
        _ => return None,
    }
    Some(Message { steps: steps.finish(), todos })
}

fn call(record: Record<'_>, id: &str, block: Json<'_>, steps: &mut StepList) -> Option<TodoChange> {
    let (tool, arguments) = tools::unwrapped(block.get("name").tag(), block.get("input"));
    // Nothing shows whether a question was answered.
    let purpose = tools::purpose(tool, arguments).filter(|purpose| !matches!(purpose, Purpose::Questions(_)));
    let counts_as_done = matches!(purpose, Some(Purpose::Edit(_) | Purpose::Read { .. } | Purpose::Subagent(_)));
    steps.call(id, tool, record.verbatim(arguments), purpose);
    // A file that may have changed has to count as changed, or an earlier check would seem to hold.
    if counts_as_done {
        steps.result(id, CallResult::new(Text::default(), false, Exit::Unrecorded));
    }
    TodoChange::asked(tool, arguments)
}

/// The client puts a mark where it left out the model's reasoning.
fn spoken(recorded: &[u8]) -> String {
    json::decode_text(recorded).trim_end().trim_end_matches("[REDACTED]").trim().into()
}
