//! The results of tool calls, as far as their own records tell.

use super::tools::{Intent, TaskChange};
use super::{notice, speech};
use crate::agents::reading::{Json, Record, Tape, json, markup};
use crate::session::recorded_path::file_name;
use crate::session::{Change, EventKind, Exit, Text, ToolRole};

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

pub struct Reply {
    pub failed: bool,
    /// How it ended, if it was a command.
    pub exit: Exit,
    pub output: Text,
    pub detail: Option<Box<Detail>>,
}

impl Reply {
    /// Whether it bears on its own call alone.
    pub fn stands_alone(&self, intent: &Intent) -> bool {
        intent.is_plain() && matches!(self.detail.as_deref(), None | Some(Detail::Created))
    }

    /// Turns the call's `event` into its finished form.
    pub fn complete(&self, event: &mut EventKind, intent: &Intent) {
        let output = || self.output.clone();
        match (intent, event) {
            (Intent::Edit(path, _), event) if !self.failed => {
                let is_new = matches!(self.detail.as_deref(), Some(Detail::Created));
                *event = EventKind::Edit {
                    path: path.clone(),
                    change: if is_new { Change::Created } else { Change::Modified },
                };
            }
            (Intent::Read { path, whole }, event) if !self.failed => {
                *event = EventKind::Read { path: path.clone(), whole: *whole, output: output() };
            }
            (_, EventKind::Command(command)) => (command.exit, command.output) = (self.exit, output()),
            (_, EventKind::Tool(tool)) => {
                (tool.failed, tool.output) = (self.failed, output());
                if let ToolRole::Subagent { running, .. } = &mut tool.role {
                    *running = false;
                }
            }
            _ => {}
        }
    }
}

/// What only some results tell.
pub enum Detail {
    Created,
    Rejected {
        reason: String,
    },
    Answers {
        /// Pairs of a question and its answer.
        given: Vec<(String, String)>,
        /// What the person typed instead of answering one by one.
        response: Option<String>,
    },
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
    /// The reply's output is its report, unless it works on in the background.
    Subagent {
        id: String,
        in_background: bool,
    },
    /// A script that directs subagents in the background. Their files lie in the folder of its `run`.
    Workflow {
        task: String,
        run: String,
        summary: String,
    },
    Tasks(Vec<TaskChange>),
}

/// The result in `block`. `holder` is the record, or the subagent's record inside it, that holds the block.
pub fn reply(record: &Record<'_>, holder: Json<'_>, block: Json<'_>) -> Reply {
    let (content, facts) = (block.get("content"), holder.get("toolUseResult"));
    if block.get("is_error").is_true() {
        let text = content.text();
        let detail = speech::rejection_reason(&text).map(|reason| Box::new(Detail::Rejected { reason }));
        return Reply {
            failed: true,
            exit: failure(holder, &text),
            output: record.text_with(content, error_message),
            detail,
        };
    }
    let detail = detail(record, content, facts);
    let exit = match detail {
        Some(Detail::Backgrounded { .. }) => Exit::Running,
        _ if facts.get("interrupted").is_true() => Exit::Killed,
        // The client excuses the code 1 of grep, diff and the like.
        _ if facts.get("returnCodeInterpretation").exists() => Exit::Code(1),
        _ => Exit::Code(0),
    };
    let output = match facts.get("task").get("output") {
        _ if matches!(detail, Some(Detail::Subagent { .. })) => record.text_with(content, report),
        of_task if of_task.is_string() && facts.get("task").get("task_type").is("local_agent") => {
            record.text_with(of_task, without_calls)
        }
        of_task if of_task.is_string() => record.text(of_task),
        _ if facts.get("stdout").raw().len() > content.raw().len() => record.text_with(facts, both_streams),
        _ => record.text(content),
    };
    Reply { failed: false, exit, output, detail: detail.map(Box::new) }
}

fn both_streams(bytes: &[u8]) -> String {
    let join = |facts: Json<'_>| [facts.get("stdout").text(), facts.get("stderr").text()].join("\n");
    Tape::default().parse(bytes).map(join).unwrap_or_default()
}

/// A subagent's words without the client's note on how to resume it.
fn report(content: &[u8]) -> String {
    let text = json::decode_text(content);
    text.rsplit_once("\nagentId: ").map_or(&*text, |(report, _)| report).to_owned()
}

