//! Whose words a "user" message holds. The client files much of its own text under that role.

use super::notice;
use crate::agents::reading::markup::{self, element};
use crate::agents::reading::{Message, json};
use crate::session::{Exit, Relay};

const PLAN_OPENING: &str = "Implement the following plan:";
const PLAN_CLOSING: &str = "If you need specific details from before exiting plan mode";
const PLAN_FEEDBACK: &str = "\nUser feedback on this plan:";
const SKILL_OPENING: &str = "Base directory for this skill:";
const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";

/// How the client's own messages start where no flag marks them.
const CLIENT_OPENINGS: &[&str] = &[
    "Caveat: The messages below were generated",
    SKILL_OPENING,
    "Stop hook feedback:",
    "A session-scoped Stop hook is now active",
    "Unknown slash command:",
    "Unknown skill:",
    "[Image: source:",
    "[Image: original",
];

const STOCK_PROMPTS: &[&str] = &["Tool loaded.", "Continue from where you left off."];
const NOTICE_OPENINGS: &[&str] = &["Another Claude session sent a message", "Operation stopped by hook:"];
/// Elements that open a notice, whatever follows them.
const NOTICES: &[&str] =
    &["agent-message", "channel", "ci-monitor-event", "cross-session-message", "remote-review", "teammate-message"];

/// Commands that act on the client, whatever their arguments.
#[rustfmt::skip]
const CLIENT_COMMANDS: &[&str] = &[
    "add-dir", "agents", "cd", "clear", "compact", "config", "context", "copy", "cost", "doctor", "effort", "exit",
    "export", "fast", "help", "hooks", "ide", "login", "logout", "mcp", "memory", "model", "permissions", "plugin",
    "quit", "rename", "resume", "rewind", "status", "tasks", "theme", "usage",
];

#[derive(Debug, PartialEq)]
pub enum Speech {
    Words(Message),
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
    /// With the background task whose state it tells, if any.
    Notice {
        task: Option<(String, Exit)>,
    },
    Injected,
}

impl Speech {
    pub fn of(text: &str) -> Self {
        let text = markup::without_elements(text, is_injected);
        let sole_name = markup::sole_element(&text).map(|(name, _)| name);
        match markup::opening_name(&text) {
            Some("command-name" | "command-message" | "command-args") => slash_command(&text),
            Some("bash-input") => {
                element(&text, "bash-input").map_or(Self::Injected, |line| Self::ShellInput(line.into()))
            }
            Some("bash-stdout" | "bash-stderr") => {
                let streams = ["bash-stdout", "bash-stderr"].map(|name| element(&text, name).unwrap_or_default());
                Self::ShellOutput(notice::unescaped(streams.join("\n").trim()))
            }
            Some(name) if notice::is_notification(name) => Self::Notice { task: notice::task_status(&text) },
            Some(name) if NOTICES.contains(&name) => Self::Notice { task: None },
            Some("user-memory-input") => element(&text, "user-memory-input").map_or(Self::Injected, Self::of_words),
            Some("scheduled-task") => Self::Words(Message::relayed(Relay::Template, &text)),
            // The client gives its own elements such names, and keeps adding new ones.
            _ if sole_name.is_some_and(|name| name.contains('-')) => Self::Notice { task: None },
            // An editor attaches each file that a prompt mentions.
            _ if sole_name.is_some() && text.starts_with("<context ref=") => Self::Injected,
            _ if text.starts_with("[Request interrupted by user") => Self::Interruption,
            _ if text.starts_with(SUMMARY_OPENING) => Self::Summary,
            _ if NOTICE_OPENINGS.iter().any(|opening| text.starts_with(opening)) => Self::Notice { task: None },
            _ if CLIENT_OPENINGS.iter().any(|opening| text.starts_with(opening)) => Self::Injected,
            _ if STOCK_PROMPTS.contains(&&*text) => Self::Injected,
            _ => approved_plan(&text).unwrap_or_else(|| Self::of_words(&text)),
        }
    }

