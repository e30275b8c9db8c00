//! The records of Kimi Code's log. It writes most things twice; these are the copies that a killed turn has too.

use crate::agents::reading::{
    Asked, CallResult, Json, Purpose, Record, Step, StepKind, StepList, Tape, api_failure, markup, todo,
};
use crate::session::{Change, EventKind, Exit, Occasion, Relay, Stop};

const FAILED: &str = "Command failed with exit code: ";
/// The id of a `!command` and of its output, which follows it.
const PERSONS_COMMAND: &str = "shell";

pub struct Entry {
    pub steps: Vec<Step>,
    /// Whether `/undo` counts it as the start of a turn.
    pub opens_turn: bool,
    pub turns_undone: usize,
}

impl Entry {
    pub fn parse(record: Record<'_>) -> Option<Self> {
        let json = record.json;
        let id = json.get("message").get("id").or(json.get("event").get("uuid")).string();
        let mut steps =
            StepList::new(id.unwrap_or_else(|| format!("at-{}", record.offset)), json.get("time").unix_millis());
        let (mut opens_turn, mut turns_undone) = (false, 0);
        match json.get("type").tag() {
            "context.append_message" => opens_turn = message(record, json.get("message"), &mut steps),
            "context.append_loop_event" => loop_event(record, json.get("event"), &mut steps),
            "context.apply_compaction" => {
                steps.event(EventKind::Compaction { summary: Some(record.text(json.get("summary"))) });
            }
            "context.undo" => turns_undone = json.get("count").number()?,
            "context.clear" => turns_undone = usize::MAX,
            "token_counting.measured" => steps.push(StepKind::Size(json.get("tokens").number()?)),
            "turn.ended" => steps.event(EventKind::Stop(match json.get("reason").tag() {
                "cancelled" => Stop::Interrupted,
                "failed" => api_failure(None, json.get("error").get("message").or(json.get("error")).text()),
                _ => return None,
            })),
            _ => return None,
        }
        let steps = steps.finish();
        (!steps.is_empty() || opens_turn || turns_undone > 0).then_some(Self { steps, opens_turn, turns_undone })
    }
}

/// Gives whether the message opens a turn.
fn message(record: Record<'_>, message: Json<'_>, steps: &mut StepList) -> bool {
    let (origin, content) = (message.get("origin"), message.get("content"));
    let occasion = if origin.get("inTurn").is_true() { Occasion::MidTurn } else { Occasion::Prompt };
    let opens_turn = occasion == Occasion::Prompt;
    match origin.get("kind").tag() {
        _ if message.get("role").tag() != "user" => return false,
        "user" => steps.said(&markup::without_elements(&content.text(), |name| name.starts_with("system")), occasion),
        "skill_activation" | "plugin_command" if origin.get("trigger").tag() == "user-slash" => {
            let name = origin.get("skillName").or(origin.get("commandName")).text();
            if let Some(words) = origin.get("skillArgs").or(origin.get("commandArgs")).string() {
                steps.said(&format!("/{name} {words}"), occasion);
            }
            steps.event(EventKind::Skill { name });
        }
        other => {
            match other {
                "shell_command" => persons_command(origin, &content.text(), steps),
                "task" | "cron_job" | "system_trigger" => steps.relayed(record.text(content), Relay::Notice),
                _ => {}
            }
            return false;
        }
    }
    opens_turn
}

fn persons_command(origin: Json<'_>, text: &str, steps: &mut StepList) {
    let part = |name| {
        let escaped = markup::element(text, name).unwrap_or_default();
        escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
    };
    if origin.get("phase").tag() == "input" {
        let purpose = Purpose::Shell { line: part("bash-input"), cwd: None, by_person: true };
        return steps.call(PERSONS_COMMAND, "Bash", "".into(), Some(purpose));
    }
    let exit = if origin.get("isError").is_true() { Exit::Failure } else { Exit::Unrecorded };
    let output = format!("{}\n{}", part("bash-stdout"), part("bash-stderr"));
    steps.result(PERSONS_COMMAND, CallResult::new(output.trim().into(), false, exit));
}

fn loop_event(record: Record<'_>, event: Json<'_>, steps: &mut StepList) {
    let id = event.get("toolCallId").tag();
    match event.get("type").tag() {
        "content.part" if event.get("part").get("type").tag() == "text" => steps.reply(record, event.get("part")),
        "tool.call" => {
            let (tool, arguments) = (event.get("name").tag(), event.get("args"));
            let purpose = purpose(record, tool, arguments, event.get("display"));
            steps.call(id, tool, record.verbatim(arguments), purpose);
        }
        "tool.result" => result(record, id, event.get("result"), steps),
        _ => {}
    }
}

fn purpose(record: Record<'_>, tool: &str, arguments: Json<'_>, display: Json<'_>) -> Option<Purpose> {
    let task = |it: Json<'_>| todo::with_status(it.get("title").text(), it.get("status").tag());
    match tool {
        "Bash" => Purpose::shell(arguments.get("command"), display.get("cwd").or(arguments.get("cwd"))),
        "Read" => Purpose::read(arguments.get("path"), arguments.get("line_offset").or(arguments.get("n_lines"))),
        "Edit" | "Write" => Purpose::edit(arguments.get("path"), Change::Modified),
        // Without a list, the call only asks for it.
        "TodoList" if arguments.get("todos").is_array() => {
            Some(Purpose::Todos(arguments.get("todos").items().map(task).collect()))
        }
        "AskUserQuestion" => Some(Purpose::Questions(Asked::all_in(arguments))),
        "ExitPlanMode" => Some(Purpose::Plan(record.text(display.get("plan")))),
        "Agent" => Some(Purpose::Subagent(arguments.get("description").text())),
        "Skill" => arguments.get("skill").string().map(Purpose::Skill),
        _ => None,
    }
}

fn result(record: Record<'_>, id: &str, result: Json<'_>, steps: &mut StepList) {
    let (output, failed) = (result.get("output"), result.get("isError").is_true());
    let text = output.text();
    let refusal =
        text.strip_prefix("Tool \"").and_then(|rest| rest.split_once("\" was not run because ")).map(|it| it.1);
    let exit = match text.rfind(FAILED).and_then(|at| markup::number_after(&text[at..], FAILED)) {
        _ if !failed && text.starts_with("task_id: ") && text.contains("\nautomatic_notification: ") => Exit::Running,
        // The client flags every other exit code.
        _ if !failed => Exit::Code(0),
        Some(code) => Exit::Code(code),
        None if refusal.is_some() => Exit::NeverRan,
        None if text.contains("Command killed by timeout") || text.contains("Interrupted by user") => Exit::Killed,
        None => Exit::Failure,
    };
    let rejection = refusal
        .filter(|_| exit == Exit::NeverRan)
        .and_then(|why| Some(why.split_once(" Reason: ")?.1.trim().to_owned()));
    steps.result(id, CallResult { rejection, ..CallResult::new(record.text(output), failed, exit) });
}

/// Fills in what the person said to a question or a plan.
pub fn hear(purpose: &Purpose, output: &str, result: &mut CallResult) {
    let Purpose::Questions(questions) = purpose else {
        result.rejection = output.strip_prefix("User rejected the plan. Feedback:").map(|words| words.trim().into());
        return;
    };
    let mut tape = Tape::default();
    let given = tape.parse(output.as_bytes()).unwrap_or_default().get("answers");
    let answer =
        |asked: &Asked| given.fields().find(|(question, _)| question.text() == asked.text).map(|it| it.1.text());
    result.answers = questions.iter().map(|asked| answer(asked).unwrap_or_default()).collect();
}
