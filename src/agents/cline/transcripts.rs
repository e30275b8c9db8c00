//! Finding Cline's sessions, and putting their three files together.

use std::path::{Path, PathBuf};

use super::{AGENT, message};
use crate::agents::reading::{Members, Span, StepKind, folders, json};
use crate::agents::stepwise::{Extent, Reading, Stepwise, if_newer};
use crate::agents::{Located, Scope};
use crate::error::{Error, Result};
use crate::settings::Environment;

const MESSAGES: &str = ".messages.json";
const NEWEST_VERSION: u32 = 1;

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let locate = |(id, _): (String, PathBuf)| {
            let path = messages_file(env, &id);
            scope.holds(&id, || Manifest::beside(&path).cwd).then(|| Located::in_file(&AGENT, &id, &path))?
        };
        folders::named_entries(&sessions_folder(env)).filter_map(locate).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        // The messages come last, and may be many.
        let opening = str::from_utf8(&head[..memchr::memmem::find(head, b"\"messages\"")?]).ok()?;
        let document = format!("{opening}\"messages\":[]}}");
        let mut tape = json::Tape::default();
        let fields = tape.parse(document.as_bytes()).filter(|fields| fields.get("updated_at").exists())?;
        Located::in_file(&AGENT, &fields.get("sessionId").string()?, path)
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let Manifest { cwd, branch, title, headless } = Manifest::beside(&located.path);
        let (version, messages) = document(&located.path)?;
        let unknown_version = if_newer(version, NEWEST_VERSION);
        let mut reading = Reading { cwd, branch, title, headless, unknown_version, ..Reading::default() };
        // Only the last compaction is kept, with the count of the messages that came before it.
        let mut compaction = json::of_file(&sibling(&located.path, ".compaction.json"), |file| {
            Some((
                file.get("source_message_count").number::<usize>()?,
                message::compaction(file.get("messages").items().next()?),
            ))
        })
        .flatten();
        for (place, span) in extent.of(messages.into_iter().enumerate().collect()) {
            reading.steps.extend(compaction.take_if(|(count, _)| *count <= place).map(|(_, step)| step));
            match span.read(message::steps) {
                Some(steps) => reading.steps.extend(steps),
                None => reading.skipped_records += 1,
            }
        }
        reading.steps.extend(compaction.map(|(_, step)| step));
        Ok(reading)
    }
}

fn sessions_folder(env: &Environment) -> PathBuf {
    env.path("CLINE_SESSION_DATA_DIR").unwrap_or_else(|| super::data_folder(env).join("sessions"))
}

pub fn messages_file(env: &Environment, id: &str) -> PathBuf {
    sessions_folder(env).join(id).join(format!("{id}{MESSAGES}"))
}

/// Whether the model has answered in this session yet.
pub fn has_reply(env: &Environment, id: &str) -> bool {
    let start = Located::in_file(&AGENT, id, &messages_file(env, id)).map(|it| Reader.reading(&it, Extent::Start));
    start.is_some_and(|start| {
        start.is_ok_and(|start| start.steps.iter().any(|step| matches!(step.kind, StepKind::Size(_))))
    })
}

fn sibling(messages: &Path, ending: &str) -> PathBuf {
    messages.with_file_name(format!("{}{ending}", folders::name(messages).trim_end_matches(MESSAGES)))
}

/// Its version and its messages.
fn document(path: &Path) -> Result<(Option<u32>, Vec<Span>)> {
    let Some(Members::Object(members)) = Span::of_file(path)?.members() else {
        return Err(Error::new(format!("{} is cut short", path.display())).hint("if Cline is at work, try again"));
    };
    let member = |name: &str| members.iter().find(|(key, _)| key == name).map(|(_, span)| span);
    let version = member("version").and_then(|span| span.read(|record| record.json.number())?);
    match member("messages").and_then(Span::items) {
        Some(messages) => Ok((version, messages)),
        _ => Err(Error::new(format!("{} holds no list of messages", path.display()))),
    }
}

#[derive(Default)]
struct Manifest {
    cwd: Option<PathBuf>,
    branch: Option<String>,
    title: Option<String>,
    headless: bool,
}

impl Manifest {
    fn beside(messages: &Path) -> Self {
        let read = |json: json::Json<'_>| Self {
            cwd: json.get("cwd").string().map(PathBuf::from),
            branch: json.get("metadata").get("git").get("branch").string(),
            // By default it is the start of the first prompt.
            title: json
                .get("metadata")
                .get("title")
                .string()
                .filter(|title| !json.get("prompt").text().contains(title.as_str())),
            headless: json.get("interactive").raw() == b"false",
        };
        json::of_file(&sibling(messages, ".json"), read).unwrap_or_default()
    }
}
