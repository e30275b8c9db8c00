//! Tool calls, as far as their own records tell.

use std::hash::BuildHasher;
use std::sync::Arc;

use crate::agents::reading::{Asked, Json, Record, question, todo};
use crate::session::{Command, EventKind, Todo, ToolCall, ToolRole};

pub struct Call {
    /// The event as it stands until the result comes.
    pub kind: EventKind,
    pub intent: Intent,
}

/// What a call does if it succeeds.
pub enum Intent {
    None,
    Edit(String, Option<Replacement>),
    Read {
        path: String,
        whole: bool,
    },
    Skill(String),
    Delegate,
    Ask(Vec<Asked>),
    ProposePlan,
    /// Sets the subagent with this id to work again.
    Resume(String),
    /// Fetches the output of this background task.
    Poll(String),
    Kill(String),
    SetTodos(Vec<Todo>),
    CreateTask(Box<TaskChange>),
    UpdateTask(Box<TaskChange>),
}

impl Intent {
    /// Whether the call bears on no task, todo, question or other edit.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::None | Self::Edit(_, None) => true,
            Self::Read { path, .. } => task_of_output_file(path).is_none(),
            _ => false,
        }
    }
}

/// The background task whose output the file at `path` holds.
pub fn task_of_output_file(path: &str) -> Option<&str> {
    path.strip_suffix(".output")?.rsplit(['/', '\\']).next()
}

/// Hashes of the text that a subagent's edit takes out and puts in, to tell when it takes one back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Replacement {
    pub old: u64,
    pub new: u64,
}

impl Replacement {
    fn of(record: &Record<'_>, input: Json<'_>) -> Option<Self> {
        let hash = |key| {
            let text = input.get(key);
            text.exists().then(|| foldhash::fast::FixedState::default().hash_one(text.undecoded()))
        };
        if !(record.json.get("isSidechain").is_true() || record.json.get("type").is("progress")) {
            return None;
        }
        Some(Self { old: hash("old_string")?, new: hash("new_string")? })
    }
}

#[derive(Clone, Default)]
pub struct TaskChange {
    pub id: String,
    pub subject: Option<String>,
    pub status: Option<String>,
    pub description: Option<String>,
}

impl TaskChange {
    /// From a call's arguments or a task in a result.
    pub fn of(id: String, json: Json<'_>) -> Self {
        let field = |key| json.get(key).string();
        Self { id, subject: field("subject"), status: field("status"), description: field("description") }
    }
}

pub fn call(record: &Record<'_>, block: Json<'_>, cwd: impl FnOnce() -> Option<Arc<str>>) -> Call {
    let (name, input) = (block.get("name").tag(), block.get("input"));
    let field = |key| input.get(key).string();
    let id = |value: Json<'_>| value.string().or_else(|| value.number::<u64>().map(|id| id.to_string()));
    let task = || id(input.get("task_id").or(input.get("bash_id")).or(input.get("shell_id")));
    let task_change = |id| Box::new(TaskChange::of(id, input));
    let intent = match name {
        "Bash" | "PowerShell" | "mcp__acp__Bash" if let Some(line) = field("command") => {
            let command = Command { in_powershell: name == "PowerShell", ..Command::started(line, cwd()) };
            return Call { kind: command.into(), intent: Intent::None };
        }
        "ExitPlanMode" | "exit_plan_mode" if !input.get("plan").undecoded().is_empty() => {
            return Call { kind: EventKind::Plan(record.text(input.get("plan"))), intent: Intent::ProposePlan };
        }
        "ExitPlanMode" => Some(Intent::ProposePlan),
        "AskUserQuestion" => Some(Intent::Ask(Asked::all_in(input))),
        "Edit" | "MultiEdit" | "Write" | "mcp__acp__Edit" | "mcp__acp__Write" => {
            field("file_path").map(|path| Intent::Edit(path, Replacement::of(record, input)))
        }
        "NotebookEdit" => field("notebook_path").map(|path| Intent::Edit(path, None)),
        "Read" | "mcp__acp__Read" => {
            let whole = !input.get("offset").or(input.get("limit")).or(input.get("pages")).exists();
            field("file_path").map(|path| Intent::Read { path, whole })
        }
        "Skill" | "SlashCommand" => field("skill")
            .or_else(|| field("command"))
            .and_then(|line| Some(Intent::Skill(line.trim_start_matches('/').split_whitespace().next()?.to_owned()))),
        "Task" | "Agent" | "Workflow" => Some(Intent::Delegate),
        "SendMessage" => field("to").map(Intent::Resume),
        "TaskOutput" | "BashOutput" => task().map(Intent::Poll),
        "TaskStop" | "KillShell" | "KillBash" => task().map(Intent::Kill),
        "TodoWrite" if input.get("todos").is_array() => Some(Intent::SetTodos(todos(input.get("todos")))),
        "TaskCreate" => Some(Intent::CreateTask(task_change(String::new()))),
        "TaskUpdate" => id(input.get("taskId").or(input.get("id"))).map(task_change).map(Intent::UpdateTask),
        _ => None,
    };
    let role = match &intent {
        Some(Intent::Delegate) => ToolRole::Subagent { description: input.get("description").text(), running: true },
        Some(Intent::Ask(questions)) => question::left_open(questions),
        _ => ToolRole::Other,
    };
    let tool = ToolCall { role, ..ToolCall::new(name, record.verbatim(input)) };
    Call { kind: EventKind::Tool(Box::new(tool)), intent: intent.unwrap_or(Intent::None) }
}

fn todos(list: Json<'_>) -> Vec<Todo> {
    list.items()
        .filter_map(|item| Some(todo::with_status(item.get("content").string()?, item.get("status").tag())))
        .collect()
}
