//! One entry of a Vibe 3 session: a message, a call with its result, or a checkpoint.

use super::tools;
use crate::agents::reading::{CallResult, Json, Record, Step, StepList, Tape};
use crate::session::{EventKind, Exit, Occasion, Relay};

pub struct Entry {
    pub id: String,
    pub steps: Vec<Step>,
}

impl Entry {
    pub fn all(record: Record<'_>, list: Json<'_>) -> Vec<Self> {
        list.items().map(|entry| Self::parse(record, entry)).collect()
    }

    pub fn parse(record: Record<'_>, entry: Json<'_>) -> Self {
        let (id, content) = (entry.get("id").text(), entry.get("content"));
        let mut steps = StepList::new(&id, entry.get("createdAt").unix_millis());
        match (entry.get("type").tag(), entry.get("role").tag(), entry.get("source").tag()) {
            ("message", "user", "turn_start") => steps.prompt(&content.text()),
            ("message", "user", "turn_steer") => steps.said(&content.text(), Occasion::MidTurn),
            ("message", "user", _) => steps.relayed(record.text(content), Relay::Notice),
            ("message", "assistant", _) if entry.get("outcome").get("type").tag() != "discarded" => {
                steps.reply(record, content)
            }
            ("effect", ..) => effect(record, entry.get("detail"), entry.get("state"), &mut steps),
            ("checkpoint", ..) if entry.get("kind").tag() == "compaction" => {
                steps.event(EventKind::Compaction { summary: None })
            }
            _ => {}
        }
        Self { id, steps: steps.finish() }
    }
}

fn effect(record: Record<'_>, detail: Json<'_>, state: Json<'_>, steps: &mut StepList) {
    let (tool, input) = (detail.get("toolName").tag(), detail.get("input"));
    steps.call("", tool, record.verbatim(input), tools::purpose(tool, input));
    let facts = state.get("output").get("structured_content");
    let status = state.get("status").tag();
    let exit = match (status, facts.get("returncode").number()) {
        ("pending" | "running" | "blocked", _) => return,
        ("skipped", _) => Exit::NeverRan,
        ("cancelled", _) => Exit::Killed,
        _ if facts.get("timed_out").is_true() => Exit::Killed,
        (_, Some(code)) => Exit::Code(code),
        ("failed", None) => Exit::Failure,
        (_, None) => Exit::Unrecorded,
    };
    let answers = facts.get("answers").items().map(|given| given.get("answer").text()).collect();
    steps.result(
        "",
        CallResult { answers, ..CallResult::new(record.text_with(state, output), status != "completed", exit) },
    );
}

fn output(state: &[u8]) -> String {
    let mut tape = Tape::default();
    let state = tape.parse(state).unwrap_or_default();
    let facts = state.get("output").get("structured_content");
    let streams = [facts.get("stdout"), facts.get("stderr"), facts.get("content"), state.get("error").get("message")];
    match streams.into_iter().filter_map(Json::string).collect::<Vec<_>>().join("\n") {
        text if text.is_empty() => state.get("reason").or(state.get("output").get("content")).text(),
        text => text,
    }
}
