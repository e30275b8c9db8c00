//! Messages typed while the agent works.
//!
//! Some versions record such a message only as it enters the queue, and a session can end before
//! it is delivered. So it becomes an event at once, which is removed again if the person takes it
//! back or a record of its own turns up.

use crate::agents::reading::{EventLog, Message, Slot, message};
use crate::session::{Event, EventKind, Occasion};

/// Each text is the message as it was queued; older clients leave it empty when they mean the oldest.
pub enum Operation {
    /// `message` is the person's part of it.
    Add { text: String, message: Box<Message> },
    /// The oldest message becomes the next prompt.
    StartTurn,
    /// Handed to the model in the middle of a turn.
    Deliver(String),
    /// Taken back into the input box.
    Withdraw(String),
    /// A record of its own holds this message.
    Recorded(String),
}

/// Old entries whose fate was never recorded must not pile up.
const MAX_WAITING: usize = 256;

#[derive(Default)]
pub struct Queue {
    waiting: Vec<Waiting>,
    /// Whether this client has been seen to record what leaves the queue.
    records_fates: bool,
    /// What entered it since anything last reached the agent.
    unseen: Vec<Slot>,
}

struct Waiting {
    text: String,
    slots: Vec<Slot>,
    delivered: bool,
}

impl Queue {
    pub fn apply(&mut self, operation: Operation, event_log: &mut EventLog, event: impl Fn(EventKind) -> Event) {
        self.records_fates |= matches!(operation, Operation::Deliver(_));
        match operation {
            Operation::Add { text, message } => {
                let slots: Vec<_> = message.events(Occasion::MidTurn).map(|kind| event_log.push(event(kind))).collect();
                self.unseen.extend(&slots);
                self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING));
                self.waiting.push(Waiting { text, slots, delivered: false });
            }
            Operation::Deliver(text) => {
                self.unseen.clear();
                if let Some(index) = self.undelivered(&text) {
                    self.waiting[index].delivered = true;
                }
            }
            Operation::StartTurn => self.cancel(self.undelivered(""), event_log),
            Operation::Withdraw(text) if text.is_empty() => {
                while let Some(index) = self.undelivered("") {
                    self.cancel(Some(index), event_log);
                }
            }
            Operation::Withdraw(text) => self.cancel(self.undelivered(&text), event_log),
            Operation::Recorded(text) => self.recorded(&text, event_log),
        }
    }

    pub fn recorded(&mut self, text: &str, event_log: &mut EventLog) {
        self.unseen.clear();
        let is_same = |waiting: &Waiting| {
            let first_part = waiting.slots.first().and_then(|&slot| message::request(&event_log[slot].kind));
            waiting.text.trim() == text.trim() || first_part == Some(text)
        };
        self.cancel(self.waiting.iter().position(is_same), event_log);
    }

    /// The agent has replied, so what was delivered will get no record of its own any more.
    pub fn settle(&mut self) {
        self.waiting.retain(|waiting| !waiting.delivered);
    }

    /// A message that never reached the agent is the next prompt, since no reply can have answered it.
    pub fn finish(self, event_log: &mut EventLog) {
        let slots = self.waiting.iter().flat_map(|waiting| &waiting.slots);
        for &slot in slots.filter(|slot| self.records_fates && self.unseen.contains(slot)) {
            event_log.remove(slot);
            let mut event = event_log[slot].clone();
            if let EventKind::Said { occasion, .. } = &mut event.kind {
                *occasion = Occasion::Prompt;
            }
            event_log.push(event);
        }
    }

    fn undelivered(&self, text: &str) -> Option<usize> {
        self.waiting.iter().position(|waiting| !waiting.delivered && (text.is_empty() || waiting.text == text))
    }

    fn cancel(&mut self, index: Option<usize>, event_log: &mut EventLog) {
        for slot in index.into_iter().flat_map(|index| self.waiting.remove(index).slots) {
            event_log.remove(slot);
        }
    }
}
