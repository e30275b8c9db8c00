//! Tool calls and their results, each as far as its own record tells.

use std::sync::Arc;

use super::speech;
use crate::agents::reading::json::{Json, Tape};
use crate::agents::reading::lines::Record;
use crate::agents::reading::markup;
use crate::agents::reading::todo;
use crate::session::{Command, EventKind, Exit, Text, Todo, ToolCall};

/// How the errors start that the client gives instead of running a call.
const REFUSALS: &[&str] = &[
    "<tool_use_error>",
    "The user doesn't want",
    "Permission to use",
    "Permission for this",
    "Claude requested permissions",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "PreToolUse:",
    "Hook PreToolUse:",
    "Bash operation blocked by hook",
];

/// What the client writes into the result of a command that it stopped.
const KILL_NOTICES: &[&str] =
    &["[Request interrupted by user", "[Tool call interrupted", "Command timed out after", "This command was cut off"];

const BACKGROUND_NOTICES: &[&str] =
    &["Command running in background", "Command did not complete within", "Command was manually backgrounded"];

pub struct Call {
    /// The event as it stands until the result comes.
    pub kind: EventKind,
    pub intent: Intent,
}

/// What a call does if it succeeds.
pub enum Intent {
    None,
    Edit(String),
    Read {
        path: String,
        whole: bool,
    },
    Skill(String),
    Delegate,
    /// Sets the subagent with this id to work again.
    Resume(String),
    /// Fetches the output of this background task.
    Poll(String),
    Kill(String),
    SetTodos(Vec<Todo>),
    CreateTask(String),
    UpdateTask(Box<TaskChange>),
}

pub struct TaskChange {
    pub id: String,
    pub subject: Option<String>,
    pub status: Option<String>,
}

pub struct Reply {
    pub failed: bool,
    /// How it ended, if it was a command.
    pub exit: Exit,
    pub output: Text,
    pub detail: Option<Box<Detail>>,
}

/// What only some results tell.
pub enum Detail {
    Created,
    Rejected {
        reason: String,
    },
    /// Pairs of a question and its answer.
    Answers(Vec<(String, String)>),
    Plan(Text),
    Backgrounded {
        task: String,
    },
    /// How a background task stands; the reply's output is that task's.
    Polled(Exit),
    /// The whole output is in this file beside the transcript.
    Spilled {
        file_name: String,
    },
    Subagent {
        id: String,
    },
    Tasks(Vec<TaskChange>),
}

pub fn call(record: &Record<'_>, block: Json<'_>, cwd: impl FnOnce() -> Option<Arc<str>>) -> Call {
    let (name, input) = (block.get("name").tag(), block.get("input"));
    let field = |key| input.get(key).string();
    let id = |value: Json<'_>| value.string().or_else(|| value.number::<u64>().map(|id| id.to_string()));
    let task = || id(input.get("task_id").or(input.get("bash_id")).or(input.get("shell_id")));
    let intent = match name {
        "Bash" | "PowerShell" | "mcp__acp__Bash" if let Some(line) = field("command") => {
            let command =
                Command { line, cwd: cwd(), exit: Exit::Unrecorded, output: Text::default(), by_person: false };
            return Call { kind: EventKind::Command(Box::new(command)), intent: Intent::None };
        }
        "ExitPlanMode" | "exit_plan_mode" if !input.get("plan").undecoded().is_empty() => {
            return Call { kind: EventKind::Plan(record.text(input.get("plan"))), intent: Intent::None };
        }
        "Edit" | "MultiEdit" | "Write" | "mcp__acp__Edit" | "mcp__acp__Write" => field("file_path").map(Intent::Edit),
        "NotebookEdit" => field("notebook_path").map(Intent::Edit),
        "Read" | "mcp__acp__Read" => {
            let whole = !input.get("offset").or(input.get("limit")).or(input.get("pages")).exists();
            field("file_path").map(|path| Intent::Read { path, whole })
        }
        "Skill" | "SlashCommand" => field("skill")
            .or_else(|| field("command"))
            .and_then(|line| Some(Intent::Skill(line.trim_start_matches('/').split_whitespace().next()?.to_owned()))),
        "Task" | "Agent" => Some(Intent::Delegate),
        "SendMessage" => field("to").map(Intent::Resume),
        "TaskOutput" | "BashOutput" => task().map(Intent::Poll),
        "TaskStop" | "KillShell" | "KillBash" => task().map(Intent::Kill),
        "TodoWrite" if input.get("todos").is_array() => Some(Intent::SetTodos(todos(input.get("todos")))),
        "TaskCreate" => field("subject").map(Intent::CreateTask),
        "TaskUpdate" => id(input.get("taskId").or(input.get("id"))).map(|id| {
            Intent::UpdateTask(Box::new(TaskChange { id, subject: field("subject"), status: field("status") }))
        }),
        _ => None,
    };
    let tool = ToolCall::new(name, record.verbatim(input));
    Call { kind: EventKind::Tool(Box::new(tool)), intent: intent.unwrap_or(Intent::None) }
}

fn todos(list: Json<'_>) -> Vec<Todo> {
    list.items()
        .filter_map(|item| Some(todo::with_status(item.get("content").string()?, item.get("status").tag())))
        .collect()
}

