//! OpenCode's tool calls and errors. Version 2 renamed some fields and tools, and kept their shape.

use super::message::{Part, ToolPart};
use crate::agents::reading::{Asked, Call, CallResult, Json, Purpose, Record, api_failure, json, markup, todo};
use crate::session::{Change, Exit, Stop};

/// A `part` of `record` that holds a call.
pub fn call(record: Record<'_>, part: Json<'_>) -> Part {
    let (tool, state) = (part.get("tool").or(part.get("name")).tag(), part.get("state"));
    let (time, metadata) = (state.get("time").or(part.get("time")), state.get("metadata"));
    let purpose = purpose(tool, state).unwrap_or(Purpose::Other);
    let delegates = matches!(purpose, Purpose::Subagent(_));
    Part::Tool(Box::new(ToolPart {
        id: part.get("callID").or(part.get("id")).string(),
        started: time.get("start").or(time.get("created")).unix_millis(),
        ended: time.get("end").or(time.get("completed")).unix_millis(),
        call: Call { tool: tool.into(), input: record.verbatim(state.get("input")), purpose },
        result: result(record, state, if delegates { report } else { output }),
        subagent: metadata.get("sessionId").or(metadata.get("sessionID")).string().filter(|_| delegates),
        shell: metadata.get("shellID").string(),
    }))
}

fn purpose(tool: &str, state: Json<'_>) -> Option<Purpose> {
    let (input, metadata) = (state.get("input"), state.get("metadata"));
    let path = input.get("filePath").or(input.get("path"));
    let is_new = || metadata.get("exists").raw() == b"false" || state.get("content").text().starts_with("Created file");
    Some(match tool {
        "bash" | "shell" => Purpose::shell(input.get("command"), input.get("workdir"))?,
        "write" if is_new() => Purpose::edit(path, Change::Created)?,
        "write" | "edit" | "multiedit" => Purpose::edit(path, Change::Modified)?,
        "apply_patch" | "patch" => Purpose::Edit(metadata.get("files").items().filter_map(patched).flatten().collect()),
        "read" => Purpose::read(path, input.get("offset").or(input.get("limit")))?,
        "skill" => Purpose::Skill(input.get("name").or(input.get("id")).string()?),
        "question" => Purpose::Questions(Asked::all_in(input)),
        "task" | "subagent" => Purpose::Subagent(input.get("description").text()),
        "todowrite" => Purpose::Todos(todo::all_in(input.get("todos"), "content")),
        _ => return None,
    })
}

fn patched(file: Json<'_>) -> Option<Vec<(String, Change)>> {
    let path = file.get("filePath").or(file.get("file")).string()?;
    Some(match (file.get("type").or(file.get("status")).tag(), file.get("movePath").string()) {
        (_, Some(destination)) => vec![(path, Change::Deleted), (destination, Change::Created)],
        ("add" | "added", _) => vec![(path, Change::Created)],
        ("delete" | "deleted", _) => vec![(path, Change::Deleted)],
        _ => vec![(path, Change::Modified)],
    })
}

fn result(record: Record<'_>, state: Json<'_>, decode: fn(&[u8]) -> String) -> Option<CallResult> {
    let metadata = state.get("metadata");
    match state.get("status").tag() {
        "completed" => {
            let labels = |answer: Json<'_>| answer.items().map(Json::text).collect::<Vec<_>>().join(", ");
            let answers = metadata.get("answers").items().map(labels).collect();
            let output = record.text_with(state.get("output").or(state.get("content")), decode);
            Some(CallResult { answers, ..CallResult::new(output, false, exit(metadata)) })
        }
        "error" => {
            let error = error_message(state);
            let rejection = match state.get("error").get("type").tag() {
                // Unless a rule refused it, the message is the person's.
                "permission.rejected" => Some(error.as_str()).filter(|error| !error.starts_with("Permission denied")),
                _ => error.split_once("with the following feedback:").filter(|_| was_denied(state)).map(|(_, why)| why),
            };
            let rejection = rejection.map(|reason| reason.trim().to_owned());
            // A command that ran, however badly, counts as completed.
            let was_aborted = error.contains("aborted") || state.get("error").get("type").tag() == "aborted";
            let exit = if was_aborted && !was_denied(state) { Exit::Killed } else { Exit::NeverRan };
            Some(CallResult { rejection, ..CallResult::new(error.into(), true, exit) })
        }
        _ => None,
    }
}

/// How a command ended, by the `metadata` of its result.
pub fn exit(metadata: Json<'_>) -> Exit {
    let code = metadata.get("exit");
    let was_cut_off = metadata.get("timeout").is_true()
        || metadata.get("signal").is_string()
        || metadata.get("state").tag() == "cancelled";
    match code.number() {
        _ if was_cut_off || code.raw() == b"null" => Exit::Killed,
        Some(code) => Exit::Code(code),
        None if metadata.get("status").tag() == "running" => Exit::Running,
        None => Exit::Unrecorded,
    }
}

/// A tool's output, without the line that version 2 puts after a failed command's.
fn output(content: &[u8]) -> String {
    without_status(&json::decode_text(content))
}

fn without_status(text: &str) -> String {
    match text.rsplit_once("\nExited with code ") {
        Some((output, code)) if code.parse::<i32>().is_ok() => output.into(),
        _ => text.into(),
    }
}

/// What a subagent or a background shell gave, without the element around it.
pub fn report(content: &[u8]) -> String {
    let text = json::decode_text(content);
    let after_opening_line = || Some(text.strip_prefix('<')?.split_once(">\n")?.1.rsplit_once("\n</")?.0);
    without_status(markup::element(&text, "task_result").or_else(after_opening_line).unwrap_or(&text))
}

fn error_message(state: Json<'_>) -> String {
    state.get("error").get("message").or(state.get("error")).text()
}

pub fn was_denied(state: Json<'_>) -> bool {
    let error = error_message(state);
    let refusals =
        ["The user rejected permission", "The user has specified a rule", "The user declined", "Permission denied:"];
    state.get("error").get("type").tag() == "permission.rejected" || refusals.iter().any(|it| error.starts_with(it))
}

pub fn stop(error: Json<'_>) -> Option<Stop> {
    let (name, details) = (error.get("name").or(error.get("type")).string()?, error.get("data").or(error));
    let status = details.get("statusCode").or(details.get("status")).number();
    Some(match name.as_str() {
        "MessageAbortedError" | "aborted" => Stop::Interrupted,
        _ => api_failure(status, details.get("message").string().unwrap_or(name)),
    })
}
