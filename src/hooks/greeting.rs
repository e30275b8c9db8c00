//! What a new session is told: the handoff that its terminal just wrote, or else one line.

use jiff::SignedDuration;

use super::memory::{self, Memory};
use super::terminal;
use crate::agents::hooking::HookCall;
use crate::document::{Kind, SessionKey};
use crate::error::Result;
use crate::pickup::Reader;
use crate::store::{Entry, State, Store};
use crate::text::prose;

/// A `/clear` later than this after writing is more likely a fresh start.
const JUST_WRITTEN: SignedDuration = SignedDuration::from_hours(1);
/// An automatic draft older than this is no longer news.
const DRAFT_IS_NEWS: SignedDuration = SignedDuration::from_hours(3 * 24);
/// Nobody asked for the pickup, so it has to say why it is there. It fits between a pickup's size and the clients' caps.
const AFTER_CLEAR: &str = "(The person cleared the context after writing this handoff, so it is picked up already: \
    do not run `handoff pickup` for it. Unless they ask for something else, start on its next action.)";

pub fn greet(reader: &Reader, call: &HookCall, memory: &mut Memory) -> Result<()> {
    let context = reader.context;
    if std::mem::replace(&mut memory.remembered.greeted, true) {
        return Ok(());
    }
    memory::forget_old(&memory::folder(&context.env));
    let predecessor = terminal::predecessor(context, call)?;
    let elsewhere = predecessor.as_ref().map(|it| &it.project).filter(|project| **project != context.project.main_root);
    let project = elsewhere.map_or(Ok(context.clone()), |project| context.in_folder(project))?;
    memory.remembered.earlier_project = elsewhere.cloned();
    let mut store = Store::open(&project);
    let now = context.env.now();
    let age = |entry: &Entry| now.duration_since(entry.written_at);
    let is_waiting = |entry: &&Entry| entry.written.kind == Kind::Continue && entry.state() == State::Open;
    let predecessor = predecessor.map(|it| SessionKey::new(call.agent.name, &it.session));
    let mut own = predecessor.iter().flat_map(|session| store.written_from(session)).filter(is_waiting);
    let just_written = own.find(|entry| !entry.is_automatic() && age(entry) < JUST_WRITTEN).cloned();
    drop(own);
    if let Some(entry) = just_written {
        memory.tell_model(format!("{}\n{AFTER_CLEAR}", reader.entry(&mut store, &entry)?.text));
        memory.tell_person(format!("handoff: picked up {}: {}", entry.reference(), entry.written.title));
        return Ok(());
    }
    let waiting = || store.entries().rev().filter(is_waiting).filter(|entry| !is_taken_as_draft(&store, entry));
    let on_purpose = waiting().filter(|entry| !entry.is_automatic()).count();
    let Some(entry) =
        waiting().find(|entry| if on_purpose > 0 { !entry.is_automatic() } else { age(entry) < DRAFT_IS_NEWS })
    else {
        return Ok(());
    };
    let (reference, title, age) = (entry.reference(), &entry.written.title, prose::age(entry.written.time, now));
    let what = if entry.is_automatic() { "A draft of an earlier session" } else { "A handoff" };
    let more = if on_purpose > 1 { format!(", and {} more in `handoff list`", on_purpose - 1) } else { String::new() };
    let news = format!("{what} is waiting (\"{title}\", {age}){more}");
    memory
        .tell_model(format!("{news}. Run `handoff pickup {reference}` only if the person asks to continue that work."));
    memory.tell_person(format!("handoff: {news}. To continue it, say: pick up {reference}"));
    Ok(())
}

/// A pickup of a session that has gone on since is recorded for its newer draft.
fn is_taken_as_draft(store: &Store, entry: &Entry) -> bool {
    let mut newer = entry
        .session()
        .into_iter()
        .flat_map(|session| store.written_from(session))
        .take_while(|other| other.reference() != entry.reference());
    newer.any(|other| other.written.kind == Kind::Continue && !other.pickups.is_empty())
}
