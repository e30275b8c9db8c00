//! The entries of a pi session.

use crate::agents::reading::failure::api_failure;
use crate::agents::reading::json::{self, Json};
use crate::agents::reading::lines::Record;
use crate::agents::reading::steps::{Call, CallResult, Purpose, Step, StepKind};
use crate::session::{Change, EventKind, Exit, Stop};

const EXITED: &str = "Command exited with code ";

pub struct Entry {
    /// The first format had no ids, and no branches.
    pub id: Option<String>,
    pub parent: Parent,
    pub steps: Vec<Step>,
}

pub enum Parent {
    Entry(String),
    /// The entry starts the conversation afresh.
    Root,
    Unrecorded,
}

impl Entry {
    pub fn parse(record: Record<'_>) -> Option<Self> {
        let json = record.json;
        let own_id = json.get("id").or(json.get("timestamp")).tag();
        let mut steps = Vec::new();
        let mut add = |id: Option<&str>, kind| {
            steps.push(Step::new(id.unwrap_or(own_id), json.get("timestamp").time(), kind));
        };
        let message = json.get("message");
        match (json.get("type").tag(), message.get("role").tag()) {
            ("session", _) => return None,
            ("compaction", _) => {
                add(None, StepKind::Event(EventKind::Compaction { summary: Some(record.text(json.get("summary"))) }));
            }
            ("message", "user") => prompt(&message.get("content").text()).for_each(|kind| add(None, kind)),
            ("message", "assistant") => reply(record, message, add),
            ("message", "toolResult") => add(Some(message.get("toolCallId").tag()), result(record, message)),
            ("message", "bashExecution") => {
                persons_command(record, message).into_iter().for_each(|kind| add(None, kind))
            }
            _ => {}
        }
        let parent = match json.get("parentId") {
            parent if parent.raw() == b"null" => Parent::Root,
            parent => parent.string().map_or(Parent::Unrecorded, Parent::Entry),
        };
        Some(Self { id: json.get("id").string(), parent, steps })
    }
}

/// `/skill:name words` is stored as the skill's whole text, and then the words.
fn prompt(text: &str) -> impl Iterator<Item = StepKind> + use<> {
    let invoked = text.strip_prefix("<skill name=\"").and_then(|rest| {
        let (name, rest) = rest.split_once('"')?;
        Some((name, rest.rsplit_once("\n</skill>")?.1.trim()))
    });
    let kinds = match invoked {
        Some((name, words)) => [
            StepKind::prompt(&format!("/skill:{name} {words}")).filter(|_| !words.is_empty()),
            Some(StepKind::Event(EventKind::Skill { name: name.into() })),
        ],
        None => [StepKind::prompt(text), None],
    };
    kinds.into_iter().flatten()
}

fn reply(record: Record<'_>, message: Json<'_>, mut add: impl FnMut(Option<&str>, StepKind)) {
    let stop = stop(message);
    for block in message.get("content").items() {
        match block.get("type").tag() {
            "text" if !block.get("text").text().trim().is_empty() => {
                add(None, StepKind::Event(EventKind::Reply(record.text(block.get("text")))));
            }
            // The calls of a reply that was cut off may be half written, and none of them runs.
            "toolCall" if stop.is_none() => {
                let (tool, arguments) = (block.get("name").tag(), block.get("arguments"));
                let purpose = purpose(tool, arguments).unwrap_or(Purpose::Other);
                let call = Call { tool: tool.into(), input: record.verbatim(arguments), purpose };
                add(Some(block.get("id").tag()), StepKind::Call(call));
            }
            _ => {}
        }
    }
    let shares = ["input", "output", "cacheRead", "cacheWrite"].map(|share| message.get("usage").get(share));
    match (stop, shares.into_iter().filter_map(Json::number).fold(0, u64::saturating_add)) {
        (Some(stop), _) => add(None, StepKind::Event(EventKind::Stop(stop))),
        (None, 0) => {}
        (None, tokens) => add(None, StepKind::Size(tokens)),
    }
}

pub fn stop(message: Json<'_>) -> Option<Stop> {
    match message.get("stopReason").tag() {
        "aborted" => Some(Stop::Interrupted),
        "error" => Some(api_failure(None, message.get("errorMessage").text())),
        _ => None,
    }
}

fn purpose(tool: &str, arguments: Json<'_>) -> Option<Purpose> {
    let path = || arguments.get("path").or(arguments.get("file_path")).string();
    Some(match tool {
        "bash" => Purpose::Shell { line: arguments.get("command").string()?, cwd: None, by_person: false },
        "edit" | "write" => Purpose::Edit(vec![(path()?, Change::Modified)]),
        "read" => Purpose::Read { path: path()?, whole: !arguments.get("offset").or(arguments.get("limit")).exists() },
        _ => return None,
    })
}

fn result(record: Record<'_>, message: Json<'_>) -> StepKind {
    let content = message.get("content");
    if !message.get("isError").is_true() {
        return StepKind::Result(CallResult::new(record.text(content), false, Exit::Code(0)));
    }
    let text = content.text();
    let status = text.trim_end().rsplit('\n').next().unwrap_or_default();
    let exit = match status.strip_prefix(EXITED).and_then(|code| code.parse().ok()) {
        Some(code) => Exit::Code(code),
        None if status.starts_with("Command aborted") || status.starts_with("Command timed out") => Exit::Killed,
        None if text.starts_with("Skipped due to") || text.starts_with("Validation failed") => Exit::NeverRan,
        None => Exit::Failure,
    };
    StepKind::Result(CallResult::new(record.text_with(content, without_status), true, exit))
}

fn without_status(content: &[u8]) -> String {
    let text = json::decode_text(content);
    match text.rsplit_once(EXITED) {
        Some((output, code)) if code.trim().parse::<i32>().is_ok() => output.trim_end().to_owned(),
        _ => text,
    }
}

/// A `!command`, which is its own result.
fn persons_command(record: Record<'_>, message: Json<'_>) -> [StepKind; 2] {
    let purpose = Purpose::Shell { line: message.get("command").text(), cwd: None, by_person: true };
    let exit = message.get("exitCode").number().filter(|_| !message.get("cancelled").is_true());
    let result = CallResult::new(record.text(message.get("output")), false, exit.map_or(Exit::Killed, Exit::Code));
    [StepKind::Call(Call { tool: "bash".into(), input: "".into(), purpose }), StepKind::Result(result)]
}
