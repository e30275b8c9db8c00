//! The messages of OpenCode 2. Each has a type of its own, and holds its parts.

use super::message::{Message, Part, Role, ToolPart};
use super::tools;
use crate::agents::reading::{Call, CallResult, Json, Purpose, Record, markup};
use crate::session::{EventKind, Exit, Occasion, Relay, Stop};

pub fn message(id: &str, kind: &str, record: Record<'_>) -> Message {
    let (json, text, metadata) = (record.json, record.json.get("text"), record.json.get("metadata"));
    let of_client = |part| (Role::Client, vec![part]);
    let (role, parts) = match kind {
        "user" | "synthetic" if metadata.get("source").tag() == "goal" => of_client(goal(json)),
        "user" => {
            let skill =
                |skill: Json<'_>| Part::Event(EventKind::Skill { name: skill.get("name").or(skill.get("id")).text() });
            (
                Role::Person,
                std::iter::once(Part::Text(text.text().into())).chain(json.get("skills").items().map(skill)).collect(),
            )
        }
        "assistant" => (Role::Model, json.get("content").items().map(|content| part(record, content)).collect()),
        "synthetic" => of_client(job_ending(record)),
        "shell" => of_client(persons_command(record)),
        "skill" => of_client(Part::Event(EventKind::Skill { name: json.get("name").text() })),
        "compaction" if json.get("status").tag() == "completed" => {
            of_client(Part::Event(EventKind::Compaction { summary: Some(record.text(json.get("summary"))) }))
        }
        "compaction" | "idle" | "system" | "agent-switched" | "model-switched" | "location-switched" => {
            of_client(Part::Ignored)
        }
        other => of_client(Part::Unknown(other.into())),
    };
    let stop = match (kind, json.get("outcome").tag()) {
        ("idle", "interrupted") => Some(Stop::Interrupted),
        ("idle" | "assistant", _) => tools::stop(json.get("error")),
        _ => None,
    };
    Message { stop, parts: parts.into_iter().map(|part| (id.into(), part)).collect(), ..Message::new(id, role, json) }
}

/// A `part` of a reply.
pub fn part(record: Record<'_>, part: Json<'_>) -> Part {
    match part.get("type").tag() {
        "text" if !part.get("text").text().trim().is_empty() => Part::Text(record.text(part.get("text"))),
        "tool" => tools::call(record, part),
        "text" | "reasoning" => Part::Ignored,
        other => Part::Unknown(other.into()),
    }
}

/// `/goal` wraps the person's words in instructions, and repeats them in each reminder, which has no description.
fn goal(json: Json<'_>) -> Part {
    let (text, is_new) = (json.get("text").text(), json.get("description").or(json.get("files")).exists());
    match markup::element(&text, "untrusted_objective").filter(|_| is_new) {
        Some(objective) => Part::Event(EventKind::Said { text: objective.into(), occasion: Occasion::Prompt }),
        None => Part::Event(EventKind::Relayed { text: text.into(), origin: Relay::Notice }),
    }
}

/// Any other text that the client adds only steers the model.
fn job_ending(record: Record<'_>) -> Part {
    let metadata = record.json.get("metadata");
    let Some(job) = metadata.get("shellID").or(metadata.get("childID")).string() else { return Part::Ignored };
    let output = record.text_with(record.json.get("text"), tools::report);
    let failed = metadata.get("state").tag() != "completed";
    Part::JobEnded { job, result: Box::new(CallResult::new(output, failed, tools::exit(metadata))) }
}

fn persons_command(record: Record<'_>) -> Part {
    let json = record.json;
    let exit = match (json.get("exit").number(), json.get("status").tag()) {
        (_, "killed" | "timeout") => Exit::Killed,
        (Some(code), _) => Exit::Code(code),
        (None, _) => Exit::Unrecorded,
    };
    let purpose = Purpose::Shell { line: json.get("command").text(), cwd: None, by_person: true };
    Part::Tool(Box::new(ToolPart {
        id: None,
        started: None,
        ended: None,
        call: Call { tool: "shell".into(), input: "".into(), purpose },
        result: Some(CallResult::new(record.text(json.get("output").get("output")), false, exit)),
        subagent: None,
        shell: None,
    }))
}
