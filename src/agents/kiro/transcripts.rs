//! Finding Kiro's sessions.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{AGENT, record};
use crate::agents::reading::{Json, folders, json, lines};
use crate::agents::stepwise::{Extent, Reading, Stepwise};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::settings::Environment;

const EDITOR_LOG: &str = "messages.jsonl";

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let home = env.path("KIRO_HOME").unwrap_or_else(|| env.home.join(".kiro"));
        let locate = |(name, path): (String, PathBuf)| {
            let (id, log) = match name.strip_suffix(".jsonl") {
                Some(id) => (id, path),
                None => (&*name, name.starts_with("sess_").then(|| path.join(EDITOR_LOG))?),
            };
            scope.holds(id, || Meta::beside(&log).cwd).then(|| Located::in_file(&AGENT, id, &log))?
        };
        let groups = folders::entries(&home.join("sessions"));
        groups.iter().flat_map(|group| folders::named_entries(group)).filter_map(locate).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        let is_ours = lines::any_record(head, |json| {
            json.get("kind").tag() == "Prompt" && json.get("data").get("message_id").exists()
                || json.get("payload").get("type").tag() == "user" && json.get("id").exists()
        });
        let named = path.parent().filter(|_| path.ends_with(EDITOR_LOG)).unwrap_or(path);
        is_ours.then(|| Located::in_file(&AGENT, folders::stem(named), path))?
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let mut reading = Reading::of_lines(&located.path, extent, record::steps)?;
        let Meta { cwd, title, updated, context_window, used_percent, unknown_version } = Meta::beside(&located.path);
        reading.end_with_size(
            context_window.zip(used_percent).map(|(window, used)| (window as f64 * used / 100.0) as u64),
        );
        reading.end_at(updated);
        Ok(Reading { cwd, title, context_window, unknown_version, ..reading })
    }
}

#[derive(Default)]
struct Meta {
    cwd: Option<PathBuf>,
    title: Option<String>,
    updated: Option<Timestamp>,
    context_window: Option<u64>,
    /// The token counts themselves are recorded as zero.
    used_percent: Option<f64>,
    unknown_version: Option<String>,
}

impl Meta {
    fn beside(log: &Path) -> Self {
        let path =
            if log.ends_with(EDITOR_LOG) { log.with_file_name("session.json") } else { log.with_extension("json") };
        json::of_file(&path, Self::parse).unwrap_or_default()
    }

    fn parse(meta: Json<'_>) -> Self {
        let state = meta.get("session_state");
        let model = state.get("rts_model_state");
        Self {
            cwd: meta.get("workspacePaths").items().next().unwrap_or(meta.get("cwd")).string().map(Into::into),
            title: meta.get("title").string(),
            updated: meta.get("updated_at").time(),
            context_window: model.get("model_info").get("context_window_tokens").number(),
            used_percent: model.get("context_usage_percentage").number(),
            unknown_version: state.get("version").string().filter(|version| version != "v1"),
        }
    }
}
