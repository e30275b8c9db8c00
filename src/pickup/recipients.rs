//! Which sessions hold a fork's parent work now.
//!
//! The records say who picked that work up. Only the transcript of the session that it was taken
//! from tells a takeover from a look.

use crate::document::{Kind, SessionKey};
use crate::session::EventKind;
use crate::settings::Context;
use crate::store::{Entry, Store};

/// Those of `line` that the return `entry` is for. `line` starts with the session that made the fork.
pub fn among<'a>(
    context: &Context,
    store: &'a Store,
    entry: &'a Entry,
    line: &[&'a SessionKey],
) -> Vec<&'a SessionKey> {
    let (Some(fork), Some(&parent)) = (store.fork_behind(entry), line.first()) else { return Vec::new() };
    let (mut reached, mut recipients) = (vec![parent], Vec::new());
    let mut place = 0;
    while let Some(&session) = reached.get(place) {
        let mut has_handed_off = false;
        for (handoff, taker) in store.takeovers(session, fork) {
            let is_other = line.contains(&taker) && !reached[..=place].contains(&taker);
            if is_other && !has_turned_to_a_fork(store, taker) && !has_worked_on(context, handoff) {
                // A session that was only drafted has given nothing up: it may be idle.
                has_handed_off |= !handoff.is_automatic();
                reached.extend((!reached.contains(&taker)).then_some(taker));
            }
        }
        recipients.extend((!has_handed_off).then_some(session));
        place += 1;
    }
    recipients
}

fn has_turned_to_a_fork(store: &Store, session: &SessionKey) -> bool {
    let mut picked_up = store.picked_up_by(Some(session)).into_iter();
    let latest = picked_up.find(|entry| entry.written.kind != Kind::Return && entry.session() != Some(session));
    latest.is_some_and(|entry| entry.written.kind == Kind::Fork)
}

/// Whether the session of `handoff` went on after it. After one written on purpose, parting words do not count.
fn has_worked_on(context: &Context, handoff: &Entry) -> bool {
    let later_work = || {
        let source = handoff.written.source.as_ref()?;
        let located = source.locate(&context.env).ok().filter(|located| located.modified != source.modified)?;
        let events = located.read(&context.env).ok()?.events;
        events.into_iter().filter(|event| event.time > Some(handoff.written.time)).find(|event| match event.kind {
            EventKind::Edit { .. } => true,
            EventKind::Reply(_) | EventKind::Command(_) => handoff.is_automatic(),
            _ => false,
        })
    };
    later_work().is_some()
}
