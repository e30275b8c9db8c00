//! What the client reports in the person's role: a task's end, a monitor's event, another agent's message.

use crate::agents::reading::json;
use crate::agents::reading::markup::{self, element};
use crate::session::Exit;

pub fn is_notification(name: &str) -> bool {
    matches!(name, "task-notification" | "bash-notification" | "agent-notification")
}

/// The background task that `text` is about, and how it stands. A monitor's event has no status.
pub fn task_status(text: &str) -> Option<(String, Exit)> {
    // What a task reports may quote another notification.
    let heading = text.split("<result>").next()?;
    let task = ["task-id", "shell-id", "agent-id"].iter().find_map(|name| element(heading, name))?;
    // The summary quotes the command first, which may itself speak of exit codes.
    let summary = element(heading, "summary").unwrap_or_default();
    let code = markup::number_after(summary.rsplit('"').next().unwrap_or_default(), "exit code ");
    Some((task.into(), task_exit(element(heading, "status")?, code)))
}

pub fn task_exit(status: &str, code: Option<i32>) -> Exit {
    match (status, code) {
        ("killed" | "stopped", _) => Exit::Killed,
        (_, Some(code)) => Exit::Code(code),
        ("failed", None) => Exit::Failure,
        ("running" | "pending", None) => Exit::Running,
        _ => Exit::Unrecorded,
    }
}

/// The readable part of the notice in a message's recorded `content`.
pub fn text(content: &[u8]) -> String {
    let text = json::decode_text(content);
    let text = markup::without_elements(&text, |name| name == "system-reminder");
    if markup::opening_name(&text).is_some_and(is_notification) {
        let parts = [element(&text, "summary"), element(&text, "event"), result(&text)];
        return unescaped(&parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"));
    }
    markup::sole_element(&text).map_or(&*text, |(_, content)| content).to_owned()
}

/// A subagent's final report in the same `content`; for one that failed, the reason.
pub fn report(content: &[u8]) -> String {
    unescaped(report_in(&json::decode_text(content)))
}

/// The same, still escaped.
pub fn report_in(text: &str) -> &str {
    let failure = || element(text, "summary").filter(|_| element(text, "status") != Some("completed"));
    result(text).or_else(failure).unwrap_or_default()
}

fn result(text: &str) -> Option<&str> {
    let result = text.split_once("<result>")?.1.rsplit_once("</result>")?.0;
    // The client's warning about text that looks like instructions.
    let after_warning = result.split_once('\n').filter(|(first, _)| first.starts_with("[harness:"));
    Some(after_warning.map_or(result, |(_, rest)| rest).trim())
}

pub fn unescaped(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
