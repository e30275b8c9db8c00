//! One row of Goose's `messages` table.

use jiff::Timestamp;

use crate::agents::reading::{CallResult, Database, Json, Purpose, Record, Step, StepKind, StepList, Tape, todo};
use crate::error::Result;
use crate::session::{Change, Exit, Text, Todo};

pub enum Message {
    /// The person's words, or the results of calls.
    Prompt(Vec<Step>),
    Reply(Vec<Step>),
    /// `/compact` and its like.
    ClientCommand,
    /// Text that only the model sees, with its id and time: a summary, or a reminder.
    HiddenPrompt(String, Option<Timestamp>, Text),
    HiddenReply,
    Hidden,
}

impl Message {
    /// `None` for a row that is not JSON.
    pub fn read(database: &Database, row: i64) -> Result<Option<Self>> {
        // A compaction writes every row anew, under another number.
        let sql = "SELECT coalesce(message_id, 'row-' || id), role, created_timestamp, coalesce(metadata_json, '') \
                   FROM messages WHERE id = ?";
        let found = database.query(sql, [row], |row| <(String, String, i64, String)>::try_from(row))?.pop();
        let Some((id, role, seconds, metadata)) = found else { return Ok(None) };
        let mut tape = Tape::default();
        let (metadata, time) =
            (tape.parse(metadata.as_bytes()).unwrap_or_default(), Timestamp::from_second(seconds).ok());
        database.record("SELECT content_json FROM messages WHERE id = ?", row, |record| {
            match (role.as_str(), metadata.get("userVisible").raw() == b"false") {
                _ if metadata.get("turnContext").is_true() => Self::Hidden,
                ("user", true) => Self::HiddenPrompt(id, time, record.text(record.json)),
                (_, true) => Self::HiddenReply,
                ("user", false) => prompt(record, StepList::new(id, time)),
                (_, false) => reply(record, metadata.get("usage"), StepList::new(id, time)),
            }
        })
    }
}

fn prompt(record: Record<'_>, mut steps: StepList) -> Message {
    let texts = record.json.items().filter(|block| block.get("type").tag() == "text" && is_for_person(*block));
    let text = texts.map(Json::text).collect::<Vec<_>>().join("\n");
    if matches!(text.trim(), "/compact" | "/summarize" | "/clear" | "/prompts" | "/doctor") {
        return Message::ClientCommand;
    }
    for block in record.json.items().filter(|block| block.get("type").tag() == "toolResponse") {
        steps.result(block.get("id").tag(), result(record, block.get("toolResult")));
    }
    steps.prompt(&text);
    Message::Prompt(steps.finish())
}

/// A block may be addressed to the model alone.
fn is_for_person(block: Json<'_>) -> bool {
    let audience = block.get("annotations").get("audience");
    !audience.exists() || audience.items().any(|reader| reader.tag() == "user")
}

fn reply(record: Record<'_>, usage: Json<'_>, mut steps: StepList) -> Message {
    for block in record.json.items() {
        match block.get("type").tag() {
            "text" => steps.reply(record, block.get("text")),
            "toolRequest" => {
                let call = block.get("toolCall").get("value");
                let (tool, arguments) = (call.get("name").tag(), call.get("arguments"));
                steps.call(block.get("id").tag(), tool, record.verbatim(arguments), purpose(tool, arguments));
            }
            _ => {}
        }
    }
    if let Some(tokens) = usage.get("totalTokens").number() {
        steps.push(StepKind::Size(tokens));
    }
    Message::Reply(steps.finish())
}

fn purpose(tool: &str, arguments: Json<'_>) -> Option<Purpose> {
    let (path, command) = (arguments.get("path"), arguments.get("command"));
    match (tool.trim_start_matches("developer__"), command.tag()) {
        ("shell", _) => Purpose::shell(command, Json::default()),
        ("text_editor", "view") => Purpose::read(path, arguments.get("view_range")),
        ("edit" | "write" | "text_editor", _) => Purpose::edit(path, Change::Modified),
        ("delegate", _) => Some(Purpose::Subagent(arguments.get("instructions").text())),
        ("todo__todo_write", _) => {
            Some(Purpose::Todos(arguments.get("content").text().lines().filter_map(task).collect()))
        }
        _ => None,
    }
}

/// A line of a Markdown checklist.
fn task(line: &str) -> Option<Todo> {
    let (mark, text) = line.trim_start().strip_prefix(['-', '*'])?.trim_start().strip_prefix('[')?.split_once("] ")?;
    let status = if mark.eq_ignore_ascii_case("x") { "completed" } else { "pending" };
    (mark.len() <= 1).then(|| todo::with_status(text.trim().into(), status))
}

fn result(record: Record<'_>, outcome: Json<'_>) -> CallResult {
    let value = outcome.get("value");
    let content = value.get("content").or(value).or(outcome.get("error"));
    let failed = value.get("isError").is_true() || outcome.get("status").tag() == "error";
    let exit = match value.get("structuredContent").get("exit_code").number() {
        Some(code) => Exit::Code(code),
        None if failed && content.text().starts_with("The user has declined") => Exit::NeverRan,
        None if failed => Exit::Failure,
        None => Exit::Unrecorded,
    };
    CallResult::new(record.text(content), failed, exit)
}
