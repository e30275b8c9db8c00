//! The records of Copilot CLI's `events.jsonl`.

use std::path::PathBuf;

use super::results;
use crate::agents::reading::{
    Asked, Call, Json, Message, Purpose, Record, Step, StepKind, api_failure, json, markup, message, patch,
};
use crate::session::{Change, EventKind, Exit, Occasion, Relay, Stop, Text};

/// How the client's own notes to the model start.
const INJECTED: &[&str] = &["<system_notification>", "<system_reminder>", "<skill-context", "<reminder>"];

pub enum Entry {
    Steps(Vec<Step>),
    /// The context size after a reply, and the model's window.
    Usage(Step, Option<u64>),
    /// A result that names the shell that it came from.
    FromShell(String, Step),
    /// The notice that the command in this shell has ended so.
    ShellEnded(String, Exit, Step),
    /// What the subagent with this id said. Its last words are its report.
    SubagentReply(String, Text),
    SubagentEnded {
        id: String,
        call: String,
        error: Option<Text>,
    },
    Title(String),
    PlanMode(bool),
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
                let purpose = purpose(record, tool, arguments, kind == "tool.user_requested").unwrap_or(Purpose::Other);
                let call = Call { tool: tool.into(), input: record.verbatim(arguments), purpose };
                only(step(data.get("toolCallId"), StepKind::Call(call)))
            }
            "tool.execution_complete" => {
                let (shell, result) = results::parse(record, data);
                let step = step(data.get("toolCallId"), StepKind::Result(result));
                if let Some(shell) = shell { Some(Self::FromShell(shell, step)) } else { only(step) }
            }
            "assistant.message" if data.get("content").text().trim().is_empty() => None,
            "assistant.message" if in_subagent => {
                let id = json.get("agentId").or(data.get("parentToolCallId")).string()?;
                Some(Self::SubagentReply(id, record.text(data.get("content"))))
            }
            kind @ ("subagent.completed" | "subagent.failed") => Some(Self::SubagentEnded {
                id: json.get("agentId").or(data.get("toolCallId")).string()?,
                call: data.get("toolCallId").string()?,
                error: (kind == "subagent.failed").then(|| record.text(data.get("error"))),
            }),
            "system.notification" => {
                let (kind, text) = (data.get("kind"), record.text_with(data.get("content"), notification));
                let notice = event(message::notice(text));
                match (kind.get("type").tag(), kind.get("shellId").string()) {
                    ("shell_completed" | "shell_detached_completed", Some(shell)) => {
                        let exit = kind.get("exitCode").number().map_or(Exit::Unrecorded, Exit::Code);
                        Some(Self::ShellEnded(shell, exit, notice))
                    }
                    _ => only(notice),
                }
            }
            _ if in_subagent => None,
            "session.start" | "session.resume" => Some(Self::Place(place(data.get("context")))),
            "session.context_changed" => Some(Self::Place(place(data))),
            "user.message" => Some(Self::Steps(user_message(data).map(event).collect())),
            "assistant.message" => only(event(EventKind::Reply(record.text(data.get("content"))))),
            // Autopilot's last words to the person stand only here.
            "session.task_complete" if !data.get("summary").undecoded().is_empty() => {
                only(event(EventKind::Reply(record.text(data.get("summary")))))
            }
            "session.title_changed" => data.get("title").string().map(Self::Title),
            "session.mode_changed" => Some(Self::PlanMode(data.get("newMode").tag() == "plan")),
            // Without a time, since opening and closing an old session is no work.
            "session.shutdown" | "session.usage_info" | "session.compaction_start" => {
                let tokens = data.get("currentTokens").number().filter(|&tokens| tokens > 0)?;
                only(Step::new("", None, StepKind::Estimate(tokens)))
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

pub fn place(context: Json<'_>) -> Place {
    let cwd = context.get("cwd").string().map(PathBuf::from);
    Place { cwd, branch: context.get("branch").string(), commit: context.get("headCommit").string() }
}

/// The events of a message in the person's role. Its `source` tells who else sent it.
fn user_message(data: Json<'_>) -> impl Iterator<Item = EventKind> {
    let text = data.get("content").text();
    let is_injected = INJECTED.iter().any(|tag| text.trim_start().starts_with(tag));
    let message = match data.get("source").tag() {
        _ if is_injected || data.get("isAutopilotContinuation").is_true() => Message::default(),
        "" | "user" => Message::typed(&text),
        source if source.starts_with("command") => Message::relayed(Relay::Template, &text),
        source if source == "system" || source.starts_with("skill") => Message::default(),
        _ => Message::relayed(Relay::Notice, &text),
    };
    message.events(if data.get("delivery").tag() == "steering" { Occasion::MidTurn } else { Occasion::Prompt })
}

fn notification(content: &[u8]) -> String {
    let text = json::decode_text(content);
    markup::element(&text, "system_notification").unwrap_or(&text).to_owned()
}

fn purpose(record: Record<'_>, tool: &str, arguments: Json<'_>, by_person: bool) -> Option<Purpose> {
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
        "ask_user" => Purpose::Questions(vec![Asked::of(arguments)]),
        "apply_patch" => Purpose::Edit(patch::changes(&arguments.get("input").or(arguments).text())),
        "exit_plan_mode" => Purpose::Plan(record.text(arguments.get("summary"))),
        "task" => Purpose::Subagent(arguments.get("description").text()),
        _ => return None,
    })
}
