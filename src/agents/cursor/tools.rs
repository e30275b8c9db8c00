//! What Cursor's tools do. The editor's database has its own names for them and for their arguments.

use crate::agents::reading::{Asked, Json, Purpose, patch, todo};
use crate::session::{Change, Todo};

/// The tool and the arguments inside a `CallDynamicTool`, or else those that were given.
pub fn unwrapped<'a>(tool: &'a str, arguments: Json<'a>) -> (&'a str, Json<'a>) {
    if tool == "CallDynamicTool" {
        (arguments.get("toolName").tag(), arguments.get("arguments"))
    } else {
        (tool, arguments)
    }
}

pub fn purpose(tool: &str, arguments: Json<'_>) -> Option<Purpose> {
    let first =
        |names: &[&str]| names.iter().map(|name| arguments.get(name)).find(|it| it.exists()).unwrap_or_default();
    let path =
        || first(&["path", "relativeWorkspacePath", "targetFile", "target_file", "file_path", "target_notebook"]);
    match tool {
        "Shell" | "run_terminal_command_v2" | "run_terminal_cmd" => {
            Purpose::shell(arguments.get("command"), first(&["working_directory", "workingDirectory", "cwd"]))
        }
        "Read" | "ReadFile" | "read_file_v2" | "read_file" => Purpose::read(path(), first(&["offset", "limit"])),
        "Write" | "StrReplace" | "Edit" | "MultiEdit" | "EditNotebook" | "edit_file_v2" | "edit_file"
        | "search_replace" | "write" | "apply_patch" => Purpose::edit(path(), Change::Modified),
        "ApplyPatch" => Some(Purpose::Edit(patch::changes(&first(&["patch", "input"]).or(arguments).text()))),
        "AskQuestion" | "ask_question" => Some(Purpose::Questions(Asked::all_in(arguments))),
        "CreatePlan" | "create_plan" => arguments.get("plan").string().map(|plan| Purpose::Plan(plan.into())),
        "Task" | "task_v2" => arguments.get("description").or(arguments.get("prompt")).string().map(Purpose::Subagent),
        "Delete" | "delete_file" => Purpose::edit(path(), Change::Deleted),
        _ => None,
    }
}

/// What the person chose or typed in `result`, for each question in `arguments`.
pub fn answers(arguments: Json<'_>, result: Json<'_>) -> Vec<String> {
    let words = |question: Json<'_>| {
        let answer = result.get("answers").items().find(|it| it.get("questionId").tag() == question.get("id").tag())?;
        let is_chosen =
            |option: &Json<'_>| answer.get("selectedOptionIds").items().any(|id| id.tag() == option.get("id").tag());
        let labels = question.get("options").items().filter(is_chosen).map(|option| option.get("label"));
        Some(labels.chain([answer.get("freeformText")]).filter_map(Json::string).collect::<Vec<_>>().join(", "))
    };
    arguments.get("questions").items().map(|question| words(question).unwrap_or_default()).collect()
}

/// A todo list that stands alone.
pub fn todos(list: Json<'_>) -> Vec<Todo> {
    TodoChange::whole(list).map(|change| TodoList::default().after(change)).unwrap_or_default()
}

pub struct TodoChange {
    /// Whether it changes the items with these ids, and leaves the others.
    merges: bool,
    items: Vec<Item>,
}

struct Item {
    id: String,
    /// A change may name only the new status.
    text: Option<String>,
    status: String,
}

#[derive(Default)]
pub struct TodoList(Vec<Item>);

impl TodoChange {
    pub fn asked(tool: &str, arguments: Json<'_>) -> Option<Self> {
        let change = Self::whole(arguments.get("todos")).filter(|_| matches!(tool, "TodoWrite" | "todo_write"))?;
        Some(Self { merges: arguments.get("merge").is_true(), ..change })
    }

    pub fn whole(list: Json<'_>) -> Option<Self> {
        let item = |it: Json<'_>| Item {
            id: it.get("id").text(),
            text: it.get("content").string(),
            status: it.get("status").tag().trim_start_matches("TODO_STATUS_").to_lowercase(),
        };
        list.is_array().then(|| Self { merges: false, items: list.items().map(item).collect() })
    }
}

impl TodoList {
    pub fn after(&mut self, change: TodoChange) -> Vec<Todo> {
        if !change.merges {
            self.0.clear();
        }
        for item in change.items {
            match self.0.iter_mut().find(|old| change.merges && old.id == item.id) {
                Some(old) => *old = Item { text: item.text.or(old.text.take()), ..item },
                None => self.0.push(item),
            }
        }
        self.0.iter().filter_map(|item| todo::unless_cancelled(item.text.clone()?, &item.status)).collect()
    }
}