    fn of_words(text: &str) -> Self {
        let message = with_pastes(text);
        if message == Message::default() { Self::Injected } else { Self::Words(message) }
    }
}

/// The client wraps each long paste in a pair of tags that both have its id.
pub fn with_pastes(text: &str) -> Message {
    if memchr::memmem::find(text.as_bytes(), b"<pasted_content").is_none() {
        return Message::typed(text);
    }
    let (mut typed, mut pastes, mut rest) = (String::new(), Message::default(), text);
    while let Some((before, tag)) = rest.split_once("<pasted_content id=\"")
        && let Some((id, _)) = tag.split_once('"')
        && let Some((_, inside)) = tag.split_once('>')
        && let Some((paste, after)) = inside.split_once(&format!("</pasted_content id=\"{id}\">"))
    {
        typed.push_str(before);
        pastes = pastes.with(Relay::Paste, paste);
        rest = after;
    }
    let mut message = Message::typed(&(typed + rest));
    message.append(pastes);
    message
}

fn is_injected(name: &str) -> bool {
    ["ide_", "local-command-", "system-", "system_"].iter().any(|prefix| name.starts_with(prefix))
        || name.ends_with("-hook")
        || matches!(name, "new-diagnostics" | "tick")
}

/// Whether the client's hidden `text` is more than a reminder.
pub fn may_be_template(text: &str) -> bool {
    !markup::opening_name(text.trim_start()).is_some_and(is_injected) && !text.starts_with("[Image")
}

/// The body of a skill or a command, from a message's recorded `content`.
pub fn template(content: &[u8]) -> String {
    let text = json::decode_text(content);
    let after_folder = text.split_once('\n').filter(|_| text.starts_with(SKILL_OPENING));
    after_folder.map_or(&*text, |(_, body)| body).trim().to_owned()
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
        ("goal" | "plan", Some(line)) if arguments.is_some_and(|words| words.contains(' ')) => Speech::of_words(&line),
        _ if is_clients => Speech::Injected,
        (_, line) => Speech::Skill { name: name.into(), line },
    }
}

/// Whether `text`, as it was typed, is a slash command rather than words that start with a path.
fn is_slash_command(text: &str) -> bool {
    text.split_whitespace()
        .next()
        .and_then(|word| word.strip_prefix('/'))
        .is_some_and(|name| !name.contains(['/', '.']))
}

fn approved_plan(text: &str) -> Option<Speech> {
    let rest = text.strip_prefix(PLAN_OPENING)?;
    let (rest, feedback) = match rest.rsplit_once(PLAN_FEEDBACK) {
        Some((rest, feedback)) => (rest, Some(feedback.trim().to_owned())),
        None => (rest, None),
    };
    let plan = rest.rsplit_once(PLAN_CLOSING).map_or(rest, |(plan, _)| plan);
    rest.starts_with("\n\n").then(|| Speech::Plan { plan: plan.into(), feedback })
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
    // A failing command can print the same words.
    ["The user doesn't want", "Permission for this"].iter().find(|opening| result.starts_with(*opening))?;
    let (_, reason) = ["the user said:", "reason for the rejection:"]
        .iter()
        .filter_map(|marker| result.split_once(marker))
        .min_by_key(|(opening, _)| opening.len())?;
    let reason = reason.split("\n\nNote: The user's next message").next().unwrap_or(reason);
    let reason = markup::without_elements(reason, is_injected);
    (!reason.is_empty() && !reason.starts_with("The user wants to clarify")).then(|| reason.into())
}

/// The person's part of what was queued. The client queues its background tasks too, as JSON.
pub fn queued(speech: Speech) -> Message {
    let is_record = |words: &str| json::Tape::default().parse(words.as_bytes()).is_some_and(|json| json.is_object());
    match speech {
        Speech::Words(message) if !is_slash_command(&message.words) && !is_record(&message.words) => message,
        _ => Message::default(),
    }
}
