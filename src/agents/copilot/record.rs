//! The records of Copilot CLI's `events.jsonl`.

use std::path::PathBuf;

use crate::agents::reading::failure::api_failure;
use crate::agents::reading::json::{self, Json};
use crate::agents::reading::lines::Record;
use crate::agents::reading::steps::{Call, CallResult, Purpose, Step, StepKind};
use crate::session::{Change, EventKind, Exit, Occasion, Stop};

/// How the client's own notes to the model start.
const INJECTED: &[&str] = &["<system_notification>", "<system_reminder>", "<skill-context", "<reminder>"];

pub enum Entry {
    Steps(Vec<Step>),
    /// The context size after a reply, and the model's window.
    Usage(Step, Option<u64>),
    /// A result that names the shell that it came from.
    FromShell(String, Step),
    /// Text that a hook handed to the model. It comes back unmarked, as a user's message.
    HookText(Vec<String>),
    Place(Place),
}

#[derive(Default)]
pub struct Place {
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

impl Entry {
    pub fn parse(record: Record<'_>) -> Option<Self> {
        let (json, data) = (record.json, record.json.get("data"));
        let in_subagent = in_subagent(json);
        let step = |id: Json<'_>, kind| Step { in_subagent, ..Step::new(id.tag(), json.get("timestamp").time(), kind) };
        let own = |kind| step(json.get("id"), kind);
        let event = |kind| own(StepKind::Event(kind));
        let only = |step| Some(Self::Steps(vec![step]));
        match json.get("type").tag() {
            kind @ ("tool.execution_start" | "tool.user_requested") => {
                let (tool, arguments) = (data.get("toolName").tag(), data.get("arguments"));
                let purpose = purpose(tool, arguments, kind == "tool.user_requested").unwrap_or(Purpose::Other);
                let call = Call { tool: tool.into(), input: record.verbatim(arguments), purpose };
                only(step(data.get("toolCallId"), StepKind::Call(call)))
            }
            "tool.execution_complete" => {
                let (shell, result) = result(record, data);
                let step = step(data.get("toolCallId"), StepKind::Result(result));
                if let Some(shell) = shell { Some(Self::FromShell(shell, step)) } else { only(step) }
            }
            _ if in_subagent => None,
            "session.start" | "session.resume" => Some(Self::Place(place(data.get("context")))),
            "session.context_changed" => Some(Self::Place(place(data))),
            "user.message" => only(event(said(data)?)),
            "assistant.message" if !data.get("content").text().trim().is_empty() => {
                only(event(EventKind::Reply(record.text(data.get("content")))))
            }
            "session.usage_record" => {
                let usage = data.get("usage");
                // Summaries and titles are paid for in records of the same type.
                let is_turn =
                    matches!(usage.get("interactionType").tag(), "" | "conversation-agent" | "conversation-user");
                let input: u64 = usage.get("inputTokens").number().filter(|&tokens| is_turn && tokens > 0)?;
                let tokens = input.saturating_add(usage.get("outputTokens").number().unwrap_or(0));
                Some(Self::Usage(own(StepKind::Size(tokens)), usage.get("maxPromptTokens").number()))
            }
            "session.compaction_complete" if data.get("success").is_true() => {
                let summary = data.get("summaryContent").exists().then(|| record.text(data.get("summaryContent")));
                let estimate = data.get("postCompactionTokens").number().map(|tokens| own(StepKind::Estimate(tokens)));
                Some(Self::Steps([event(EventKind::Compaction { summary })].into_iter().chain(estimate).collect()))
            }
            "session.error" => only(event(EventKind::Stop(failure(data)))),
            "abort" => only(event(EventKind::Stop(Stop::Interrupted))),
            "hook.end" => {
                let texts = ["reason", "additionalContext"].map(|key| data.get("output").get(key).string());
                Some(Self::HookText(texts.into_iter().flatten().map(|text| text.trim().to_owned()).collect()))
            }
            _ => None,
        }
    }
}

pub fn in_subagent(json: Json<'_>) -> bool {
    json.get("agentId").or(json.get("data").get("parentToolCallId")).exists()
}

pub fn failure(data: Json<'_>) -> Stop {
    match (data.get("errorType").tag(), data.get("message").text()) {
        ("rate_limit" | "quota", message) => Stop::UsageLimit { message },
        (_, message) => api_failure(data.get("statusCode").number(), message),
    }
}

pub fn was_denied(data: Json<'_>) -> bool {
    matches!(data.get("error").get("code").tag(), "denied" | "rejected")
}

pub fn place(context: Json<'_>) -> Place {
    let cwd = context.get("cwd").string().map(PathBuf::from);
    Place { cwd, branch: context.get("branch").string(), commit: context.get("headCommit").string() }
}

fn said(data: Json<'_>) -> Option<EventKind> {
    let text = data.get("content").text().trim().to_owned();
    let injected = !matches!(data.get("source").tag(), "" | "user") || INJECTED.iter().any(|tag| text.starts_with(tag));
    let occasion = if data.get("delivery").tag() == "steering" { Occasion::MidTurn } else { Occasion::Prompt };
    (!injected && !text.is_empty()).then_some(EventKind::Said { text, occasion })
}

fn purpose(tool: &str, arguments: Json<'_>, by_person: bool) -> Option<Purpose> {
    let path = || arguments.get("path").string();
    // One older tool did the work of `view`, `create` and `edit`.
    let verb = if tool == "str_replace_editor" { arguments.get("command").tag() } else { tool };
    Some(match verb {
        "bash" | "powershell" | "local_shell" => {
            Purpose::Shell { line: arguments.get("command").string()?, cwd: None, by_person }
        }
        "create" => Purpose::Edit(vec![(path()?, Change::Created)]),
        "edit" | "str_replace" | "insert" => Purpose::Edit(vec![(path()?, Change::Modified)]),
        "view" => Purpose::Read { path: path()?, whole: !arguments.get("view_range").exists() },
        "skill" => Purpose::Skill(arguments.get("skill").string()?),
        "ask_user" => Purpose::Questions(vec![arguments.get("question").or(arguments.get("message")).string()?]),
        _ => return None,
    })
}

/// A call's result, and the shell that it names.
fn result(record: Record<'_>, data: Json<'_>) -> (Option<String>, CallResult) {
    if !data.get("success").is_true() {
        let message = data.get("error").get("message");
        let feedback = message.text().split_once("User feedback:").map(|(_, reason)| reason.trim().to_owned());
        let exit = if was_denied(data) { Exit::NeverRan } else { Exit::Failure };
        let rejection = feedback.filter(|_| was_denied(data));
        return (None, CallResult { rejection, ..CallResult::new(record.text(message), true, exit) });
    }
    let content = data.get("result").get("content");
    let status = Status::ending(&String::from_utf8_lossy(last_bytes(content.undecoded())).replace("\\n", "\n"));
    let code = data.get("shellExecution").get("exitCode").number().or(status.code);
    let edit = |edit: Json<'_>| {
        let change = match edit.get("kind").tag() {
            "create" | "add" => Change::Created,
            "delete" => Change::Deleted,
            _ => Change::Modified,
        };
        Some((edit.get("path").string()?, change))
    };
    let answer = ["User selected:", "User responded:"].into_iter().find_map(|opening| {
        content.undecoded().starts_with(opening.as_bytes()).then(|| content.text()[opening.len()..].trim().to_owned())
    });
    let result = CallResult {
        edits: data.get("fileEdits").items().filter_map(edit).collect(),
        answers: answer.into_iter().collect(),
        ..CallResult::new(record.text_with(content, without_status), false, code.map_or(Exit::Unrecorded, Exit::Code))
    };
    (status.shell, result)
}

fn last_bytes(text: &[u8]) -> &[u8] {
    &text[text.len().saturating_sub(512)..]
}

/// What the client says on the last line of a shell's output, as in `<shellId: 0 completed with exit code 1>`.
#[derive(Default)]
struct Status {
    shell: Option<String>,
    code: Option<i32>,
}

impl Status {
    fn ending(output: &str) -> Self {
        let line = output.trim_end().rsplit('\n').next().unwrap_or_default();
        let Some(inside) = line.strip_prefix('<').and_then(|line| line.strip_suffix('>')) else {
            return Self::default();
        };
        let word_after = |words: &str| inside.split_once(words)?.1.split([' ', ',']).next();
        Self {
            shell: word_after("shellId: ").map(|shell| shell.trim_end_matches('.').to_owned()),
            code: word_after("with exit code ").and_then(|code| code.parse().ok()),
        }
    }
}

fn without_status(content: &[u8]) -> String {
    let mut text = json::decode_text(content);
    if Status::ending(&text).code.is_some() {
        text.truncate(text.trim_end().rfind('\n').unwrap_or(0));
    }
    text
}
