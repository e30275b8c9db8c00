//! One request: the person's message, all that the agent did about it, and how that ended.

use std::collections::VecDeque;

use super::response::Response;
use super::state::Value;
use crate::agents::reading::{Json, StepKind, StepList, api_failure, json};
use crate::agents::stepwise::Reading;
use crate::session::{EventKind, Relay, Stop, Text};

/// The values of `modelState`.
const PENDING: u8 = 0;
const CANCELLED: u8 = 2;
const FAILED: u8 = 3;
const WAITING: u8 = 4;

/// Each command's line with its output.
type ShownOutputs = VecDeque<(String, Text)>;

pub fn read(mut request: Value, reading: &mut Reading) {
    // The person went back to a checkpoint before it.
    if request.flag("isHidden")
        || request.field(&["shouldBeRemovedOnSend"], |mark| mark.is_object().then_some(())).is_some()
    {
        return;
    }
    let id = request.field(&["requestId"], |it| it.string()).unwrap_or_else(|| "request".into());
    let mut steps = StepList::new(&id, request.field(&["timestamp"], |it| it.unix_millis()));
    let message = request.field(&["message"], |message| Some(message.text())).unwrap_or_default();
    let parts = request.take("response").map(Value::into_items).unwrap_or_default();
    let state = request.field(&["modelState", "value"], |it| it.number());
    let stop = stop(&mut request, state);
    let summary = summary(&mut request);
    reading.in_flight = matches!(state, Some(PENDING | WAITING)) && stop.is_none();

    if message.split_whitespace().next() == Some("/compact") {
        if stop.is_none() && !reading.in_flight && (!parts.is_empty() || summary.is_some()) {
            steps.event(EventKind::Compaction { summary });
        }
        return reading.steps.extend(steps.finish());
    }
    if request.flag("isSystemInitiated")
        || request.field(&["confirmation"], |it| it.string()).is_some()
        || is_button(&message)
    {
        steps.relayed(message.into(), Relay::Notice);
    } else {
        steps.prompt(&message);
    }
    // Only the request itself and its end are dated.
    steps.time = None;
    if summary.is_some() {
        steps.event(EventKind::Compaction { summary });
    }
    let size = size(&mut request);
    let ended = request.field(&["modelState", "completedAt"], |it| it.unix_millis());
    reading.steps.extend(steps.finish());

    let mut shown = None;
    let mut response =
        Response::new(&id, |line| take_output(shown.get_or_insert_with(|| shown_outputs(&mut request)), line));
    reading.skipped_records += parts.iter().filter(|part| part.read(|record| response.add(record)).is_none()).count();
    reading.steps.extend(response.finish());
    let mut ending = StepList::new(id, None);
    size.into_iter().for_each(|tokens| ending.push(StepKind::Size(tokens)));
    stop.into_iter().for_each(|stop| ending.event(EventKind::Stop(stop)));
    reading.steps.extend(ending.finish());
    reading.end_at(ended);
}

/// What older builds sent for a click on a button under a reply.
fn is_button(message: &str) -> bool {
    ["@agent Continue: \"", "@agent Pause: \"", "@agent Try Again"].iter().any(|start| message.starts_with(start))
}

fn stop(request: &mut Value, state: Option<u8>) -> Option<Stop> {
    if state == Some(CANCELLED) || request.flag("isCanceled") {
        return Some(Stop::Interrupted);
    }
    let error = request.field(&["result", "errorDetails"], |error| {
        let message = error.get("message").string()?;
        Some(match error.get("isQuotaExceeded").is_true() || error.get("isRateLimited").is_true() {
            true => Stop::UsageLimit { message },
            false if message == "Canceled" => Stop::Interrupted,
            false => api_failure(None, message),
        })
    });
    error.or_else(|| (state == Some(FAILED)).then(|| api_failure(None, String::new())))
}

fn summary(request: &mut Value) -> Option<Text> {
    let last = request.field(&["result", "metadata", "summaries"], |all| all.items().last()?.get("text").string());
    last.or_else(|| request.field(&["result", "metadata", "summary", "text"], |it| it.string())).map(Into::into)
}

/// The counts have moved twice.
fn size(request: &mut Value) -> Option<u64> {
    [&[][..], &["result", "usage"], &["result", "metadata"]].into_iter().find_map(|place| {
        let mut count = |name| request.field(&[place, &[name]].concat(), |it| it.number::<u64>());
        let prompt = count("promptTokens").filter(|&tokens| tokens > 0)?;
        Some(prompt.saturating_add(count("completionTokens").or_else(|| count("outputTokens")).unwrap_or(0)))
    })
}

/// The commands of a turn as the model saw them. Older builds kept a command's output nowhere else.
fn shown_outputs(request: &mut Value) -> ShownOutputs {
    let metadata = request.get("result").and_then(|result| result.get("metadata"));
    let Some(metadata) = metadata else { return VecDeque::new() };
    let command = |call: Json<'_>| {
        Some((call.get("id").string()?, json::embedded(call.get("arguments"), |it| it.get("command").string())?))
    };
    let rounds = metadata.take("toolCallRounds").map(Value::into_items).unwrap_or_default();
    let calls = rounds.into_iter().filter_map(|mut round| {
        round.field(&["toolCalls"], |calls| Some(calls.items().filter_map(command).collect::<Vec<_>>()))
    });
    let output = |(id, line): (String, String)| {
        let result = metadata.get("toolCallResults")?.get(&id)?;
        Some((
            line,
            result.read(|record| {
                record.text(record.json.get("content").items().next().unwrap_or_default().get("value"))
            })?,
        ))
    };
    calls.flatten().filter_map(output).collect()
}

fn take_output(outputs: &mut ShownOutputs, line: &str) -> Option<Text> {
    Some(outputs.remove(outputs.iter().position(|(command, _)| command == line)?)?.1)
}
