//! Which handoff a session continues.

use super::Transcript;
use crate::document::{Kind, Ref, marks};
use crate::session::{EventKind, Session};
use crate::store::{Entry, Store};

/// The handoff or fork of another session that this one picked up last. The records know of pickups
/// by hooks; the transcript knows of those that could not be recorded.
pub fn parent<'a>(store: &'a Store, transcript: &Transcript) -> Option<&'a Entry> {
    store.every_entry().next()?;
    let key = transcript.key();
    let recorded = store.picked_up_by(Some(&key));
    let shown = pickups_in(&transcript.session).filter_map(|reference| store.entry(&reference));
    recorded.into_iter().chain(shown).find(|entry| entry.written.kind != Kind::Return && entry.session() != Some(&key))
}

/// The latest first.
pub fn pickups_in(session: &Session) -> impl Iterator<Item = Ref> {
    session.events.iter().rev().filter_map(|event| match &event.kind {
        EventKind::Command(command) if command.line.contains("handoff") && command.line.contains(" pickup") => {
            marks::delivered_by(&command.output.load())
        }
        EventKind::Tool(call) if call.name.ends_with("pickup") => marks::delivered_by(&call.output.load()),
        EventKind::Said { text, .. } if marks::is_pickup(text) => marks::delivered_by(text),
        EventKind::Said { text, .. } => marks::resume_target(text).and_then(Ref::parse),
        _ => None,
    })
}
