//! One message in the editor's database, which the editor calls a bubble.

use super::message::{self, Message, Wrapping};
use super::tools;
use crate::agents::reading::{CallResult, Json, Record, StepList, Tape, api_failure, editor, json};
use crate::session::{EventKind, Exit, Relay};

const FROM_PERSON: u8 = 1;
/// The `capabilityType` of a compaction, whose summary is not stored.
const COMPACTION: u8 = 22;

pub fn parse(record: Record<'_>, bubble: Json<'_>) -> Message {
    let time = bubble.get("createdAt").time().or_else(|| bubble.get("createdAt").unix_millis());
    let mut steps = StepList::new(bubble.get("bubbleId").tag(), time);
    let mut todos = None;
    if bubble.get("type").number() == Some(FROM_PERSON) {
        match bubble.get("isSimulatedMsg").is_true() {
            true => steps.relayed(record.text(bubble.get("text")), Relay::Notice),
            false => message::in_persons_role(&bubble.get("text").text(), Wrapping::Never, &mut steps),
        }
    } else if bubble.get("capabilityType").number() == Some(COMPACTION) {
        steps.event(EventKind::Compaction { summary: None });
    } else {
        if !bubble.get("isThought").is_true() {
            steps.reply(record, bubble.get("text"));
        }
        todos = call(record, bubble.get("toolFormerData"), &mut steps);
        if let Some(cause) = bubble.get("errorDetails").get("message").string() {
            steps.event(EventKind::Stop(api_failure(None, cause)));
        }
    }
    Message { steps: steps.finish(), todos }
}

fn call(record: Record<'_>, call: Json<'_>, steps: &mut StepList) -> Option<tools::TodoChange> {
    let tool = call.get("name").string()?;
    // `params` is what the editor made of the model's `rawArgs`. Either can be missing.
    let forms = [call.get("params"), call.get("rawArgs")];
    let purpose = forms.into_iter().find_map(|form| json::embedded(form, |arguments| tools::purpose(&tool, arguments)));
    let arguments = forms[0].or(forms[1]);
    steps.call(
        "",
        &tool,
        if arguments.is_string() { record.text(arguments) } else { record.verbatim(arguments) },
        purpose,
    );

    let status = call.get("status").tag();
    if matches!(status, "loading" | "running" | "pending") {
        return None;
    }
    json::embedded(call.get("result"), |result| {
        let is_refused =
            result.get("rejected").is_true() || call.get("userDecision").tag() == "rejected" || status == "rejected";
        // Most commands have no code, and nothing shows that they succeeded.
        let exit = match result.get("exitCodeV2").or(result.get("exitCode")).number() {
            _ if is_refused => Exit::NeverRan,
            _ if result.get("isRunningInBackground").is_true() => Exit::Running,
            _ if status == "cancelled" || result.get("notInterrupted").raw() == b"false" => Exit::Killed,
            Some(code) => Exit::Code(code),
            None if status == "error" => Exit::Failure,
            None => Exit::Unrecorded,
        };
        let failed = is_refused || matches!(status, "error" | "cancelled");
        let output = record.text_with(call.get("result").or(call.get("error")), output);
        let answers = json::embedded(arguments, |arguments| tools::answers(arguments, result));
        steps.result("", CallResult { answers, ..CallResult::new(output, failed, exit) });
        let whole = tools::TodoChange::whole(result.get("finalTodos"));
        let asked =
            || forms.into_iter().rev().find_map(|form| json::embedded(form, |it| tools::TodoChange::asked(&tool, it)));
        whole.or_else(asked).filter(|_| !failed)
    })
}

fn output(recorded: &[u8]) -> String {
    let mut tape = Tape::default();
    let stored = tape.parse(recorded).unwrap_or_default();
    json::embedded(stored, |result| match result.get("output").or(result.get("contents")).str() {
        Some(text) => editor::terminal_text(&text),
        None if result.get("notInterrupted").exists() => String::new(),
        None => stored.string().unwrap_or_else(|| String::from_utf8_lossy(recorded).into()),
    })
}
