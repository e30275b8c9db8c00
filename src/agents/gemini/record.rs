//! The records of a Gemini CLI session.

use jiff::Timestamp;

use super::shell;
use crate::agents::reading::markup::element;
use crate::agents::reading::{
    Asked, Call, CallResult, Json, Members, Purpose, Record, Span, Step, StepKind, Tape, api_failure, message, todo,
};
use crate::session::{Change, EventKind, Exit, Occasion, Stop, Text};

/// How the client's own messages in the person's role start.
const INJECTED: &[&str] = &["<session_context>", "<loaded_context>", "System: ", "This is the Gemini CLI. We are"];

pub enum Operation {
    /// Adds messages, or replaces those with the same ids.
    Put(Vec<Message>),
    /// Rewrites what the model will be sent. What happened stays the same.
    Patch,
    /// Takes back this message and all later ones.
    Rewind(String),
    Title(String),
}

pub struct Message {
    pub id: String,
    pub time: Option<Timestamp>,
    pub body: Body,
}

pub enum Body {
    /// A message in the person's role, with the words that the screen showed for it.
    Prompt {
        text: String,
        shown: Option<String>,
    },
    /// A hook would not let the agent stop. Its reason comes back as the next prompt.
    Blocked(String),
    Snapshot(Text),
    Steps(Vec<Item>),
}

pub enum Item {
    Step(Step),
    /// The place of everything that this subagent did.
    Subagent(String),
    /// The agent entered or left plan mode.
    PlanMode(bool),
    PlanFile(String),
}

impl Operation {
    pub fn parse(record: Record<'_>) -> Option<Self> {
        let json = record.json;
        let parse = |message| Message::parse(message, record);
        if let Some(id) = json.get("$rewindTo").string() {
            return Some(Self::Rewind(id));
        }
        if json.get("$patch").exists() {
            return Some(Self::Patch);
        }
        if let Some(title) = json.get("$set").get("summary").string() {
            return Some(Self::Title(title));
        }
        let listed = json.get("$set").or(json).get("messages").items();
        let mut messages: Vec<_> = listed.chain([json]).filter_map(parse).collect();
        messages.shrink_to_fit();
        Some(Self::Put(messages))
    }

    /// The messages of a session in the older format, unless that is cut short.
    pub fn of_document(document: &Span) -> Option<Vec<Self>> {
        let Members::Object(fields) = document.members()? else { return None };
        let operation = |(name, value): (String, Span)| match name.as_str() {
            "summary" => value.read(|summary| summary.json.string())?.map(Self::Title),
            "messages" => {
                let message = |span: &Span| span.read(|record| Message::parse(record.json, record))?;
                Some(Self::Put(value.items()?.iter().filter_map(message).collect()))
            }
            _ => None,
        };
        Some(fields.into_iter().filter_map(operation).collect())
    }
}

impl Message {
    fn parse(json: Json<'_>, record: Record<'_>) -> Option<Self> {
        let (id, time) = (json.get("id").string()?, json.get("timestamp").time());
        let event = |kind| Body::Steps(vec![Item::Step(Step::new(&id, time, StepKind::Event(kind)))]);
        let stop = |stop| event(EventKind::Stop(stop));
        let notice = || json.get("content").text();
        let body = match json.get("type").tag() {
            "user" => {
                let text = typed(json.get("content"));
                interjection(&text).map_or_else(|| prompt(json, text), event)
            }
            "gemini" => Body::Steps(reply(json, &id, time, record)),
            "error" if notice().contains("API Error") => stop(api_failure(None, notice())),
            "info" if notice() == "Request cancelled." => stop(Stop::Interrupted),
            _ => match notice().strip_prefix("Agent execution blocked: ") {
                Some(reason) => Body::Blocked(reason.trim().into()),
                None => Body::Steps(Vec::new()),
            },
        };
        Some(Self { id, time, body })
    }
}

/// What the client passes on in the middle of a turn, inside words of its own.
fn interjection(text: &str) -> Option<EventKind> {
    match text.lines().next()? {
        "User steering update:" | "User hints:" => {
            Some(EventKind::Said { text: element(text, "user_input")?.into(), occasion: Occasion::MidTurn })
        }
        "Background execution update:" => Some(message::notice(element(text, "background_output")?)),
        _ => None,
    }
}

fn prompt(json: Json<'_>, text: String) -> Body {
    if text.starts_with('<') && text.contains("<state_snapshot>") && text.contains("</state_snapshot>") {
        return Body::Snapshot(text.into());
    }
    if INJECTED.iter().any(|opening| text.starts_with(opening))
        || text.starts_with("I ran the following shell command:")
    {
        return Body::Steps(Vec::new());
    }
    Body::Prompt { text, shown: json.get("displayContent").exists().then(|| typed(json.get("displayContent"))) }
}

/// The text of `content` without what hooks and `@file` added to it.
fn typed(content: Json<'_>) -> String {
    let text = content.text();
    let mut rest = text.split("--- Content from referenced files ---").next().unwrap_or_default();
    let mut kept = String::new();
    while let Some((before, inside)) = rest.split_once("<hook_context>") {
        let Some((_, after)) = inside.split_once("</hook_context>") else { break };
        kept.push_str(before);
        rest = after;
    }
    (kept + rest).trim().to_owned()
}

