//! Gives a fork's result to the session that made the fork, once.

use super::{Pickup, Reader, present, recipients};
use crate::agents;
use crate::document::SessionKey;
use crate::error::Result;
use crate::store::{Entry, State, Store};
use crate::text::prose;

/// Kept free for the line that counts the returns that wait for the next call.
const REMAINDER_BYTES: usize = 120;

impl Reader<'_> {
    /// The returns that wait for the caller, as many as fit in one pickup; the others wait for the
    /// next call. With none waiting it reads no log.
    pub fn deliver_returns(&self) -> Result<Option<Pickup>> {
        let may_wait = self.caller.as_ref().is_some_and(|caller| Store::may_have_returns(self.context, caller));
        Ok(may_wait.then(|| self.take_returns(&mut Store::open(self.context))).flatten())
    }

    /// Returns come before any other work. A person at a terminal, or a session that shared the work, is only told of them.
    pub(super) fn returns_or(&self, other_work: impl FnOnce() -> Result<Pickup>) -> Result<Pickup> {
        let mut store = Store::open(self.context);
        if let Some(pickup) = self.take_returns(&mut store) {
            return Ok(pickup);
        }
        let is_concerned = |line: &[&SessionKey]| self.caller.is_none() || line.is_empty() || self.is_among(line);
        let notices = store.waiting_returns().filter(|(_, line)| is_concerned(line)).map(|(entry, line)| {
            let sessions = recipients::among(self.context, &store, entry, &line);
            let (reference, title) = (entry.reference(), &entry.written.title);
            format!("Return {reference} (\"{title}\") waits{}: `handoff pickup {reference}` shows it.", whom(&sessions))
        });
        match other_work() {
            Ok(mut pickup) => {
                pickup.notices.extend(notices);
                Ok(pickup)
            }
            Err(error) => Err(notices.fold(error, |error, notice| error.hint(notice))),
        }
    }

    /// Anyone may read a return by its ref. That delivers it only if it is for them, or for no session at all.
    pub(super) fn read_return(&self, store: &mut Store, entry: &Entry) -> Result<Pickup> {
        let mut pickup = present::stored(self.context, store, entry, self.budget)?;
        let waiting = store.waiting_returns().find(|(other, _)| other.reference() == entry.reference());
        let Some((_, line)) = waiting else {
            let is_delivered = entry.state() == State::Delivered;
            pickup.notices.extend(is_delivered.then(|| "This return was delivered before.".into()));
            return Ok(pickup);
        };
        let sessions = recipients::among(self.context, store, entry, &line);
        if !sessions.is_empty() && !self.is_among(&sessions) {
            pickup.notices.push(format!("This return still waits{}.", whom(&sessions)));
        } else if self.records
            && let Err(error) = store.claim(&[entry.reference().clone()], self.caller.as_ref())
        {
            pickup.notices.push(format!("This delivery is not recorded: {}", error.cause()));
        }
        Ok(pickup)
    }

    fn is_among(&self, sessions: &[&SessionKey]) -> bool {
        self.caller.as_ref().is_some_and(|caller| sessions.contains(&caller))
    }

    /// Each is rendered before it is claimed, so that none is used up without being shown.
    fn take_returns(&self, store: &mut Store) -> Option<Pickup> {
        let waiting: Vec<_> = store
            .waiting_returns()
            .filter(|(entry, line)| {
                self.is_among(line) && self.is_among(&recipients::among(self.context, store, entry, line))
            })
            .collect();
        let budget = self.budget - REMAINDER_BYTES;
        let mut room = budget;
        let mut rendered = Vec::new();
        for (entry, _) in &waiting {
            let pickup = present::stored(self.context, store, entry, budget).unwrap_or_else(|error| Pickup {
                text: format!("Return {} has arrived, but cannot be shown: {error}\n", entry.reference()),
                ..Pickup::default()
            });
            let Some(left) = room.checked_sub(pickup.text.len() + usize::from(!rendered.is_empty())) else { break };
            room = left;
            rendered.push((entry.reference().clone(), pickup));
        }
        let remaining = waiting.len() - rendered.len();
        let references: Vec<_> = rendered.iter().map(|(reference, _)| reference.clone()).collect();
        references.first()?;
        let (won, notices) = match store.claim(&references, self.caller.as_ref()) {
            Ok(won) => (won, Vec::new()),
            Err(error) => (references, vec![format!("This delivery is not recorded: {}", error.cause())]),
        };
        let pickups = rendered.into_iter().filter(|(reference, _)| won.contains(reference)).map(|(_, pickup)| pickup);
        let mut all = pickups.reduce(|mut all, next| {
            all.text += &format!("\n{}", next.text);
            all.drift.extend(next.drift);
            all
        })?;
        if remaining > 0 {
            all.text +=
                &format!("\nStill waiting: {}. Run `handoff pickup`.\n", prose::count(remaining, "more return"));
        }
        Some(Pickup { notices, ..all })
    }
}

/// " for Claude Code session 0034757b-…".
fn whom(sessions: &[&SessionKey]) -> String {
    let name = |session: &&SessionKey| {
        let agent = agents::named(&session.agent).map_or("agent", |agent| agent.title);
        format!(" for {agent} session {}", session.id)
    };
    sessions.last().map(name).unwrap_or_default()
}
