//! The records of a Droid session.

use crate::agents::reading::{
    Asked, CallResult, Json, Purpose, Record, Step, StepKind, StepList, json, markup, patch, todo,
};
use crate::session::{Change, EventKind, Exit, Stop, Todo};

const EXITED: &str = "[Process exited with code ";

pub fn steps(record: Record<'_>) -> Vec<Step> {
    let json = record.json;
    let mut steps = StepList::new(json.get("id").or(json.get("turnId")).tag(), json.get("timestamp").time());
    match json.get("type").tag() {
        "message" => message(record, json.get("message"), &mut steps),
        "todo_state" => steps.push(StepKind::Todos(todos(json.get("todos").get("todos").or(json.get("todos"))))),
        "compaction_state" => {
            steps.event(EventKind::Compaction { summary: Some(record.text(json.get("summaryText"))) })
        }
        "agent_turn_outcome" if json.get("reason").tag() == "cancelled" => {
            steps.event(EventKind::Stop(Stop::Interrupted))
        }
        _ => {}
    }
    steps.finish()
}

fn message(record: Record<'_>, message: Json<'_>, steps: &mut StepList) {
    let content = message.get("content");
    // What only one side sees is the client's: context for the model, or a notice for the person.
    let is_spoken = matches!(message.get("visibility").tag(), "" | "both");
    let is_agents = message.get("role").tag() == "assistant";
    for block in content.items() {
        match block.get("type").tag() {
            "text" if is_agents && is_spoken => steps.reply(record, block.get("text")),
            "tool_use" => {
                let (tool, input) = (block.get("name").tag(), block.get("input"));
                steps.call(block.get("id").tag(), tool, record.verbatim(input), purpose(tool, input));
            }
            "tool_result" => result(record, block, steps),
            _ => {}
        }
    }
    if is_spoken && message.get("role").tag() == "user" {
        match &*markup::without_elements(&content.text(), |name| name.starts_with("system-")) {
            "Request cancelled by user" | "Request interrupted by user" => {
                steps.event(EventKind::Stop(Stop::Interrupted))
            }
            typed => steps.prompt(typed),
        }
    }
}

fn purpose(tool: &str, input: Json<'_>) -> Option<Purpose> {
    match tool {
        "Execute" => Purpose::shell(input.get("command"), Json::default()),
        "Read" => Purpose::read(input.get("file_path"), input.get("offset").or(input.get("limit"))),
        "Edit" | "MultiEdit" | "Create" => Purpose::edit(input.get("file_path"), Change::Modified),
        "ApplyPatch" => Some(Purpose::Edit(patch::changes(&input.get("input").or(input.get("patch")).text()))),
        "TodoWrite" => Some(Purpose::Todos(todos(input.get("todos")))),
        "AskUser" => Some(Purpose::Questions(
            marked(&input.get("questionnaire").text(), "[question]").map(Asked::from).collect(),
        )),
        "ExitSpecMode" => input.get("plan").string().map(|plan| Purpose::Plan(plan.into())),
        "Task" => Some(Purpose::Subagent(input.get("description").text())),
        "Skill" => input.get("skill").string().map(Purpose::Skill),
        _ => None,
    }
}

/// Lines such as `2. [in_progress] Run the tests`, or a list of objects.
fn todos(list: Json<'_>) -> Vec<Todo> {
    if list.is_array() {
        return todo::all_in(list, "content");
    }
    let parse = |line: &str| {
        let (status, text) = line.split_once('[')?.1.split_once(']')?;
        todo::unless_cancelled(text.trim().into(), status)
    };
    list.text().lines().filter_map(parse).collect()
}

fn result(record: Record<'_>, block: Json<'_>, steps: &mut StepList) {
    let text = block.get("content").text();
    let failed = block.get("is_error").is_true() || text.starts_with("{\"success\":false");
    let exit = match text.trim_end().rsplit('\n').next().and_then(|last| markup::number_after(last, EXITED)) {
        Some(code) => Exit::Code(code),
        None if failed && (text.contains("cancelled") || text.contains("timed out")) => Exit::Killed,
        None if failed => Exit::Failure,
        None => Exit::Unrecorded,
    };
    let output = record.text_with(block.get("content"), without_status);
    steps.result(block.get("tool_use_id").tag(), CallResult::new(output, failed, exit));
}

fn without_status(content: &[u8]) -> String {
    let text = json::decode_text(content);
    let output = text.rsplit_once(EXITED).map_or(&*text, |(output, _)| output.trim_end());
    let has_banner = output.starts_with("Error: Command failed (exit code");
    if has_banner { output.split_once('\n').unwrap_or_default().1 } else { output }.into()
}

/// Fills in the person's answers, each of which follows its question again.
pub fn hear(_purpose: &Purpose, output: &str, result: &mut CallResult) {
    result.answers = marked(output, "[answer]").collect();
}

/// What follows `mark` on each line that has it.
fn marked(text: &str, mark: &str) -> impl Iterator<Item = String> {
    text.lines().filter_map(move |line| Some(line.split_once(mark)?.1.trim().into()))
}
