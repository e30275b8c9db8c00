//! The tools of pi and Oh My Pi, and what their results say.

use crate::agents::reading::{Asked, CallResult, Json, Purpose, Record, StepKind, StepList, json, todo};
use crate::session::{Change, EventKind, Exit};

pub const EXITED: &str = "Command exited with code ";

pub fn call(record: Record<'_>, call: Json<'_>, list: &mut StepList) {
    let (tool, arguments) = (call.get("name").tag(), call.get("arguments"));
    match tool {
        // The report with which one of Oh My Pi's subagents ends.
        "yield" => list.event(EventKind::Reply(strings(arguments.get("result").or(arguments)).join("\n").into())),
        _ => list.call(call.get("id").tag(), tool, record.verbatim(arguments), purpose(tool, arguments)),
    }
}

fn strings(value: Json<'_>) -> Vec<String> {
    let inner = value.items().chain(value.fields().map(|(_, field)| field));
    value.string().into_iter().chain(inner.flat_map(strings)).collect()
}

fn is_shell(tool: &str) -> bool {
    matches!(tool, "bash" | "powershell")
}

fn purpose(tool: &str, arguments: Json<'_>) -> Option<Purpose> {
    // Oh My Pi reads and writes addresses such as `pr://140` with the same tools.
    let file = || arguments.get("path").or(arguments.get("file_path")).string().filter(|path| !path.contains("://"));
    Some(match tool {
        _ if is_shell(tool) => Purpose::shell(arguments.get("command"), arguments.get("cwd"))?,
        "edit" | "write" => Purpose::Edit(vec![(file()?, Change::Modified)]),
        "read" => {
            // A selector may follow the name: `cart.py:10-40`.
            let path = file()?;
            let name = path.rfind(['/', '\\']).unwrap_or(0);
            let selector = path[name..].find(':').map(|colon| name + colon);
            let whole = selector.is_none() && !arguments.get("offset").or(arguments.get("limit")).exists();
            Purpose::Read { path: path[..selector.unwrap_or(path.len())].into(), whole }
        }
        "ask" => Purpose::Questions(Asked::all_in(arguments)),
        "task" => {
            let task = arguments.get("tasks").items().next().unwrap_or(arguments);
            Purpose::Subagent(arguments.get("i").or(task.get("description")).or(task.get("name")).text())
        }
        _ => return None,
    })
}

pub fn result(record: Record<'_>, message: Json<'_>, list: &mut StepList) {
    let (tool, content, details) = (message.get("toolName").tag(), message.get("content"), message.get("details"));
    let failed = message.get("isError").is_true();
    let exit = match details.get("exitCode").number() {
        Some(code) => Exit::Code(code),
        None if details.get("async").get("state").tag() == "running" => Exit::Running,
        None if !failed => Exit::Code(0),
        None if details.get("executed").raw() == b"false" => Exit::NeverRan,
        None if details.get("timedOut").is_true() || details.get("__interrupted").is_true() => Exit::Killed,
        None => exit_after(&content.text()),
    };
    let mut result = CallResult::new(record.text_with(content, without_status), failed, exit);
    match tool {
        "edit" | "write" => {
            result.edits = details.get("perFileResults").items().chain([details]).flat_map(edits).collect()
        }
        "ask" if details.get("results").exists() => {
            result.answers = details.get("results").items().map(answer).collect()
        }
        "ask" => result.answers = vec![answer(details)],
        "todo" | "todo_write" if details.get("phases").exists() => {
            let tasks = details.get("phases").items().flat_map(|phase| phase.get("tasks").items());
            let kept = tasks.filter(|task| task.get("status").tag() != "abandoned");
            let todos = kept.map(|task| todo::with_status(task.get("content").text(), task.get("status").tag()));
            list.push(StepKind::Todos(todos.collect()));
        }
        _ => {}
    }
    list.result(message.get("toolCallId").tag(), result);
    nested_calls(record, message, list);
}

/// The calls that a script of code mode made. Of their results, only errors are recorded.
fn nested_calls(record: Record<'_>, message: Json<'_>, list: &mut StepList) {
    let calls = || message.get("nestedCalls").get("calls").items();
    for nested in calls() {
        let error = nested.get("error");
        let result = match nested.get("status").tag() {
            "ok" if calls().count() == 1 => CallResult::new(record.text(message.get("content")), false, Exit::Code(0)),
            "ok" => CallResult::new("".into(), false, Exit::Code(0)),
            "error" => CallResult::new(record.text_with(error, without_status), true, exit_after(&error.text())),
            _ => CallResult::new("".into(), true, Exit::Killed),
        };
        call(record, nested, list);
        list.result(nested.get("id").tag(), result);
    }
}

/// How a call ended that gave this `error`.
fn exit_after(error: &str) -> Exit {
    let status = error.trim_end().rsplit('\n').next().unwrap_or_default();
    match status.strip_prefix(EXITED).and_then(|code| code.parse().ok()) {
        Some(code) => Exit::Code(code),
        None if status.starts_with("Command aborted") || status.starts_with("Command timed out") => Exit::Killed,
        None if error.starts_with("Skipped due to") || error.starts_with("Validation failed") => Exit::NeverRan,
        None => Exit::Failure,
    }
}

/// A command's output without the lines that the client put after it.
fn without_status(content: &[u8]) -> String {
    let mut text = json::decode_text(content);
    for label in [EXITED, "\nWall time: "] {
        if let Some((output, _)) = text.rsplit_once(label).filter(|(_, rest)| !rest.trim_end().contains('\n')) {
            text.truncate(output.trim_end().len());
        }
    }
    text
}

/// Oh My Pi's edits name their files only inside a patch, and again in their results.
fn edits(file: Json<'_>) -> impl Iterator<Item = (String, Change)> {
    let source = file.get("sourcePath").string();
    let change = match file.get("op").tag() {
        "delete" => Change::Deleted,
        op if op == "create" || source.is_some() => Change::Created,
        _ => Change::Modified,
    };
    let path = file.get("path").or(file.get("resolvedPath")).string();
    source.map(|source| (source, Change::Deleted)).into_iter().chain(path.map(|path| (path, change)))
}

/// When the time runs out, the client chooses by itself.
fn answer(asked: Json<'_>) -> String {
    let parts = asked.get("selectedOptions").items().chain([asked.get("customInput"), asked.get("note")]);
    let given = parts.filter_map(Json::string).collect::<Vec<_>>();
    if asked.get("timedOut").is_true() { String::new() } else { given.join(", ") }
}
