//! Which session a terminal held before `/clear`. No client's payload says.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::memory;
use crate::agents;
use crate::agents::hooking::{End, HookCall, HookEvent, Start};
use crate::error::{OrError, Result};
use crate::platform;
use crate::settings::Context;
use crate::sorting;
use crate::store::Source;

/// Some clients start the next session only with its first prompt. The system reuses process ids, though.
const WITH_PROCESS: SignedDuration = SignedDuration::from_hours(12);
/// With no process to go by, only the moment ties the two sessions together.
const WITHOUT_PROCESS: SignedDuration = SignedDuration::from_secs(30);

#[derive(Serialize, Deserialize)]
pub struct Occupant {
    pub session: String,
    pub project: PathBuf,
    time: Timestamp,
}

impl Occupant {
    fn now(context: &Context, session: String) -> Self {
        Self { session, project: context.project.main_root.clone(), time: context.env.now() }
    }
}

fn file(context: &Context, call: &HookCall) -> PathBuf {
    memory::folder(&context.env).join(format!("{}.terminal-{}.json", call.agent.name, call.terminal.unwrap_or(0)))
}

pub fn note_departure(context: &Context, call: &HookCall) -> Result<()> {
    if call.event == HookEvent::SessionEnd(End::Cleared) { note_occupant(context, call) } else { Ok(()) }
}

/// The session that this new one replaces in its terminal, if a hook has noted it.
pub fn predecessor(context: &Context, call: &HookCall) -> Result<Option<Occupant>> {
    let path = file(context, call);
    let lifetime = if call.terminal.is_some() { WITH_PROCESS } else { WITHOUT_PROCESS };
    let occupant = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Occupant>(&bytes).ok());
    // A `/clear` in a known process is no reused id, wherever its shell has moved.
    let is_same_terminal = call.terminal.is_some() && call.event == HookEvent::SessionStart(Start::Cleared);
    let occupant = occupant
        .filter(|it| is_same_terminal || it.project == context.project.main_root)
        .filter(|it| context.env.now().duration_since(it.time) < lifetime);
    if call.terminal.is_some() {
        note_occupant(context, call)?;
    } else if call.event == HookEvent::SessionStart(Start::Cleared) {
        let _ = fs::remove_file(&path);
        return Ok(occupant);
    }
    Ok(occupant.filter(|occupant| call.terminal.is_some() && occupant.session != call.session_id))
}

/// After a `/clear` where one process serves all terminals, the session that was last at work is the best sign there is.
/// It is one of the client's recent ones, or of the `writers`, which may have begun long ago.
pub fn last_active<'a>(
    context: &Context,
    call: &HookCall,
    writers: impl Iterator<Item = &'a Source>,
) -> Option<String> {
    if call.terminal.is_some() || call.event != HookEvent::SessionStart(Start::Cleared) {
        return None;
    }
    let mut sessions = call.agent.transcripts.find_recent(&context.env, &context.project.root);
    let writers = writers.filter_map(|source| agents::session_in_file(&source.path).ok());
    sessions.extend(writers.filter(|writer| writer.agent.name == call.agent.name));
    sessions.retain(|other| other.id != call.session_id);
    sorting::by_key(&mut sessions, |other| std::cmp::Reverse(other.modified));
    agents::by_last_event(sessions)
        .map(|(other, _)| other)
        .find(|other| other.head().is_ok_and(|head| !head.headless))
        .map(|other| other.id)
}

fn note_occupant(context: &Context, call: &HookCall) -> Result<()> {
    let path = file(context, call);
    let occupant = Occupant::now(context, call.session_id.clone());
    let write = || {
        platform::create_private_folder(&memory::folder(&context.env))?;
        fs::write(&path, serde_json::to_vec(&occupant)?)
    };
    write().or_error(|| format!("cannot write {}", path.display()))
}
