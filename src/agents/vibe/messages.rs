//! The messages of a Vibe 2 session, which are in OpenAI's form.

use super::tools;
use crate::agents::reading::{CallResult, Json, Record, Step, StepList, json, markup};
use crate::session::{EventKind, Exit};

pub fn steps(record: Record<'_>) -> Vec<Step> {
    let (json, content) = (record.json, record.json.get("content"));
    let mut steps =
        StepList::new(json.get("message_id").string().unwrap_or_else(|| format!("at-{}", record.offset)), None);
    match json.get("role").tag() {
        "user" if json.get("injected").is_true() => compaction(&content.text(), &mut steps),
        "user" => steps.prompt(&markup::without_elements(&content.text(), |name| name == "user_cancellation")),
        "assistant" => {
            steps.reply(record, content);
            for call in json.get("tool_calls").items() {
                let (tool, arguments) = (call.get("function").get("name").tag(), call.get("function").get("arguments"));
                let purpose = json::embedded(arguments, |input| tools::purpose(tool, input));
                steps.call(call.get("id").tag(), tool, record.text(arguments), purpose);
            }
        }
        "tool" => steps.result(json.get("tool_call_id").tag(), result(record, content)),
        _ => {}
    }
    steps.finish()
}

/// A compaction starts a new file, in which only this message keeps what the person had said.
fn compaction(text: &str, steps: &mut StepList) {
    let Some(summary) = markup::element(text, "compaction_summary") else { return };
    let earlier = markup::element(text, "previous_user_messages").unwrap_or_default();
    for message in earlier.split_inclusive("</previous_user_message>") {
        steps.prompt(markup::element(message, "previous_user_message").unwrap_or_default());
    }
    steps.event(EventKind::Compaction { summary: Some(summary.into()) });
}

fn result(record: Record<'_>, content: Json<'_>) -> CallResult {
    let text = content.text();
    let tag = markup::opening_name(&text).filter(|name| matches!(*name, "tool_error" | "user_cancellation"));
    let exit = match tag {
        Some("tool_error") => markup::number_after(&text, "\nReturn code: ").map_or(Exit::Failure, Exit::Code),
        Some(_) if text.contains("interrupted") => Exit::Killed,
        Some(_) => Exit::NeverRan,
        None => {
            let last_line = text.trim_end().rsplit('\n').next().unwrap_or_default();
            markup::number_after(last_line, "returncode: ").map_or(Exit::Unrecorded, Exit::Code)
        }
    };
    CallResult::new(record.text_with(content, without_labels), tag.is_some(), exit)
}

/// The label of a stream stands before its first line, where a test runner's summary may be.
fn without_labels(content: &[u8]) -> String {
    let text = json::decode_text(content);
    let labels = ["\nstdout: ", "\nstderr: ", "\nStdout: ", "\nStderr: "];
    labels.iter().fold(text.trim_end_matches("</tool_error>").into(), |text, label| text.replacen(label, "\n", 1))
}
