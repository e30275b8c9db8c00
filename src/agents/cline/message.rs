//! The messages of a Cline session.

use crate::agents::reading::{
    Asked, CallResult, Json, Message, Purpose, Record, Step, StepKind, StepList, json, markup, patch,
};
use crate::session::{Change, EventKind, Exit, Occasion, Relay};
use crate::text::prose;

pub fn steps(record: Record<'_>) -> Vec<Step> {
    let json = record.json;
    let mut list = StepList::new(json.get("id").tag(), json.get("ts").unix_millis());
    for block in json.get("content").items() {
        match (block.get("type").tag(), json.get("role").tag()) {
            ("text", "assistant") => list.reply(record, block.get("text")),
            ("text", _) => prompt(&block.text()).events(Occasion::Prompt).for_each(|kind| list.event(kind)),
            ("tool_use", _) => call(record, block, &mut list),
            ("tool_result", _) => result(record, block, &mut list),
            _ => {}
        }
    }
    list.size(json.get("metrics").total(&["inputTokens", "outputTokens"]));
    list.finish()
}

/// The client wraps all that the person sends. Text without that wrapping is its own, or a hook's.
fn prompt(text: &str) -> Message {
    let sent = text.split_once("<user_input").filter(|(before, _)| !before.contains("<hook_context"));
    let inside = sent.and_then(|(_, rest)| Some(rest.split_once('>')?.1.rsplit_once("</user_input>")?.0));
    let Some(inside) = inside.or(text.starts_with("<user_command").then_some(text)) else { return Message::default() };
    let inside = markup::without_elements(inside, |name| name == "mode_notice");
    let command = || {
        let (before, rest) = inside.split_once("<user_command slash=\"")?;
        let (name, rest) = rest.split_once("\">")?;
        let (template, after) = rest.rsplit_once("</user_command>")?;
        Some(Message::typed(&format!("{before}/{name}{after}")).with(Relay::Template, template))
    };
    command().unwrap_or_else(|| Message::typed(&inside))
}

/// One call can run several commands or read several files. Each becomes a call of its own.
fn id_of_item(call: Json<'_>, place: usize) -> String {
    if place == 0 { call.text() } else { format!("{}/{place}", call.tag()) }
}

fn call(record: Record<'_>, block: Json<'_>, list: &mut StepList) {
    let (tool, input) = (block.get("name").tag(), block.get("input"));
    let each = |items: Json<'_>, purpose: fn(Json<'_>) -> Option<Purpose>| match items.is_array() {
        true => items.items().map(purpose).collect(),
        false => vec![purpose(items)],
    };
    let purposes = match tool {
        // A headless run's last words.
        "submit_and_exit" => return list.reply(record, input.get("summary")),
        "run_commands" => each(input.get("commands").or(input.get("command")).or(input), shell),
        "read_files" => each(input.get("files").or(input), |file| {
            Purpose::read(file.get("path").or(file), file.get("start_line").or(file.get("end_line")))
        }),
        "editor" => vec![Purpose::edit(input.get("path"), Change::Modified)],
        "apply_patch" => vec![Some(Purpose::Edit(patch::changes(&input.get("input").or(input).text())))],
        "skills" => vec![input.get("skill").string().map(Purpose::Skill)],
        "ask_question" => vec![Some(Purpose::Questions(vec![Asked::of(input)]))],
        "spawn_agent" => vec![Some(Purpose::Subagent(input.get("task").text()))],
        _ => vec![None],
    };
    for (place, purpose) in purposes.into_iter().enumerate() {
        list.call(&id_of_item(block.get("id"), place), tool, record.verbatim(input), purpose);
    }
}

/// A line, or a program with its arguments.
fn shell(command: Json<'_>) -> Option<Purpose> {
    let arguments = command.get("args").items().map(|word| prose::shell_word(&word.text()));
    let words: Vec<_> = std::iter::once(command.get("command").or(command).string()?).chain(arguments).collect();
    Some(Purpose::Shell { line: words.join(" "), cwd: None, by_person: false })
}

fn result(record: Record<'_>, block: Json<'_>, list: &mut StepList) {
    let (id, content) = (block.get("tool_use_id"), block.get("content"));
    let items: Vec<_> = content.items().filter(|item| item.get("success").exists()).collect();
    for (place, item) in items.iter().enumerate() {
        let (failed, error) = (!item.get("success").is_true(), item.get("error").text());
        let exit = match markup::number_after(&error, "exited with code ") {
            Some(code) => Exit::Code(code),
            None if !failed => Exit::Code(0),
            None if error.contains("timed out") || error.contains("abort") => Exit::Killed,
            None => Exit::Failure,
        };
        list.result(
            &id_of_item(id, place),
            CallResult::new(record.text_with(item.get("result"), without_status), failed, exit),
        );
    }
    if items.is_empty() {
        // An edit's result is a document inside a string.
        let failed =
            block.get("is_error").is_true() || json::embedded(content, |it| it.get("success").raw() == b"false");
        let is_answer = block.get("name").tag() == "ask_question" && !failed;
        let answers = if is_answer { vec![content.text()] } else { Vec::new() };
        let exit = if failed { Exit::NeverRan } else { Exit::Unrecorded };
        list.result(id.tag(), CallResult { answers, ..CallResult::new(record.text(content), failed, exit) });
    }
}

fn without_status(result: &[u8]) -> String {
    let text = json::decode_text(result);
    match text.strip_prefix("[Command exited with code ").and_then(|rest| rest.split_once(']')) {
        Some((_, output)) => output.trim_start().into(),
        None => text,
    }
}

/// The summary in a compaction's file, whose time is that of `message`.
pub fn compaction(message: Json<'_>) -> Step {
    let metadata = message.get("metadata");
    let summary = metadata.get("summary").string().map(Into::into);
    Step::new(
        "compaction",
        metadata.get("generatedAt").unix_millis(),
        StepKind::Event(EventKind::Compaction { summary }),
    )
}
