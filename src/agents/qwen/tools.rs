//! Qwen Code's tools, and what their results say.

use crate::agents::reading::{Asked, CallResult, Json, Purpose, Record, json, todo};
use crate::session::{Change, Exit};

pub fn purpose(record: Record<'_>, tool: &str, arguments: Json<'_>) -> Option<Purpose> {
    let path = arguments.get("file_path").or(arguments.get("absolute_path"));
    Some(match tool {
        "run_shell_command" => Purpose::shell(arguments.get("command"), arguments.get("directory"))?,
        "edit" | "replace" | "write_file" => Purpose::edit(path, Change::Modified)?,
        "read_file" => Purpose::read(path, arguments.get("offset").or(arguments.get("limit")))?,
        "skill" => Purpose::Skill(arguments.get("skill").string()?),
        "ask_user_question" => Purpose::Questions(Asked::all_in(arguments)),
        "exit_plan_mode" => Purpose::Plan(record.text(arguments.get("plan"))),
        "agent" | "task" => Purpose::Subagent(arguments.get("description").text()),
        "todo_write" => Purpose::Todos(todo::all_in(arguments.get("todos"), "content")),
        _ => return None,
    })
}

/// The result in `response`, of which the record's `toolCallResult` tells more.
pub fn result(record: Record<'_>, response: Json<'_>) -> CallResult {
    let (told, outcome) = (response.get("output").or(response.get("error")), record.json.get("toolCallResult"));
    let (display, failed) = (outcome.get("resultDisplay"), response.get("error").exists());
    let stated = || told.text().rsplit_once("\nExit Code: ")?.1.lines().next()?.parse().ok();
    let exit = match (display.get("type").tag(), display.get("outcome").tag()) {
        // A command that was cut off is recorded with the code 0.
        ("shell_result", "timed_out" | "cancelled") => Exit::Killed,
        ("shell_result", _) if display.get("signal").exists() => Exit::Killed,
        ("shell_result", _) => display.get("exitCode").number().map_or(Exit::Unrecorded, Exit::Code),
        ("task_execution", _) if matches!(display.get("status").tag(), "running" | "background") => Exit::Running,
        _ if background_shell(record).is_some() => Exit::Running,
        _ => stated().map_or(if failed { Exit::NeverRan } else { Exit::Unrecorded }, Exit::Code),
    };
    let output = match display.get("type").tag() {
        "shell_result" => record.text(display.get("output")),
        _ => record.text_with(told, command_output),
    };
    let answers = display.get("answers").items().map(|given| given.get("answer").text()).collect();
    CallResult { answers, ..CallResult::new(output, failed || outcome.get("status").tag() == "cancelled", exit) }
}

/// The id of the shell that a result's command went on in.
pub fn background_shell(record: Record<'_>) -> Option<String> {
    let display = record.json.get("toolCallResult").get("resultDisplay").tag();
    Some(display.strip_prefix("Background shell ")?.split_once(" started")?.0.into())
}

/// The model is told a command's output among labelled lines.
fn command_output(told: &[u8]) -> String {
    let text = json::decode_text(told);
    let output =
        || Some(text.strip_prefix("Command: ")?.split_once("\nOutput: ")?.1.rsplit_once("\nError: ")?.0.into());
    output().unwrap_or(text)
}