/// The result in `block`. `holder` is the record, or the subagent's record inside it, that holds the block.
pub fn reply(record: &Record<'_>, holder: Json<'_>, block: Json<'_>) -> Reply {
    let (content, facts) = (block.get("content"), holder.get("toolUseResult"));
    let output = record.text(content);
    if block.get("is_error").is_true() {
        let text = content.text();
        let detail = speech::rejection_reason(&text).map(|reason| Box::new(Detail::Rejected { reason }));
        return Reply { failed: true, exit: failure(holder, &text), output, detail };
    }
    let detail = detail(record, content, facts);
    let exit = match detail {
        Some(Detail::Backgrounded { .. }) => Exit::Unrecorded,
        _ if facts.get("interrupted").is_true() => Exit::Killed,
        // The client excuses the code 1 of grep, diff and the like.
        _ if facts.get("returnCodeInterpretation").exists() => Exit::Code(1),
        _ => Exit::Code(0),
    };
    let output = match facts.get("task").get("output") {
        of_task if of_task.is_string() => record.text(of_task),
        _ if facts.get("stdout").raw().len() > content.raw().len() => record.text_with(facts, both_streams),
        _ => output,
    };
    Reply { failed: false, exit, output, detail: detail.map(Box::new) }
}

fn both_streams(bytes: &[u8]) -> String {
    let join = |facts: Json<'_>| [facts.get("stdout").text(), facts.get("stderr").text()].join("\n");
    Tape::default().parse(bytes).map(join).unwrap_or_default()
}

fn failure(holder: Json<'_>, text: &str) -> Exit {
    let code = text.starts_with("Exit code ").then(|| markup::number_after(text, "Exit code ")).flatten();
    let has_kill_notice = || text.lines().any(|line| KILL_NOTICES.iter().any(|notice| line.starts_with(notice)));
    match (code, holder.get("toolDenialKind").tag()) {
        (Some(code @ ..124), _) => Exit::Code(code),
        (_, "interrupted") => Exit::Killed,
        _ if holder.get("toolCallEnded").tag() == "stopped_during_run" || has_kill_notice() => Exit::Killed,
        (Some(code), _) => Exit::Code(code),
        (None, "") if !REFUSALS.iter().any(|refusal| text.starts_with(refusal)) => Exit::Failure,
        (None, _) => Exit::NeverRan,
    }
}

/// A subagent's results often lack `toolUseResult`, so the wording of `content` stands in for it.
fn detail(record: &Record<'_>, content: Json<'_>, facts: Json<'_>) -> Option<Detail> {
    let last_part = content.items().last().map_or(content, |part| part.get("text"));
    let starts = |opening: &str| last_part.undecoded().starts_with(opening.as_bytes());
    let word_after = |label| {
        let text = last_part.str()?;
        Some(text.split_once(label)?.1.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()?.to_owned())
    };
    let task_change = |task: Json<'_>| {
        let field = |key| task.get(key).string();
        Some(TaskChange { id: field("id")?, subject: field("subject"), status: field("status") })
    };
    for (key, value) in facts.fields() {
        return match key.undecoded() {
            b"type" if value.tag() == "create" => Some(Detail::Created),
            b"backgroundTaskId" if value.exists() => Some(Detail::Backgrounded { task: value.string()? }),
            b"agentId" => Some(Detail::Subagent { id: value.string()? }),
            b"answers" => Some(Detail::Answers(answers(facts))),
            b"plan" if value.is_string() => Some(Detail::Plan(record.text(value))),
            b"tasks" => Some(Detail::Tasks(value.items().filter_map(task_change).collect())),
            b"task" if value.get("id").exists() => Some(Detail::Tasks(vec![task_change(value)?])),
            b"task" | b"shellId" => {
                let task = if value.is_object() { value } else { facts };
                Some(Detail::Polled(speech::task_exit(task.get("status").tag(), task.get("exitCode").number())))
            }
            _ => continue,
        };
    }
    if starts("File created successfully") {
        Some(Detail::Created)
    } else if starts("<persisted-output>") {
        let text = last_part.str()?;
        let path = text.split_once("saved to: ")?.1.lines().next()?;
        Some(Detail::Spilled { file_name: path.rsplit(['/', '\\']).next()?.into() })
    } else if BACKGROUND_NOTICES.iter().any(|notice| starts(notice)) {
        Some(Detail::Backgrounded { task: word_after("ID: ").unwrap_or_default() })
    } else if starts("agentId: ") || starts("Async agent launched") {
        Some(Detail::Subagent { id: word_after("agentId: ")? })
    } else if starts("Task #") {
        Some(Detail::Tasks(vec![TaskChange { id: word_after("#")?, subject: None, status: None }]))
    } else {
        None
    }
}

fn answers(facts: Json<'_>) -> Vec<(String, String)> {
    let with_notes = |(question, answer): (Json<'_>, Json<'_>)| {
        let annotation = facts.get("annotations").fields().find(|(asked, _)| asked.raw() == question.raw());
        let notes = annotation.map(|(_, annotation)| annotation.get("notes").text()).unwrap_or_default();
        (question.text(), [answer.text(), notes].join("\n").trim().to_owned())
    };
    facts.get("answers").fields().map(with_notes).filter(|(_, answer)| !answer.is_empty()).collect()
}
