//! The person's words in a "user" message, without the context that the client puts around them.

use crate::agents::reading::markup;

/// The editor extension and the desktop app open with one of these, and put the prompt last.
const CONTEXT_OPENINGS: &[&str] =
    &["# Context from my IDE setup:", "# Files mentioned by the user:", "# In app browser:", "# Selected text:"];
const REQUEST_HEADINGS: &[&str] = &["## My request for Codex:", "## My request:"];

const CLIENT_OPENINGS: &[&str] = &[
    "# AGENTS.md instructions",
    "Another language model started",
    "You were originally given instructions from a user",
    "Warning: apply_patch was requested via",
];

/// What the client sends when the person approves a plan.
pub const PLAN_APPROVAL: &str = "Implement the plan.";

pub fn words(text: &str) -> Option<String> {
    let text = markup::without_elements(text, is_injected);
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let request = REQUEST_HEADINGS.iter().find_map(|heading| text.rsplit_once(heading));
    let words = match request {
        Some((context, request)) if context.is_empty() || starts(CONTEXT_OPENINGS) => request.trim(),
        _ if starts(CLIENT_OPENINGS) => "",
        _ => &text,
    };
    (!words.is_empty()).then(|| words.to_owned())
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
                | "heartbeat"
                | "app-context"
                | "in-app-browser-context"
        )
}

/// A compaction's summary without the client's preamble.
pub fn summary(message: &str) -> String {
    let after_preamble = message.split_once('\n').filter(|_| message.starts_with("Another language model"));
    after_preamble.map_or(message, |(_, summary)| summary).trim().to_owned()
}
