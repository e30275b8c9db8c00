//! The entries of a session, as pi and Oh My Pi write them.

use super::tools;
use crate::agents::reading::{CallResult, Json, Message, Purpose, Record, Step, StepList, api_failure, markup};
use crate::session::{EventKind, Exit, Occasion, Relay, Stop};

/// Each entry's type, or for a message its role.
pub const KINDS: &str = "session title title_change session_info session_init model_change thinking_level_change \
    service_tier_change mode_change usage model_usage compaction reset_boundary context_edit branch_summary label custom \
    custom_message credential_pin ttsr_injection user assistant toolResult bashExecution pythonExecution system \
    developer hookMessage fileMention branchSummary compactionSummary";

pub fn kind(entry: Json<'_>) -> String {
    entry.get("message").get("role").or(entry.get("type")).text()
}

pub struct Entry {
    /// The first format had no ids, and no branches.
    pub id: Option<String>,
    pub parent: Parent,
    pub steps: Vec<Step>,
    pub note: Option<Box<Note>>,
}

pub enum Parent {
    Entry(String),
    /// The entry starts the conversation afresh.
    Root,
    Unrecorded,
}

/// What an entry says that is no step by itself.
pub enum Note {
    Title(String),
    PlanMode(bool),
    JobStarted { job: String, call: String },
    JobsEnded(Vec<(String, CallResult)>),
}

impl Entry {
    pub fn parse(record: Record<'_>) -> Option<Self> {
        let (json, message) = (record.json, record.json.get("message"));
        let mut list = StepList::new(json.get("id").or(json.get("timestamp")).tag(), json.get("timestamp").time());
        let mut note = None;
        match (json.get("type").tag(), message.get("role").tag()) {
            ("session" | "title", _) => return None,
            ("session_info", _) => note = json.get("name").string().map(Note::Title),
            ("mode_change", _) => note = Some(Note::PlanMode(json.get("mode").tag() == "plan")),
            ("compaction", _) => list.event(EventKind::Compaction { summary: Some(record.text(json.get("summary"))) }),
            ("reset_boundary", _) => list.event(EventKind::Compaction { summary: None }),
            ("custom_message", _) => note = custom_message(record, &mut list),
            ("message", "user") => prompt(message, &mut list),
            ("message", "assistant") => reply(record, message, &mut list),
            ("message", "toolResult") => {
                tools::result(record, message, &mut list);
                let job = message.get("details").get("async").get("jobId").string();
                note = job.map(|job| Note::JobStarted { job, call: message.get("toolCallId").text() });
            }
            ("message", "bashExecution") => persons_command(record, message, &mut list),
            _ => {}
        }
        let parent = match json.get("parentId") {
            parent if parent.raw() == b"null" => Parent::Root,
            parent => parent.string().map_or(Parent::Unrecorded, Parent::Entry),
        };
        Some(Self { id: json.get("id").string(), parent, steps: list.finish(), note: note.map(Box::new) })
    }
}

fn prompt(message: Json<'_>, list: &mut StepList) {
    let text = message.get("content").text();
    let is_steering = message.get("steering").is_true();
    if message.get("attribution").tag() == "agent" || message.get("synthetic").is_true() {
        // Unless it interrupts a turn, it is an assignment that opens one.
        let text = text.strip_prefix("Complete assignment thoroughly:").unwrap_or(&text).trim_start();
        return list.relayed(text.into(), if is_steering { Relay::Notice } else { Relay::Template });
    }
    // `/skill:name words` is stored as the skill's whole text, and then the words.
    let invoked = text.strip_prefix("<skill name=\"").and_then(|rest| {
        let (name, rest) = rest.split_once('"')?;
        Some((name, rest.rsplit_once("\n</skill>")?.1))
    });
    if let Some((name, words)) = invoked {
        return skill(name, words, list);
    }
    // `pi @notes.md words` puts each file before the words.
    let words = markup::without_elements(&text, |name| name == "file");
    let typed = if words.is_empty() { Message::relayed(Relay::Paste, &text) } else { Message::typed(&words) };
    typed.events(if is_steering { Occasion::MidTurn } else { Occasion::Prompt }).for_each(|kind| list.event(kind));
}

fn skill(name: &str, words: &str, list: &mut StepList) {
    if !words.trim().is_empty() {
        list.prompt(&format!("/skill:{name} {}", words.trim()));
    }
    list.event(EventKind::Skill { name: name.into() });
}

/// Text from an extension or from the client. What is hidden from the person only steers the model.
fn custom_message(record: Record<'_>, list: &mut StepList) -> Option<Note> {
    let (content, details) = (record.json.get("content"), record.json.get("details"));
    if record.json.get("customType").tag() == "skill-prompt" {
        let is_persons = record.json.get("attribution").tag() == "user";
        skill(details.get("name").tag(), &if is_persons { details.get("args").text() } else { String::new() }, list);
    } else if record.json.get("display").is_true() {
        list.relayed(record.text(content), Relay::Notice);
    }
    // The results of several jobs come as one text, which can speak for none of them.
    let is_alone = details.get("jobs").items().count() == 1;
    let ended = |job: Json<'_>| {
        let code = is_alone.then(|| markup::number_after(&content.text(), tools::EXITED)).flatten();
        let output = if is_alone { record.text(content) } else { "".into() };
        Some((job.get("jobId").string()?, CallResult::new(output, false, code.map_or(Exit::Unrecorded, Exit::Code))))
    };
    details.get("jobs").exists().then(|| Note::JobsEnded(details.get("jobs").items().filter_map(ended).collect()))
}

fn reply(record: Record<'_>, message: Json<'_>, list: &mut StepList) {
    let stop = stop(message);
    for block in message.get("content").items() {
        match block.get("type").tag() {
            "text" => list.reply(record, block.get("text")),
            // The calls of a reply that was cut off may be half written, and none of them runs.
            "toolCall" if stop.is_none() => tools::call(record, block, list),
            _ => {}
        }
    }
    match stop {
        // One of Oh My Pi's stream rules cut the reply off, and the turn goes on.
        Some(_) if message.get("errorMessage").tag().starts_with("TTSR ") => {}
        Some(stop) => list.event(EventKind::Stop(stop)),
        None => list.size(message.get("usage").total(&["input", "output", "cacheRead", "cacheWrite"])),
    }
}

pub fn stop(message: Json<'_>) -> Option<Stop> {
    match message.get("stopReason").tag() {
        "aborted" => Some(Stop::Interrupted),
        "error" => Some(api_failure(message.get("errorStatus").number(), message.get("errorMessage").text())),
        _ => None,
    }
}

/// A `!command`, which is its own result.
fn persons_command(record: Record<'_>, message: Json<'_>, list: &mut StepList) {
    let purpose = Purpose::Shell { line: message.get("command").text(), cwd: None, by_person: true };
    let exit = message.get("exitCode").number().filter(|_| !message.get("cancelled").is_true());
    list.call("", "bash", "".into(), Some(purpose));
    list.result("", CallResult::new(record.text(message.get("output")), false, exit.map_or(Exit::Killed, Exit::Code)));
}
