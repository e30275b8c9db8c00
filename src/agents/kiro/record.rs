//! The records of Kiro's CLI and of its editor.

use jiff::Timestamp;

use crate::agents::reading::{CallResult, Json, Purpose, Record, Step, StepKind, StepList, Tape, markup, todo};
use crate::session::{Change, EventKind, Exit, Relay, Todo};

pub fn steps(record: Record<'_>) -> Vec<Step> {
    if record.json.get("payload").exists() { editor_record(record) } else { cli_record(record) }
}

fn cli_record(record: Record<'_>) -> Vec<Step> {
    let (kind, data) = (record.json.get("kind").tag(), record.json.get("data"));
    let time = data.get("meta").get("timestamp").number().and_then(|seconds| Timestamp::from_second(seconds).ok());
    let mut steps = StepList::new(data.get("message_id").tag(), time);
    if kind == "Compaction" {
        steps.event(EventKind::Compaction { summary: Some(record.text(data.get("summary"))) });
    }
    for block in data.get("content").items() {
        let body = block.get("data");
        match (kind, block.get("kind").tag()) {
            ("Prompt", "text") => steps.prompt(&body.text()),
            ("AssistantMessage", "text") => steps.reply(record, body),
            (_, "toolUse") => {
                let (tool, input) = (body.get("name").tag(), body.get("input"));
                steps.call(body.get("toolUseId").tag(), tool, record.verbatim(input), purpose(tool, input));
            }
            (_, "toolResult") => cli_result(record, body, &mut steps),
            _ => {}
        }
    }
    steps.finish()
}

fn cli_result(record: Record<'_>, result: Json<'_>, steps: &mut StepList) {
    let facts = result.get("content").items().next().unwrap_or_default().get("data");
    let failed = result.get("status").tag() != "success";
    let status = facts.get("exit_status").tag();
    let exit = match status.rsplit(' ').next().and_then(|code| code.parse().ok()) {
        _ if status.starts_with("signal") => Exit::Killed,
        Some(code) => Exit::Code(code),
        None if failed && facts.text().contains("denied") => Exit::NeverRan,
        None if failed => Exit::Failure,
        None => Exit::Unrecorded,
    };
    steps.result(result.get("toolUseId").tag(), CallResult::new(record.text_with(facts, output), failed, exit));
    // A call names only what changes, and its result has the whole list.
    if facts.get("tasks").is_array() && facts.get("modified_files").is_array() {
        steps.push(StepKind::Todos(facts.get("tasks").items().map(task).collect()));
    }
}

fn task(item: Json<'_>) -> Todo {
    todo::with_status(item.get("task_description").text(), if item.get("completed").is_true() { "done" } else { "" })
}

fn output(recorded: &[u8]) -> String {
    let mut tape = Tape::default();
    let facts = tape.parse(recorded).unwrap_or_default();
    if facts.get("exit_status").exists() {
        return ["stdout", "stderr"]
            .iter()
            .filter_map(|stream| facts.get(stream).string())
            .collect::<Vec<_>>()
            .join("\n");
    }
    facts.string().unwrap_or_else(|| String::from_utf8_lossy(recorded).into())
}

fn editor_record(record: Record<'_>) -> Vec<Step> {
    let payload = record.json.get("payload");
    let (content, call_id) = (payload.get("content"), payload.get("toolCallId").tag());
    let mut steps = StepList::new(record.json.get("id").tag(), record.json.get("timestamp").time());
    match (payload.get("type").tag(), payload.get("operationType").tag()) {
        ("user", _) if payload.get("_meta").get("kiro").get("syntheticUserMessageReason").exists() => {
            steps.relayed(record.text(content), Relay::Notice);
        }
        ("user", _) => steps.prompt(&content.text()),
        ("assistant", "" | "Say") if !payload.get("parentExecutionId").exists() => steps.reply(record, content),
        ("tool_call", _) => {
            let (tool, input) = (payload.get("toolName").tag(), payload.get("args"));
            steps.call(call_id, tool, record.verbatim(input), purpose(tool, input));
        }
        ("tool_result", _) => {
            let failed = payload.get("success").raw() == b"false";
            let code = content
                .text()
                .trim_end()
                .rsplit('\n')
                .next()
                .and_then(|last| markup::number_after(last, "Exit Code: "));
            let exit = code.map_or(if failed { Exit::Failure } else { Exit::Unrecorded }, Exit::Code);
            steps.result(call_id, CallResult::new(record.text(content), failed, exit));
        }
        _ => {}
    }
    steps.finish()
}

fn purpose(tool: &str, input: Json<'_>) -> Option<Purpose> {
    match tool {
        "shell" | "execute_bash" | "execute_pwsh" => {
            Purpose::shell(input.get("command"), input.get("working_dir").or(input.get("cwd")))
        }
        "write" | "fs_write" | "fs_append" | "str_replace" => Purpose::edit(input.get("path"), Change::Modified),
        "delete_file" => Purpose::edit(input.get("targetFile").or(input.get("path")), Change::Deleted),
        "read_file" => Purpose::read(input.get("path"), input.get("start_line")),
        _ => None,
    }
}
