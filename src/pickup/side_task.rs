//! What a session is told about the fork that its work belongs to.

use crate::document::Kind;
use crate::store::{Entry, State, Store};

/// What a pickup adds below its title when it belongs to a side task, or answers one.
pub(super) fn remark(store: &Store, entry: &Entry) -> Option<String> {
    let fork = store.fork_behind(entry)?;
    let reference = fork.reference();
    match (entry.written.kind, fork.state()) {
        (Kind::Return, _) => {
            Some(format!("It is the result of fork {reference}, a side task that ran in another session."))
        }
        (Kind::Fork, State::Returned) => Some(format!(
            "**Returned**: `handoff pickup {}` shows the result.",
            store.returns_of(fork).last()?.reference()
        )),
        _ => owed(fork),
    }
}

/// What a session that works on `fork` is told, until that has returned.
pub(super) fn owed(fork: &Entry) -> Option<String> {
    let reference = fork.reference();
    fork.is_out().then(|| format!(
        "**A side task.** Finish with `handoff return --to {reference} --notes -`: your findings, decisions and failed \
         attempts on standard input, under `##` headings. The session that sent it gets them."
    ))
}
