//! Finding Goose's sessions and walking their messages.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::AGENT;
use super::record::Message;
use crate::agents::reading::{Database, Step, StepKind};
use crate::agents::stepwise::{Extent, Reading, Stepwise, if_newer};
use crate::agents::{Located, Scope};
use crate::error::{Error, Result};
use crate::session::EventKind;
use crate::settings::Environment;

const NEWEST_SCHEMA: u32 = 16;

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let path = data_folder(env).join("sessions/sessions.db");
        if !path.is_file() {
            return Vec::new();
        }
        let found = Database::open(&path).and_then(|database| main_sessions(&database, &path, scope));
        found.unwrap_or_else(|_| Vec::from_iter(Located::unreadable(&AGENT, &path, scope)))
    }

    /// The database stands for the session in it that was written last.
    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        let database = Database::recognised(path, head, "schema_version")?;
        main_sessions(&database, path, Scope::EVERYWHERE).ok()?.into_iter().max_by_key(|located| located.modified)
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let database = Database::open(&located.path)?;
        let sql = "SELECT working_dir, name, (SELECT max(version) FROM schema_version) FROM sessions WHERE id = ?";
        let (cwd, title, version): (String, String, Option<u32>) = database
            .query(sql, [&located.id], |row| row.try_into())?
            .pop()
            .ok_or_else(|| Error::new(format!("cannot find {located} in {}", located.path.display())))?;
        let mut reading = messages(&database, &located.id, extent)?;
        if extent.is_whole() {
            // Older schemas do not link a subagent to its parent.
            let sql = "SELECT id FROM sessions WHERE parent_session_id = ? AND session_type = 'sub_agent'";
            for child in database.query(sql, [&located.id], |row| row.get::<_, String>(0)).unwrap_or_default() {
                reading.interleave(messages(&database, &child, extent)?.steps);
            }
        }
        Ok(Reading {
            cwd: Some(cwd.into()),
            title: Some(title).filter(|title| !title.is_empty()),
            unknown_version: if_newer(version, NEWEST_SCHEMA),
            ..reading
        })
    }
}

fn data_folder(env: &Environment) -> PathBuf {
    match (env.path("GOOSE_PATH_ROOT"), env.path("APPDATA").filter(|_| cfg!(windows))) {
        (Some(root), _) => root.join("data"),
        (_, Some(roaming)) => roaming.join("Block/goose/data"),
        _ => env.xdg("XDG_DATA_HOME", ".local/share").join("goose"),
    }
}

fn main_sessions(database: &Database, path: &Path, scope: Scope<'_>) -> Result<Vec<Located>> {
    let sql = "SELECT id, working_dir, coalesce(unixepoch(updated_at), 0) FROM sessions \
               WHERE session_type NOT IN ('sub_agent', 'hidden')";
    let sessions = database.query(sql, [], |row| <(String, String, i64)>::try_from(row))?;
    let in_scope = sessions.into_iter().filter(|(id, cwd, _)| scope.holds(id, || Some(cwd.into())));
    let located = |(id, _, updated)| Located {
        agent: &AGENT,
        id,
        path: path.into(),
        modified: Timestamp::from_second(updated).unwrap_or_default(),
    };
    Ok(in_scope.map(located).collect())
}

fn messages(database: &Database, session: &str, extent: Extent<'_>) -> Result<Reading> {
    let rows =
        database.query("SELECT id FROM messages WHERE session_id = ? ORDER BY id", [session], |row| row.get(0))?;
    let mut reading = Reading::default();
    let mut previous = Message::Hidden;
    for row in extent.of::<i64>(rows) {
        let Some(mut message) = Message::read(database, row)? else {
            reading.skipped_records += 1;
            continue;
        };
        match (previous, &mut message) {
            // Only a compaction puts words into both mouths.
            (Message::HiddenPrompt(id, time, summary), Message::HiddenReply) => {
                let compaction = EventKind::Compaction { summary: Some(summary) };
                reading.steps.push(Step::new(&id, time, StepKind::Event(compaction)));
            }
            // The client answers its own commands.
            (Message::ClientCommand, Message::Reply(_)) => {}
            (_, Message::Reply(steps) | Message::Prompt(steps)) => reading.steps.append(steps),
            _ => {}
        }
        previous = message;
    }
    Ok(reading)
}
