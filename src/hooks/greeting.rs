//! What a new session is told: the handoff that its terminal just wrote, or else one line.

use std::time::Duration;

use jiff::SignedDuration;

use super::memory::{self, Memory};
use super::terminal;
use crate::agents::hooking::HookCall;
use crate::document::SessionKey;
use crate::error::Result;
use crate::pickup::Reader;
use crate::store::{self, News, Store};
use crate::text::prose;

/// A `/clear` later than this after writing is more likely a fresh start.
const JUST_WRITTEN: SignedDuration = SignedDuration::from_hours(1);
/// An automatic draft older than this is no longer news.
const DRAFT_IS_NEWS: SignedDuration = SignedDuration::from_hours(3 * 24);
/// The session before may have ended a moment ago. A draft that takes longer goes unmentioned.
const DRAFT_WAIT: Duration = Duration::from_secs(2);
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
    store::wait_for_drafts(&context.env, DRAFT_WAIT);
    let waiting = Store::waiting(&project);
    let now = context.env.now();
    let age = |news: &News| now.duration_since(news.written_at);
    let just_written: Vec<_> = waiting.on_purpose.iter().filter(|news| age(news) < JUST_WRITTEN).collect();
    if !just_written.is_empty() {
        let writers = just_written.iter().filter_map(|news| news.source.as_ref());
        let predecessor = predecessor.map(|it| it.session).or_else(|| terminal::last_active(context, call, writers));
        let predecessor = predecessor.map(|session| SessionKey::new(call.agent.name, &session));
        let is_own = |news: &&&News| news.source.as_ref().is_some_and(|it| Some(&it.session) == predecessor.as_ref());
        if let Some(News { reference, title, .. }) = just_written.iter().find(is_own) {
            let (mut store, entry) = Store::resolve(&project, reference.as_str())?;
            memory.tell_model(format!("{}\n{AFTER_CLEAR}", reader.entry(&mut store, &entry)?.text));
            memory.tell_person(format!("handoff: picked up {reference}: {title}"));
            return Ok(());
        }
    }
    let Some(news) = waiting.on_purpose.first().or(waiting.draft.as_ref().filter(|news| age(news) < DRAFT_IS_NEWS))
    else {
        return Ok(());
    };
    let (reference, title, age) = (&news.reference, &news.title, prose::age(news.time, now));
    let on_purpose = waiting.on_purpose_count;
    let what = if on_purpose == 0 { "A draft of an earlier session" } else { "A handoff" };
    let more = if on_purpose > 1 { format!(", and {} more in `handoff list`", on_purpose - 1) } else { String::new() };
    let news = format!("{what} is waiting (\"{title}\", {age}){more}");
    memory
        .tell_model(format!("{news}. Run `handoff pickup {reference}` only if the person asks to continue that work."));
    memory.tell_person(format!("handoff: {news}. To continue it, say: pick up {reference}"));
    Ok(())
}