fn reply(json: Json<'_>, id: &str, time: Option<Timestamp>, record: Record<'_>) -> Vec<Item> {
    let own = |kind| Item::Step(Step::new(id, time, kind));
    let mut items = Vec::new();
    if !spoken(json.get("content")).trim().is_empty() {
        let decode = |bytes: &[u8]| Tape::default().parse(bytes).map(spoken).unwrap_or_default();
        items.push(own(StepKind::Event(EventKind::Reply(record.text_with(json.get("content"), decode)))));
    }
    for call in json.get("toolCalls").items() {
        let step = |kind| Item::Step(Step::new(call.get("id").tag(), call.get("timestamp").time().or(time), kind));
        let (tool, arguments) = (call.get("name").tag(), call.get("args"));
        let input = record.verbatim(arguments);
        let purpose = purpose(tool, arguments, call.get("resultDisplay")).unwrap_or(Purpose::Other);
        let result = result(call, &purpose, record);
        match (tool, result.as_ref().filter(|result| !result.failed)) {
            ("enter_plan_mode", Some(_)) => items.push(Item::PlanMode(true)),
            ("exit_plan_mode", _) => {
                let told = response(call).get("output").text();
                let file = told.rsplit_once("plan is stored at: ").and_then(|(_, rest)| rest.lines().next());
                items.push(Item::PlanMode(!call.get("resultDisplay").undecoded().starts_with(b"Plan approved")));
                items.extend(file.map(|file| Item::PlanFile(file.into())));
            }
            _ => {}
        }
        items.push(step(StepKind::Call(Call { tool: tool.into(), input, purpose })));
        items.extend(result.map(StepKind::Result).map(step));
        items.extend(call.get("agentId").string().map(Item::Subagent));
    }
    let tokens = json.get("tokens");
    let sum = || tokens.get("input").number::<u64>()?.checked_add(tokens.get("output").number()?);
    items.extend(tokens.get("total").number().or_else(sum).filter(|&total| total > 0).map(StepKind::Size).map(own));
    // A long session has one of these for every record.
    items.shrink_to_fit();
    items
}

/// A reply's text without its thoughts.
fn spoken(content: Json<'_>) -> String {
    let parts = content.items().filter(|part| !part.get("thought").is_true());
    content.string().unwrap_or_else(|| parts.map(Json::text).collect())
}

fn purpose(tool: &str, arguments: Json<'_>, display: Json<'_>) -> Option<Purpose> {
    let path = || display.get("filePath").or(arguments.get("file_path")).or(arguments.get("absolute_path")).string();
    Some(match tool {
        "run_shell_command" => {
            Purpose::shell(arguments.get("command"), arguments.get("dir_path").or(arguments.get("directory")))?
        }
        "replace" | "write_file" => {
            let change = if display.get("isNewFile").is_true() { Change::Created } else { Change::Modified };
            Purpose::Edit(vec![(path()?, change)])
        }
        "read_file" => {
            let whole = !["offset", "limit", "start_line", "end_line"].iter().any(|key| arguments.get(key).exists());
            Purpose::Read { path: path()?, whole }
        }
        "write_todos" => Purpose::Todos(todo::all_in(arguments.get("todos"), "description")),
        "activate_skill" => Purpose::Skill(arguments.get("name").string()?),
        "ask_user" => Purpose::Questions(Asked::all_in(arguments)),
        // The call names only the plan's file, whose text `replay` puts in its place.
        "exit_plan_mode" => {
            Purpose::Plan(arguments.get("plan_filename").or(arguments.get("plan_path")).string()?.into())
        }
        "invoke_agent" => Purpose::Subagent(arguments.get("agent_name").text()),
        _ => return None,
    })
}

fn result(call: Json<'_>, purpose: &Purpose, record: Record<'_>) -> Option<CallResult> {
    let status =
        Some(call.get("status").tag()).filter(|status| matches!(*status, "success" | "error" | "cancelled"))?;
    let response = response(call);
    let text = response.get("output").or(response.get("error"));
    let failed = status != "success" || response.get("error").exists();
    Some(match purpose {
        Purpose::Shell { .. } => {
            CallResult::new(record.text_with(text, shell::output), failed, shell::exit(call, response))
        }
        Purpose::Questions(questions) => {
            let (text, mut tape) = (text.text(), Tape::default());
            let given = tape.parse(text.as_bytes()).unwrap_or_default().get("answers");
            let answers = (0..questions.len()).map(|number| given.get(&number.to_string()).text()).collect();
            CallResult { answers, ..CallResult::new(text.as_str().into(), failed, Exit::Unrecorded) }
        }
        Purpose::Plan(_) => CallResult {
            rejection: plan_feedback(&text.text()),
            ..CallResult::new(Text::default(), failed, Exit::Unrecorded)
        },
        _ => CallResult::new(record.text(text), failed, Exit::Unrecorded),
    })
}

fn response(call: Json<'_>) -> Json<'_> {
    let mut parts = call.get("result").items().map(|part| part.get("functionResponse").get("response"));
    parts.find(|response| response.exists()).unwrap_or_default()
}

fn plan_feedback(told: &str) -> Option<String> {
    let feedback = told.strip_prefix("Plan rejected. User feedback:")?;
    Some(feedback.rsplit_once("\n\nThe plan is stored at:").map_or(feedback, |(words, _)| words).trim().into())
}
