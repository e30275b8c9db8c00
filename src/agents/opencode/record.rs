//! OpenCode's sessions, messages and parts. The database and the older files hold the same shapes.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use crate::agents::reading::failure::api_failure;
use crate::agents::reading::json::Json;
use crate::agents::reading::question::Asked;
use crate::agents::reading::steps::{Call, CallResult, Purpose};
use crate::session::{Change, Exit, Stop};

pub struct SessionInfo {
    pub id: String,
    pub directory: PathBuf,
    pub updated: Timestamp,
    pub headless: bool,
    /// Set by `/undo`: this message and all later ones were taken back, with their edits.
    pub undone_from: Option<String>,
}

/// `opencode run` marks its sessions only by forbidding the tool that would ask a person.
pub fn forbids_questions(permission: Json<'_>) -> bool {
    permission.items().any(|rule| rule.get("permission").tag() == "question" && rule.get("action").tag() == "deny")
}

/// A prompt, or one call of the model.
pub struct Message {
    pub from_person: bool,
    pub created: Option<Timestamp>,
    pub completed: Option<Timestamp>,
    pub cwd: Option<Arc<str>>,
    /// Whether it is the reply that holds a compaction's summary.
    pub is_summary: bool,
    /// Prompt plus reply. It is unknown while the message's tools run.
    pub tokens: Option<u64>,
    pub stop: Option<Stop>,
}

impl Message {
    pub fn parse(json: Json<'_>) -> Self {
        let (tokens, cache) = (json.get("tokens"), json.get("tokens").get("cache"));
        let shares = [tokens.get("input"), tokens.get("output"), cache.get("read"), cache.get("write")];
        let sum = || shares.into_iter().filter_map(Json::number).fold(0, u64::saturating_add);
        Self {
            from_person: json.get("role").tag() == "user",
            created: time(json.get("time").get("created")),
            completed: time(json.get("time").get("completed")),
            cwd: json.get("path").get("cwd").string().map(Arc::from),
            is_summary: json.get("summary").is_true(),
            tokens: Some(tokens.get("total").number().unwrap_or_else(sum)).filter(|&tokens| tokens > 0),
            stop: stop(json.get("error")),
        }
    }
}

pub enum Part {
    /// What the person typed, or what the model wrote.
    Text(String),
    /// The client's note that the next command is the person's own.
    ShellByPerson,
    Tool(Box<ToolPart>),
    Other,
}

/// A call together with its result.
pub struct ToolPart {
    pub id: Option<String>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub call: Call,
    pub result: Option<CallResult>,
    /// The session of the subagent that the call started or resumed.
    pub subagent: Option<String>,
}

impl Part {
    pub fn parse(json: Json<'_>) -> Self {
        let added = json.get("synthetic").is_true() || json.get("ignored").is_true();
        match json.get("type").tag() {
            "text" if !added => Self::Text(json.get("text").text()),
            "text" if json.get("text").tag() == "The following tool was executed by the user" => Self::ShellByPerson,
            "tool" => {
                let (tool, state) = (json.get("tool").tag(), json.get("state"));
                let input = String::from_utf8_lossy(state.get("input").raw()).into();
                Self::Tool(Box::new(ToolPart {
                    id: json.get("callID").string(),
                    started: time(state.get("time").get("start")),
                    ended: time(state.get("time").get("end")),
                    call: Call { tool: tool.into(), input, purpose: purpose(tool, state).unwrap_or(Purpose::Other) },
                    result: result(state),
                    subagent: state.get("metadata").get("sessionId").string().filter(|_| tool == "task"),
                }))
            }
            _ => Self::Other,
        }
    }
}

fn purpose(tool: &str, state: Json<'_>) -> Option<Purpose> {
    let input = state.get("input");
    let path = || input.get("filePath").string();
    Some(match tool {
        "bash" | "shell" => {
            let cwd = input.get("workdir").string().map(Arc::from);
            Purpose::Shell { line: input.get("command").string()?, cwd, by_person: false }
        }
        "write" if state.get("metadata").get("exists").raw() == b"false" => {
            Purpose::Edit(vec![(path()?, Change::Created)])
        }
        "write" | "edit" | "multiedit" => Purpose::Edit(vec![(path()?, Change::Modified)]),
        "apply_patch" | "patch" => {
            Purpose::Edit(state.get("metadata").get("files").items().filter_map(patched).flatten().collect())
        }
        "read" => Purpose::Read { path: path()?, whole: !input.get("offset").or(input.get("limit")).exists() },
        "skill" => Purpose::Skill(input.get("name").string()?),
        "question" => Purpose::Questions(Asked::all_in(input)),
        _ => return None,
    })
}

fn patched(file: Json<'_>) -> Option<Vec<(String, Change)>> {
    let path = file.get("filePath").string()?;
    Some(match (file.get("type").tag(), file.get("movePath").string()) {
        (_, Some(destination)) => vec![(path, Change::Deleted), (destination, Change::Created)],
        ("add", _) => vec![(path, Change::Created)],
        ("delete", _) => vec![(path, Change::Deleted)],
        _ => vec![(path, Change::Modified)],
    })
}

fn result(state: Json<'_>) -> Option<CallResult> {
    let metadata = state.get("metadata");
    match state.get("status").tag() {
        "completed" => {
            let exit = match metadata.get("exit") {
                code if code.raw() == b"null" => Exit::Killed,
                code => code.number().map_or(Exit::Unrecorded, Exit::Code),
            };
            let labels = |answer: Json<'_>| answer.items().map(Json::text).collect::<Vec<_>>().join(", ");
            let answers = metadata.get("answers").items().map(labels).collect();
            Some(CallResult { answers, ..CallResult::new(state.get("output").text().into(), false, exit) })
        }
        "error" => {
            let error = state.get("error").text();
            let feedback = error.split_once("with the following feedback:").filter(|_| was_denied(state));
            let rejection = feedback.map(|(_, reason)| reason.trim().to_owned());
            // A command that ran, however badly, counts as completed.
            let exit = if error.contains("aborted") && !was_denied(state) { Exit::Killed } else { Exit::NeverRan };
            Some(CallResult { rejection, ..CallResult::new(error.into(), true, exit) })
        }
        _ => None,
    }
}

pub fn was_denied(state: Json<'_>) -> bool {
    let error = state.get("error").text();
    error.contains("The user rejected permission") || error.contains("The user has specified a rule")
}

pub fn stop(error: Json<'_>) -> Option<Stop> {
    let data = error.get("data");
    Some(match error.get("name").string()? {
        name if name == "MessageAbortedError" => Stop::Interrupted,
        name => api_failure(data.get("statusCode").number(), data.get("message").string().unwrap_or(name)),
    })
}

pub fn time(milliseconds: Json<'_>) -> Option<Timestamp> {
    Timestamp::from_millisecond(milliseconds.number()?).ok()
}