fn error_message(content: &[u8]) -> String {
    let text = json::decode_text(content);
    let inside = text.strip_prefix("<tool_use_error>").and_then(|rest| rest.strip_suffix("</tool_use_error>"));
    inside.map(String::from).unwrap_or(text)
}

/// A polled subagent's output lists its calls, one a line, among its words.
fn without_calls(output: &[u8]) -> String {
    json::decode_text(output).split_inclusive('\n').filter(|line| !line.starts_with("[Tool: ")).collect()
}

fn failure(holder: Json<'_>, text: &str) -> Exit {
    let code = text.starts_with("Exit code ").then(|| markup::number_after(text, "Exit code ")).flatten();
    let has_kill_notice = || text.lines().any(|line| KILL_NOTICES.iter().any(|notice| line.starts_with(notice)));
    match (code, holder.get("toolDenialKind").tag()) {
        (Some(code @ ..124), _) => Exit::Code(code),
        (_, "interrupted") => Exit::Killed,
        _ if holder.get("toolCallEnded").is("stopped_during_run") || has_kill_notice() => Exit::Killed,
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
    let task_change = |task: Json<'_>| Some(TaskChange::of(task.get("id").string()?, task));
    let subagent = |id| {
        let in_background = facts.get("status").is("async_launched") || starts("Async agent launched");
        Detail::Subagent { id, in_background }
    };
    for (key, value) in facts.fields() {
        return match key.undecoded() {
            b"type" if value.is("create") => Some(Detail::Created),
            b"backgroundTaskId" if value.exists() => Some(Detail::Backgrounded { task: value.string()? }),
            b"agentId" => value.string().map(subagent),
            b"runId" => {
                let (task, summary) = (facts.get("taskId").string()?, facts.get("summary").text());
                Some(Detail::Workflow { task, run: value.string()?, summary })
            }
            b"answers" => Some(Detail::Answers { given: answers(facts), response: facts.get("response").string() }),
            b"plan" if value.is_string() => Some(Detail::Plan(record.text(value))),
            b"tasks" => Some(Detail::Tasks(value.items().filter_map(task_change).collect())),
            b"task" if value.get("id").exists() => Some(Detail::Tasks(vec![task_change(value)?])),
            b"task" | b"shellId" => {
                let task = if value.is_object() { value } else { facts };
                Some(Detail::Polled(notice::task_exit(task.get("status").tag(), task.get("exitCode").number())))
            }
            _ => continue,
        };
    }
    if starts("File created successfully") {
        Some(Detail::Created)
    } else if starts("<persisted-output>") {
        let text = last_part.str()?;
        let path = text.split_once("saved to: ")?.1.lines().next()?;
        Some(Detail::Spilled { file_name: file_name(path).into() })
    } else if BACKGROUND_NOTICES.iter().any(|notice| starts(notice)) {
        Some(Detail::Backgrounded { task: word_after("ID: ").unwrap_or_default() })
    } else if starts("agentId: ") || starts("Async agent launched") {
        word_after("agentId: ").map(subagent)
    } else if starts("Task #") {
        Some(Detail::Tasks(vec![TaskChange { id: word_after("#")?, ..TaskChange::default() }]))
    } else {
        None
    }
}

fn answers(facts: Json<'_>) -> Vec<(String, String)> {
    let with_notes = |(question, answer): (Json<'_>, Json<'_>)| {
        let annotation = facts.get("annotations").fields().find(|(asked, _)| asked.raw() == question.raw());
        let notes = annotation.map(|(_, annotation)| annotation.get("notes").text()).unwrap_or_default();
        let answer = answer.text();
        // The client fills in for a missing choice, and repeats a typed answer as its note.
        let answer = if answer == "(notes only)" || answer.trim() == notes.trim() { "" } else { &answer };
        (question.text(), [answer, &notes].join("\n").trim().to_owned())
    };
    facts.get("answers").fields().map(with_notes).filter(|(_, answer)| !answer.is_empty()).collect()
}

/// Whether the client is in plan mode, if the result in `block` changed that.
pub fn plan_mode(block: Json<'_>) -> Option<bool> {
    match block.get("content").undecoded() {
        text if text.starts_with(b"Entered plan mode.") => Some(true),
        text if text.starts_with(b"User has approved ") => Some(false),
        _ => None,
    }
}
