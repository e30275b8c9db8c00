//! The person's words in a "user" message, apart from what the client puts around them or in their place.

use crate::agents::reading::{Asked, Message, Tape, markup, message};
use crate::session::{EventKind, Occasion, Relay};

/// The editor extension and the desktop app put their context first, and the prompt under one of these.
const REQUEST_HEADINGS: &[&str] = &["## My request for Codex:", "## My request:"];
/// The kinds of that context that only say what was open on the screen.
const SCREEN_CONTEXT: &[&str] =
    &["# Context from my IDE setup:", "# Files mentioned by the user:", "# In app browser:"];
const DIFF_COMMENTS: &str = "# Diff comments:";
const REVIEW_GUIDELINES: &str = "## Code review guidelines:";

const CLIENT_OPENINGS: &[&str] = &[
    "# AGENTS.md instructions",
    "Another language model started",
    "You were originally given instructions from a user",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
];

/// How the prompts start that `/review` and `/init` send.
const PRESETS: &[&str] = &[
    "Review the current code changes (staged, unstaged, and untracked files)",
    "Review the code changes against the base branch '",
    "Review the code changes introduced by commit ",
    "Generate a file named AGENTS.md that serves as a contributor guide",
    REVIEW_GUIDELINES,
];

/// What the terminal sends when the person approves a plan.
pub const PLAN_APPROVAL: &str = "Implement the plan.";

/// The events of a message in the person's role, or `None` if it holds only the client's context.
pub fn events(text: &str) -> Option<Vec<EventKind>> {
    let text = markup::without_elements(text, is_injected);
    if text.is_empty() || CLIENT_OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        return None;
    }
    let (context, request) = split_request(&text);
    if let Some(plan) = approved_plan(request) {
        return Some(vec![message::approved_plan(plan)]);
    }
    let mut message = match markup::sole_element(request) {
        Some(("send_user_message_question_reply", replies)) => return Some(answers(replies)),
        Some(("heartbeat", content)) => Message::relayed(Relay::Notice, content),
        // The client gives its own elements such names, and keeps adding new ones.
        Some((name, content)) if name.contains(['_', '-']) => Message::relayed(Relay::Template, content),
        _ if PRESETS.iter().any(|preset| request.starts_with(preset)) => Message::relayed(Relay::Template, request),
        _ => Message::typed(request),
    };
    message.append(of_context(context));
    Some(message.events(Occasion::Prompt).collect())
}

fn split_request(text: &str) -> (&str, &str) {
    let parts = REQUEST_HEADINGS.iter().find_map(|heading| text.rsplit_once(heading));
    // The app's headings end in a colon, which tells them from a document that the person wrote.
    let is_apps =
        |context: &str| context.lines().next().is_none_or(|first| first.starts_with('#') && first.ends_with(':'));
    parts.filter(|(context, _)| is_apps(context)).map_or(("", text), |(context, request)| (context, request.trim()))
}

fn of_context(context: &str) -> Message {
    match context.find(DIFF_COMMENTS).map(|start| context[start + DIFF_COMMENTS.len()..].trim()) {
        // The app also sends a reviewing agent's comments this way, and those have a priority.
        Some(comments) if !comments.contains("\n[P") => Message::typed(comments),
        None if SCREEN_CONTEXT.iter().any(|heading| context.starts_with(heading)) => Message::default(),
        None if context.starts_with(REVIEW_GUIDELINES) => Message::relayed(Relay::Template, context),
        _ => Message::relayed(Relay::Paste, context),
    }
}

fn approved_plan(text: &str) -> Option<&str> {
    let in_fresh_context = || text.strip_prefix("A previous agent produced the plan below")?.split_once("\n\n");
    text.strip_prefix("PLEASE IMPLEMENT THIS PLAN:").or_else(|| in_fresh_context().map(|(_, plan)| plan))
}

/// One reply, or a list of them. What does not parse is still the person's answer to something.
fn answers(replies: &str) -> Vec<EventKind> {
    let mut tape = Tape::default();
    let Some(json) = tape.parse(replies.as_bytes()) else {
        return Message::typed(replies).events(Occasion::Prompt).collect();
    };
    let each = json.items().chain(json.is_object().then_some(json));
    each.filter_map(|reply| Some(Asked::of(reply).answer(reply.get("answer").string()?))).collect()
}

/// The text of an answer through the question tool, without the client's labels.
pub fn tool_answer(recorded: &str) -> String {
    let has_note = recorded.contains("user_note: ");
    let lines = recorded.lines().filter(|line| !(has_note && *line == "None of the above"));
    lines.map(|line| line.trim_start_matches("user_note: ")).collect::<Vec<_>>().join("\n")
}

fn is_injected(name: &str) -> bool {
    ["codex_", "external_codex_"].iter().any(|prefix| name.starts_with(prefix))
        || matches!(
            name,
            "environment_context"
                | "user_instructions"
                | "user_shell_command"
                | "user_action"
                | "skill"
                | "image"
                | "hook_prompt"
                | "turn_aborted"
                | "subagent_notification"
                | "recommended_plugins"
                | "goal_context"
                | "app-context"
                | "in-app-browser-context"
        )
}

/// A compaction's summary without the client's preamble.
pub fn summary(message: &str) -> String {
    let after_preamble = message.split_once('\n').filter(|_| message.starts_with("Another language model"));
    after_preamble.map_or(message, |(_, summary)| summary).trim().to_owned()
}
