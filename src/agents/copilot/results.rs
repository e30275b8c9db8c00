//! What a tool call's result tells, most of it in words that are meant for the model.

use crate::agents::reading::{CallResult, Json, Record, json};
use crate::session::{Change, Exit};

/// What autopilot answers in the person's place.
const STOCK_ANSWER: &str = "The user is not available to respond";

pub fn was_denied(data: Json<'_>) -> bool {
    matches!(data.get("error").get("code").tag(), "denied" | "rejected")
}

/// A call's result, and the shell that it names.
pub fn parse(record: Record<'_>, data: Json<'_>) -> (Option<String>, CallResult) {
    if !data.get("success").is_true() {
        let message = data.get("error").get("message");
        let exit = if was_denied(data) { Exit::NeverRan } else { Exit::Failure };
        let rejection = (was_denied(data) || refuses_plan(message)).then(|| feedback(message)).flatten();
        return (None, CallResult { rejection, ..CallResult::new(record.text(message), true, exit) });
    }
    let content = data.get("result").get("content");
    let starts = |opening: &str| content.undecoded().starts_with(opening.as_bytes());
    let status = Status::ending(&String::from_utf8_lossy(last_bytes(content.undecoded())).replace("\\n", "\n"));
    let exit = match data.get("shellExecution").get("exitCode").number() {
        Some(code) => Exit::Code(code),
        None if starts("Agent started in background") => Exit::Running,
        None => status.exit,
    };
    let answer = ["User selected:", "User responded:"].into_iter().find(|opening| starts(opening));
    let answer = answer.map(|opening| content.text()[opening.len()..].trim().to_owned());
    let result = CallResult {
        edits: data.get("fileEdits").items().filter_map(edit).collect(),
        answers: answer.into_iter().filter(|answer| !answer.starts_with(STOCK_ANSWER)).collect(),
        rejection: refuses_plan(content).then(|| feedback(content)).flatten(),
        ..CallResult::new(record.text_with(content, without_status), false, exit)
    };
    (status.shell, result)
}

fn refuses_plan(text: Json<'_>) -> bool {
    text.undecoded().starts_with(b"Plan not approved")
}

fn feedback(text: Json<'_>) -> Option<String> {
    let text = text.text();
    let (_, feedback) = text.split_once("User feedback:")?;
    // The client's own request to revise the plan may follow.
    let words = feedback.rsplit_once("\n\n").filter(|(_, last)| last.contains("exit_plan_mode"));
    Some(words.map_or(feedback, |(words, _)| words).trim().to_owned()).filter(|words| !words.is_empty())
}

fn edit(edit: Json<'_>) -> Option<(String, Change)> {
    let change = match edit.get("kind").tag() {
        "create" | "add" => Change::Created,
        "delete" => Change::Deleted,
        _ => Change::Modified,
    };
    Some((edit.get("path").string()?, change))
}

fn last_bytes(text: &[u8]) -> &[u8] {
    &text[text.len().saturating_sub(512)..]
}

/// What the client says on the last line of a shell's output, as in `<shellId: 0 completed with exit code 1>`.
struct Status {
    shell: Option<String>,
    exit: Exit,
}

impl Status {
    fn ending(output: &str) -> Self {
        let line = output.trim_end().rsplit('\n').next().unwrap_or_default();
        let inside = line.strip_prefix('<').and_then(|line| line.strip_suffix('>')).unwrap_or_default();
        let word_after = |words: &str| inside.split_once(words)?.1.split([' ', ',']).next();
        let shell = ["shellId: ", "sessionId: ", "command with id: "].into_iter().find_map(word_after);
        let exit = match word_after("with exit code ").and_then(|code| code.parse().ok()) {
            Some(code) => Exit::Code(code),
            None if shell.is_none() => Exit::Unrecorded,
            None if inside.ends_with(" stopped") => Exit::Killed,
            None if inside.contains("still running") || inside.contains(" started ") => Exit::Running,
            None => Exit::Unrecorded,
        };
        Self { shell: shell.map(|shell| shell.trim_end_matches('.').to_owned()), exit }
    }
}

fn without_status(content: &[u8]) -> String {
    let mut text = json::decode_text(content);
    if Status::ending(&text).exit != Exit::Unrecorded {
        text.truncate(text.trim_end().rfind('\n').unwrap_or(0));
    }
    text
}
