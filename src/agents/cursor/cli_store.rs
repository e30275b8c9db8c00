//! The database that the CLI keeps for each conversation. Its JSON blobs are the messages, in the order of their rows.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::message::{self, Message, Wrapping};
use super::tools::{self, TodoChange};
use crate::agents::reading::{CallResult, Database, Json, Record, StepList, Tape, json, markup};
use crate::agents::stepwise::{Extent, FEW_MESSAGES, Reading, if_newer};
use crate::error::Result;
use crate::session::{EventKind, Exit};

pub const FILE: &str = "store.db";
const NEWEST_VERSION: u32 = 1;
const BLOB: &str = "SELECT data FROM blobs WHERE rowid = ?";

/// The file beside the database.
#[derive(Default)]
pub struct Meta {
    pub cwd: Option<PathBuf>,
    pub updated: Option<Timestamp>,
    /// Whether it is a subagent's, or was left without a word.
    pub is_unlisted: bool,
    version: Option<u32>,
}

impl Meta {
    pub fn beside(path: &Path) -> Self {
        json::of_file(&path.with_file_name("meta.json"), |meta| Self {
            cwd: meta.get("cwd").string().map(Into::into),
            updated: meta.get("updatedAtMs").unix_millis(),
            is_unlisted: meta.get("isSubagent").is_true() || meta.get("hasConversation").raw() == b"false",
            version: meta.get("schemaVersion").number(),
        })
        .unwrap_or_default()
    }
}

pub fn read(path: &Path, extent: Extent<'_>) -> Result<Reading> {
    let database = Database::open(path)?;
    let order = if matches!(extent, Extent::End) { "DESC" } else { "ASC" };
    let most = if extent.is_whole() { -1 } else { FEW_MESSAGES as i64 };
    // The other blobs are protobuf.
    let sql = format!("SELECT rowid FROM blobs WHERE hex(substr(data, 1, 1)) = '7B' ORDER BY rowid {order} LIMIT ?");
    let mut rows = database.query(&sql, [most], |row| row.get::<_, i64>(0))?;
    rows.sort_unstable();

    let (mut messages, mut skipped_records, mut questions) = (Vec::new(), 0, Questions::new());
    for row in rows {
        match database.record(BLOB, row, |record| parse(record, row, &mut questions))? {
            Some(message) => messages.push(message),
            None => skipped_records += 1,
        }
    }
    let meta = Meta::beside(path);
    let title = database.record("SELECT unhex(value) FROM meta WHERE key = ?", "0", |it| it.json.get("name").string());
    let mut reading = Reading {
        steps: message::steps_of(messages),
        skipped_records,
        cwd: meta.cwd,
        title: title.ok().flatten().flatten(),
        unknown_version: if_newer(meta.version, NEWEST_VERSION),
        ..Reading::default()
    };
    reading.end_at(meta.updated);
    Ok(reading)
}

/// The arguments of each call that asked the person, by its id. The answers name only the ids of options.
type Questions = HashMap<String, Vec<u8>>;

fn parse(record: Record<'_>, row: i64, questions: &mut Questions) -> Message {
    let (content, options) = (record.json.get("content"), record.json.get("providerOptions").get("cursor"));
    let mut steps = StepList::new(format!("row-{row}"), None);
    let mut todos = None;
    let role = record.json.get("role").tag();
    match role {
        "user" if options.get("isSummary").is_true() => {
            steps.event(EventKind::Compaction { summary: Some(record.text(content)) })
        }
        "user" => message::in_persons_role(&content.text(), Wrapping::Always, &mut steps),
        "assistant" if content.is_string() => steps.reply(record, content),
        _ => {}
    }
    for block in content.items() {
        // An id can hold a line break, which stays escaped here.
        let id = block.get("toolCallId").tag();
        match block.get("type").tag() {
            "text" if role == "assistant" => steps.reply(record, block.get("text")),
            "tool-call" => {
                let (tool, arguments) = tools::unwrapped(block.get("toolName").tag(), block.get("args"));
                steps.call(id, tool, record.verbatim(arguments), tools::purpose(tool, arguments));
                todos = TodoChange::asked(tool, arguments).or(todos);
                if tool == "AskQuestion" {
                    questions.insert(id.into(), arguments.raw().into());
                }
            }
            "tool-result" => {
                let own = block.get("providerOptions").get("cursor").or(options);
                let outcome = own.get("highLevelToolCallResult").get("output");
                let asked = questions.get(id).map_or(&[][..], Vec::as_slice);
                let answers = tools::answers(Tape::default().parse(asked).unwrap_or_default(), outcome.get("success"));
                steps.result(id, CallResult { answers, ..result(record, block.get("result"), outcome) });
                todos = TodoChange::whole(outcome.get("success").get("todos")).or(todos);
            }
            _ => {}
        }
    }
    Message { steps: steps.finish(), todos }
}

fn result(record: Record<'_>, text: Json<'_>, outcome: Json<'_>) -> CallResult {
    let is = |kind| outcome.get(kind).exists();
    let stated = text
        .undecoded()
        .strip_prefix(b"Exit code: ")
        .and_then(|rest| markup::number_after(&String::from_utf8_lossy(&rest[..rest.len().min(12)]), ""));
    let facts = outcome.get("success").or(outcome.get("failure"));
    let failed = is("failure") || is("error") || is("rejected") || is("permissionDenied");
    let exit = match facts.get("exitCode").number().or(stated) {
        _ if is("rejected") || is("permissionDenied") => Exit::NeverRan,
        _ if outcome.get("isBackground").is_true() => Exit::Running,
        _ if is("timeout") || facts.get("aborted").is_true() => Exit::Killed,
        Some(code) => Exit::Code(code),
        None if failed => Exit::Failure,
        None => Exit::Unrecorded,
    };
    CallResult::new(record.text_with(text, printed), failed, exit)
}

/// A command's output stands in a fence, between the client's own sentences.
fn printed(recorded: &[u8]) -> String {
    let text = json::decode_text(recorded);
    let fenced = text.strip_prefix("Exit code: ").and_then(|rest| rest.split_once("```\n")?.1.rsplit_once("```"));
    fenced.map_or(&*text, |(output, _)| output).into()
}
