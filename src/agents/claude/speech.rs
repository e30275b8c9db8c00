//! Whose words a "user" message holds. The client files much of its own text under that role.

use crate::agents::reading::markup::{self, element};
use crate::session::Exit;

const PLAN_OPENING: &str = "Implement the following plan:";
const PLAN_CLOSING: &str = "If you need specific details from before exiting plan mode";
const PLAN_FEEDBACK: &str = "\nUser feedback on this plan:";
const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";

/// How the client's own messages start where no flag marks them.
const CLIENT_OPENINGS: &[&str] = &[
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Stop hook feedback:",
    "Another Claude session sent a message",
    "Unknown slash command:",
    "Unknown skill:",
    "[Image: source:",
    "[Image: original",
];

/// Commands that act on the client, whatever their arguments.
#[rustfmt::skip]
const CLIENT_COMMANDS: &[&str] = &[
    "add-dir", "agents", "clear", "compact", "config", "context", "copy", "cost", "doctor", "effort", "exit", "export",
    "fast", "help", "hooks", "ide", "login", "logout", "mcp", "memory", "model", "permissions", "plugin", "quit",
    "rename", "resume", "rewind", "status", "tasks", "theme", "usage",
];

#[derive(Debug, PartialEq)]
pub enum Speech {
    Words(String),
    /// A skill or a custom command, and the whole line if it had arguments.
    Skill {
        name: String,
        line: Option<String>,
    },
    /// An approved plan with which the client opened a fresh context, and what the person added to it.
    Plan {
        plan: String,
        feedback: Option<String>,
    },
    Summary,
    Interruption,
    /// A `!` command, and then its output.
    ShellInput(String),
    ShellOutput(String),
    /// A background task has ended.
    Finished {
        task: String,
        exit: Exit,
    },
    Injected,
}

impl Speech {
    pub fn of(text: &str) -> Self {
        let text = markup::without_elements(text, is_injected);
        match markup::opening_name(&text) {
            Some("command-name" | "command-message" | "command-args") => slash_command(&text),
            Some("bash-input") => {
                element(&text, "bash-input").map_or(Self::Injected, |line| Self::ShellInput(line.into()))
            }
            Some("bash-stdout" | "bash-stderr") => {
                let streams = ["bash-stdout", "bash-stderr"].map(|name| element(&text, name).unwrap_or_default());
                Self::ShellOutput(
                    streams.join("\n").trim().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
                )
            }
            Some("task-notification" | "bash-notification") => notification(&text).unwrap_or(Self::Injected),
            Some("user-memory-input") => element(&text, "user-memory-input").map_or(Self::Injected, Self::of_words),
            _ if text.starts_with("[Request interrupted by user") => Self::Interruption,
            _ if text.starts_with(SUMMARY_OPENING) => Self::Summary,
            _ if CLIENT_OPENINGS.iter().any(|opening| text.starts_with(opening)) => Self::Injected,
            _ => approved_plan(&text).unwrap_or_else(|| Self::of_words(&text)),
        }
    }

    fn of_words(text: &str) -> Self {
        if text.is_empty() { Self::Injected } else { Self::Words(text.into()) }
    }
}

fn is_injected(name: &str) -> bool {
    ["ide_", "local-command-", "system-", "system_"].iter().any(|prefix| name.starts_with(prefix))
        || name.ends_with("-hook")
        || matches!(
            name,
            "agent-notification"
                | "agent-message"
                | "teammate-message"
                | "cross-session-message"
                | "remote-review"
                | "new-diagnostics"
                | "tick"
        )
}

fn slash_command(text: &str) -> Speech {
    let Some(name) = element(text, "command-name").map(|name| name.trim_start_matches('/')) else {
        return Speech::Injected;
    };
    let arguments = element(text, "command-args").filter(|arguments| !arguments.is_empty());
    let line = arguments.map(|arguments| format!("/{name} {arguments}"));
    // The client indents the tags of the commands that it handles itself, and not those of a skill.
    let is_clients = CLIENT_COMMANDS.contains(&name) || text.contains("</command-name>\n ");
    match (name, line) {
        ("goal" | "plan", Some(line)) if arguments.is_some_and(|words| words.contains(' ')) => Speech::Words(line),
        _ if is_clients => Speech::Injected,
        (_, line) => Speech::Skill { name: name.into(), line },
    }
}

/// Whether `text`, as it was typed, is a slash command rather than words that start with a path.
pub fn is_slash_command(text: &str) -> bool {
    text.split_whitespace()
        .next()
        .and_then(|word| word.strip_prefix('/'))
        .is_some_and(|name| !name.contains(['/', '.']))
}

fn notification(text: &str) -> Option<Speech> {
    let task = element(text, "task-id").or_else(|| element(text, "shell-id"))?.to_owned();
    // The summary quotes the command first, which may itself speak of exit codes.
    let summary = element(text, "summary").unwrap_or_default();
    let code = markup::number_after(summary.rsplit('"').next().unwrap_or_default(), "exit code ");
    Some(Speech::Finished { task, exit: task_exit(element(text, "status")?, code) })
}

pub fn task_exit(status: &str, code: Option<i32>) -> Exit {
    match (status, code) {
        ("killed" | "stopped", _) => Exit::Killed,
        (_, Some(code)) => Exit::Code(code),
        ("failed", None) => Exit::Failure,
        _ => Exit::Unrecorded,
    }
}

fn approved_plan(text: &str) -> Option<Speech> {
    let rest = text.strip_prefix(PLAN_OPENING)?;
    let (rest, feedback) = match rest.rsplit_once(PLAN_FEEDBACK) {
        Some((rest, feedback)) => (rest, Some(feedback.trim().to_owned())),
        None => (rest, None),
    };
    let plan = rest.rsplit_once(PLAN_CLOSING).map_or(rest, |(plan, _)| plan);
    rest.starts_with("\n\n").then(|| Speech::Plan { plan: format!("{PLAN_OPENING}{}", plan.trim_end()), feedback })
}

/// A compaction's summary without the client's words around it.
pub fn summary(text: &str) -> String {
    let text = match text.split_once('\n') {
        Some((first, rest)) if first.starts_with(SUMMARY_OPENING) => rest,
        _ => text,
    };
    let text = markup::without_elements(text, |name| name == "analysis" || is_injected(name));
    // Older clients keep the summariser's analysis, which the summary repeats.
    let text = text.split_once("\nSummary:").filter(|_| text.starts_with("Analysis:")).map_or(&*text, |(_, rest)| rest);
    let closings = [
        "\nIf you need specific details from before",
        "\nPlease continue the conversation",
        "\nContinue the conversation",
    ];
    let end = closings.iter().filter_map(|closing| text.rfind(closing)).min().unwrap_or(text.len());
    text[..end].trim().trim_start_matches("Summary:").trim().to_owned()
}

/// What the person typed when they rejected the call that `result` answers.
pub fn rejection_reason(result: &str) -> Option<String> {
    let (opening, reason) = ["the user said:", "reason for the rejection:"]
        .iter()
        .filter_map(|marker| result.split_once(marker))
        .min_by_key(|(opening, _)| opening.len())?;
    // A failing command can print the same words.
    let is_rejection = ["The user doesn't want", "Permission for this"].iter().any(|start| opening.starts_with(start));
    let reason = reason.split("\n\nNote: The user's next message").next().unwrap_or(reason);
    let reason = markup::without_elements(reason, is_injected);
    (is_rejection && !reason.is_empty() && !reason.starts_with("The user wants to clarify")).then_some(reason)
}
