//! What `handoff hook` says and does at each event of a client.
//!
//! `agents::hooking` knows the clients' protocols; this module decides. A hook runs on every prompt
//! and after every tool, so the usual call reads only the transcript's tail and one small file
//! (`memory`). It runs outside the agent's sandbox: it starts no document's commands, and delivers
//! only documents that are ours.

mod departure;
mod faults;
mod greeting;
mod memory;
mod returns;
mod terminal;
mod zone;

use std::io::Read;
use std::panic;
use std::path::PathBuf;

pub use departure::BEHIND;
use memory::Memory;

use crate::agents;
use crate::agents::hooking::{HookCall, HookEvent, Start};
use crate::document::SessionKey;
use crate::draft::Transcript;
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::pickup::{self, Reader};
use crate::settings::{Context, Environment};
use crate::{platform, store};

/// The hook's whole stdout.
pub fn answer(env: &Environment, agent: &str, stdin: impl Read) -> String {
    logging_faults(env, agent, stdin, respond)
}

/// Saves the draft of a hook that does not wait for it. `ready` lets that hook go.
pub fn draft_behind(env: &Environment, agent: &str, stdin: impl Read, ready: impl FnOnce()) {
    let _drafting = store::announce_draft(env);
    logging_faults(env, agent, stdin, |env, agent, payload| {
        ready();
        // In a large repository, git's twenty threads would keep the hook from ending.
        platform::give_way();
        let call = agents::named(agent)?.hook_call(env, payload, agents::ALL)?;
        call.iter().try_for_each(|call| save_draft(env, call)).map(|()| String::new())
    });
}

/// A hook must never break its client, so a fault is only logged.
fn logging_faults(
    env: &Environment,
    agent: &str,
    stdin: impl Read,
    work: impl FnOnce(&Environment, &str, &str) -> Result<String>,
) -> String {
    panic::set_hook(Box::new(|_| {}));
    let attempt =
        panic::AssertUnwindSafe(|| work(env, agent, &files::read_stream(stdin, "the payload", Limit::SETTINGS)?));
    let outcome = panic::catch_unwind(attempt).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(format!("a bug in handoff: {}", message.unwrap_or_default())))
    });
    outcome.unwrap_or_else(|error| {
        faults::log(env, agent, &error);
        String::new()
    })
}

fn respond(env: &Environment, agent: &str, payload: &str) -> Result<String> {
    let Some(call) = agents::named(agent)?.hook_call(env, payload, agents::ALL)?.filter(|call| !call.in_subagent)
    else {
        return Ok(String::new());
    };
    if call.event == HookEvent::BeforeCompaction {
        let mut memory = Memory::lock(env, &call)?;
        memory.remembered.reminder = None;
        memory.save()?;
    }
    if matches!(call.event, HookEvent::BeforeCompaction | HookEvent::TurnFailed | HookEvent::SessionEnd(_)) {
        terminal::note_departure(&own_project(env, &call, &mut None)?, &call)?;
        if call.transcript.is_some() && departure::start_behind(env, agent, payload).is_err() {
            save_draft(env, &call)?;
        }
        return Ok(String::new());
    }
    let mut memory = Memory::lock(env, &call)?;
    let context = own_project(env, &call, &mut memory.remembered.folder)?;
    let reader = Reader::new(&context, Some(SessionKey::new(call.agent.name, &call.session_id)));
    let was_compacted = match call.event {
        HookEvent::SessionStart(Start::New | Start::Cleared) => {
            greeting::greet(&reader, &call, &mut memory)?;
            false
        }
        _ => zone::watch(&context, &call, &mut memory)?,
    };
    let just_delivered = memory.remembered.reminder.take();
    if was_compacted && let Some(transcript) = read(&context, &call) {
        let reminder = pickup::reminder(&context, &transcript)?;
        memory.remembered.reminder = call.reach.model.then(|| reminder.clone());
        if just_delivered.as_ref() != Some(&reminder) {
            memory.tell_model(reminder);
        }
    }
    returns::deliver(&reader, &call, &mut memory)?;
    let reply = memory.take_deliverable(call.reach);
    memory.save()?;
    Ok(call.render(&reply))
}

/// The project that the session started in, which holds its handoffs: the payload's folder follows every `cd`.
/// `folder` keeps the answer, so that the transcript's head is read once.
fn own_project(env: &Environment, call: &HookCall, folder: &mut Option<PathBuf>) -> Result<Context> {
    if folder.is_none() {
        *folder = call.transcript.as_ref().and_then(|located| located.head().ok()?.cwd);
    }
    let started_in = folder.as_deref().filter(|folder| folder.is_absolute() && folder.is_dir());
    Context::load(env.in_folder(started_in.unwrap_or(&call.cwd)))
}

fn save_draft(env: &Environment, call: &HookCall) -> Result<()> {
    let context = own_project(env, call, &mut None)?;
    call.transcript.iter().try_for_each(|located| departure::save_draft(&context, located))
}

/// A session in which nothing was said yet has nothing to save, and that is no fault.
fn read(context: &Context, call: &HookCall) -> Option<Transcript> {
    Transcript::read(context, call.transcript.clone()?).ok()
}
