//! The records of a Qwen Code session.

use super::tools;
use crate::agents::reading::{CallResult, Json, Message, Record, Step, StepKind, StepList, api_failure, json, markup};
use crate::session::{EventKind, Exit, Occasion, Relay};

/// Each record's subtype, or else its type.
pub const KINDS: &str = "user assistant tool_result chat_compression slash_command ui_telemetry at_command \
    attribution_snapshot notification background_task_completed cron mid_turn_user_message realtime_message custom_title \
    parent_session rewind agent_* file_history_snapshot session_* omni_recall branch_checkpoint goal_* turn_result \
    user_text_elements";

pub fn kind(record: Json<'_>) -> String {
    record.get("subtype").or(record.get("type")).text()
}

pub struct Entry {
    pub id: String,
    pub branch: Option<String>,
    pub steps: Vec<Step>,
    pub note: Option<Box<Note>>,
}

/// What a record says that is no step by itself.
pub enum Note {
    Title(String),
    /// Everything after the record with this id was taken back.
    Rewind(String),
    JobStarted {
        job: String,
        call: String,
    },
    JobsEnded(Vec<(String, CallResult)>),
}

impl Entry {
    pub fn parse(record: Record<'_>) -> Self {
        let json = record.json;
        let (parts, payload) = (json.get("message").get("parts"), json.get("systemPayload"));
        let mut list = StepList::new(json.get("uuid").tag(), json.get("timestamp").time());
        let mut note = None;
        match (json.get("type").tag(), json.get("subtype").tag()) {
            // The first releases recorded no provenance.
            ("user", subtype)
                if matches!(
                    (json.get("provenance").tag(), subtype),
                    ("real_user", _) | ("", "" | "mid_turn_user_message")
                ) =>
            {
                let occasion = if subtype == "mid_turn_user_message" { Occasion::MidTurn } else { Occasion::Prompt };
                prompt(parts, payload.get("displayText")).events(occasion).for_each(|kind| list.event(kind));
            }
            ("user", _) => {
                list.relayed(record.text(parts), Relay::Notice);
                note =
                    Some(Note::JobsEnded(parts.text().split("<task-notification>").filter_map(job_ending).collect()));
            }
            ("assistant", _) => reply(record, &mut list),
            ("tool_result", _) => {
                for response in parts.items().map(|part| part.get("functionResponse")).filter(|it| it.exists()) {
                    let call = response.get("id").text();
                    list.result(&call, tools::result(record, response.get("response")));
                    note = tools::background_shell(record).map(|job| Note::JobStarted { job, call });
                }
            }
            (_, "chat_compression") => {
                let opening = payload.get("compressedHistory").items().next().unwrap_or_default();
                list.event(EventKind::Compaction { summary: Some(record.text_with(opening.get("parts"), summary)) });
                if let Some(size) = payload.get("info").get("newTokenCount").number() {
                    list.push(StepKind::Estimate(size));
                }
            }
            (_, "ui_telemetry") => failure(payload.get("uiEvent"), json.get("sessionId").tag(), &mut list),
            (_, "custom_title") => note = payload.get("customTitle").string().map(Note::Title),
            (_, "rewind") => note = Some(Note::Rewind(json.get("parentUuid").text())),
            _ => {}
        }
        let (id, branch) = (json.get("uuid").text(), json.get("gitBranch").string());
        Self { id, branch, steps: list.finish(), note: note.map(Box::new) }
    }
}

/// The model's first part is the person's, unless a slash command expanded. The others are files and hooks' text.
fn prompt(parts: Json<'_>, shown: Json<'_>) -> Message {
    let sent = parts.items().next().unwrap_or_default().text();
    match shown.string() {
        Some(line) if line.starts_with('/') && line.trim() != sent.trim() => {
            Message::typed(&line).with(Relay::Template, &sent)
        }
        shown => Message::typed(&shown.unwrap_or(sent)),
    }
}

fn reply(record: Record<'_>, list: &mut StepList) {
    for part in record.json.get("message").get("parts").items().filter(|part| !part.get("thought").is_true()) {
        list.reply(record, part.get("text"));
        let call = part.get("functionCall");
        if call.exists() {
            // A tool that the model had to search for is called through another.
            let wrapped = call.get("name").tag() == "tool_call";
            let (name, arguments) = match call.get("args") {
                inner if wrapped => (inner.get("name").tag(), inner.get("arguments")),
                arguments => (call.get("name").tag(), arguments),
            };
            list.call(call.get("id").tag(), name, record.verbatim(arguments), tools::purpose(record, name, arguments));
        }
    }
    list.size(record.json.get("usageMetadata").get("totalTokenCount").number().unwrap_or(0));
}

/// A failed request is recorded only as telemetry. Those of side jobs, such as a title, have other prompt ids.
fn failure(event: Json<'_>, session: &str, list: &mut StepList) {
    let is_main = event.get("prompt_id").tag().strip_prefix(session).is_some_and(|rest| rest.starts_with("####"));
    if event.get("event.name").tag() == "qwen-code.api_error" && is_main {
        list.event(EventKind::Stop(api_failure(event.get("status_code").number(), event.get("error_message").text())));
    }
}

fn job_ending(notice: &str) -> Option<(String, CallResult)> {
    let code = markup::element(notice, "exit-code").and_then(|code| code.parse().ok());
    let result = CallResult::new("".into(), false, code.map_or(Exit::Killed, Exit::Code));
    Some((markup::element(notice, "task-id")?.into(), result))
}

fn summary(parts: &[u8]) -> String {
    let text = json::decode_text(parts);
    markup::element(&text, "state_snapshot").map(str::to_owned).unwrap_or(text)
}
