//! One step of Antigravity's log.

use crate::agents::reading::{Asked, CallResult, Json, Purpose, Record, Step, StepList, api_failure, json, markup};
use crate::session::{Change, EventKind, Exit};

const EDITING_TOOLS: &[&str] = &["write_to_file", "replace_file_content", "multi_replace_file_content"];

pub struct Entry {
    pub index: u64,
    pub role: Role,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Prompt,
    Reply,
    /// The result of one of these tools, or of any if it names none.
    Result(&'static [&'static str]),
    /// The end of what went into the background at the step with this index.
    TaskEnd(u64),
    /// A call's error if one is waiting, else the turn's.
    Error,
    Other,
}

impl Entry {
    pub fn parse(record: Record<'_>) -> Option<Self> {
        let (json, content) = (record.json, record.json.get("content"));
        let index = json::embedded(json.get("step_index"), |it| it.number())?;
        let mut steps = StepList::new(format!("step-{index}"), json.get("created_at").time());
        let role = match (json.get("source").tag(), json.get("type").tag()) {
            ("USER_EXPLICIT", "USER_INPUT") => {
                steps.prompt(&request(&content.text()));
                Role::Prompt
            }
            (_, "PLANNER_RESPONSE") => {
                reply(record, index, &mut steps);
                Role::Reply
            }
            (_, "ERROR_MESSAGE") => {
                let message = json.get("error").or(content);
                steps.result("", CallResult::new(record.text(message), true, Exit::Failure));
                steps.event(EventKind::Stop(api_failure(None, message.text())));
                Role::Error
            }
            (_, "SYSTEM_MESSAGE") => ended_task(&content.text()).map_or(Role::Other, Role::TaskEnd),
            ("MODEL", "RUN_COMMAND") => Role::Result(&["run_command"]),
            ("MODEL", "CODE_ACTION") => Role::Result(EDITING_TOOLS),
            ("MODEL", "VIEW_FILE") => Role::Result(&["view_file"]),
            ("MODEL", _) => Role::Result(&[]),
            // Even the shortest session has a `CHECKPOINT`, so that is no sign of a compaction.
            _ => Role::Other,
        };
        if matches!(role, Role::Result(_) | Role::TaskEnd(_)) {
            steps.result("", result(record));
        }
        Some(Self { index, role, steps: steps.finish() })
    }
}

fn request(content: &str) -> String {
    let typed = content.split_once("<USER_REQUEST>").and_then(|(_, rest)| rest.rsplit_once("</USER_REQUEST>"));
    typed.map_or_else(|| markup::without_elements(content, |_| true).into(), |(words, _)| words.into())
}

fn reply(record: Record<'_>, index: u64, steps: &mut StepList) {
    steps.reply(record, record.json.get("content"));
    for (place, call) in record.json.get("tool_calls").items().enumerate() {
        let (tool, arguments) = (call.get("name").tag(), call.get("args"));
        steps.call(&format!("step-{index}.{place}"), tool, record.verbatim(arguments), purpose(tool, arguments));
    }
    steps.size(record.json.total(&["input_tokens", "cache_read_tokens", "output_tokens"]));
}

fn purpose(tool: &str, arguments: Json<'_>) -> Option<Purpose> {
    // The shortened log has each argument as JSON inside a string, and the full one has it plain.
    let argument =
        |name| json::embedded(arguments.get(name), |it| it.string()).or_else(|| arguments.get(name).string());
    Some(match tool {
        "run_command" => {
            Purpose::Shell { line: argument("CommandLine")?, cwd: argument("Cwd").map(Into::into), by_person: false }
        }
        "view_file" => Purpose::Read { path: argument("AbsolutePath")?, whole: !arguments.get("StartLine").exists() },
        "ask_question" => {
            Purpose::Questions(json::embedded(arguments.get("questions"), |all| all.items().map(Asked::of).collect()))
        }
        _ if EDITING_TOOLS.contains(&tool) => Purpose::Edit(vec![(argument("TargetFile")?, Change::Modified)]),
        _ => return None,
    })
}

/// The step that `Task id "…/task-23" finished` speaks of.
fn ended_task(message: &str) -> Option<u64> {
    let (id, _) = message.split_once("Task id \"")?.1.split_once("\" finished")?;
    id.rsplit_once("task-")?.1.parse().ok()
}

fn result(record: Record<'_>) -> CallResult {
    let (content, status) = (record.json.get("content"), record.json.get("status").tag());
    let text = content.text();
    // The verdict comes before the output, which may quote any other.
    let verdict = text.lines().map(str::trim).take(8).find_map(|line| match line {
        "The command completed successfully." => Some(Exit::Code(0)),
        _ if line.starts_with("Tool is running as a background task") => Some(Exit::Running),
        _ if line.starts_with("The command ") || line.starts_with("Command exited ") => {
            markup::number_after(line, "exit code: ")
                .or_else(|| markup::number_after(line, "with code "))
                .map(Exit::Code)
        }
        _ => None,
    });
    let failed =
        !matches!(status, "DONE" | "RUNNING") || text.lines().take(4).any(|line| line.starts_with("Encountered error"));
    let exit = verdict.unwrap_or(match status {
        "CANCELED" | "INTERRUPTED" => Exit::Killed,
        "RUNNING" => Exit::Running,
        _ if failed => Exit::Failure,
        _ => Exit::Unrecorded,
    });
    CallResult::new(record.text_with(content, output), failed, exit)
}

/// The client indents its own lines and the first of the output, and dates the whole.
fn output(content: &[u8]) -> String {
    let text = json::decode_text(content);
    let lines = text
        .lines()
        .skip_while(|line| line.is_empty() || line.starts_with("Created At:") || line.starts_with("Completed At:"));
    lines
        .map(|line| line.strip_prefix("\t\t\t").map_or(line, |rest| rest.trim_start_matches('\t')))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Fills in the person's answers, which are numbered `A1:`, `A2:` and so on.
pub fn hear(_purpose: &Purpose, output: &str, result: &mut CallResult) {
    for line in output.lines() {
        match (line.strip_prefix(&format!("A{}:", result.answers.len() + 1)), result.answers.last_mut()) {
            (Some(answer), _) => result.answers.push(answer.trim().into()),
            (None, Some(answer)) if !line.trim().is_empty() => *answer += &format!("\n{line}"),
            (None, _) => {}
        }
    }
}
