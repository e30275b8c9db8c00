//! Applies a log's operations so that what happened remains.
//!
//! The client's own replay gives what the model is sent next, which after a compression has lost
//! the opening request and all earlier evidence. Here only a rewind takes anything away.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::record::{Body, Item, Message, Operation};
use crate::agents::reading::{Call, Purpose, Step, StepKind, Tape, message};
use crate::session::{EventKind, Occasion, Relay, Text};

/// A compression writes its copies in one go, right after its snapshot.
const COPYING_TIME: SignedDuration = SignedDuration::from_secs(2);

#[derive(Default)]
pub struct Replay {
    pub title: Option<String>,
    messages: Vec<Message>,
    places: HashMap<String, usize>,
    /// When a compression began to write again, under new ids, the messages that it keeps.
    copying_since: Option<Timestamp>,
}

impl Replay {
    pub fn of(operations: Vec<Operation>) -> Self {
        let mut replay = Self::default();
        for operation in operations {
            match operation {
                Operation::Put(messages) => messages.into_iter().for_each(|message| replay.put(message)),
                Operation::Patch => replay.copying_since = None,
                Operation::Title(title) => replay.title = Some(title),
                Operation::Rewind(id) => {
                    let place = replay.places.get(&id).copied().unwrap_or(replay.messages.len());
                    for message in replay.messages.drain(place..) {
                        replay.places.remove(&message.id);
                    }
                }
            }
        }
        replay
    }

    fn put(&mut self, mut message: Message) {
        let is_soon = |(since, time): (_, Timestamp)| time.duration_since(since) < COPYING_TIME;
        match &message.body {
            Body::Snapshot(_) if !self.places.contains_key(&message.id) => self.copying_since = message.time,
            Body::Steps(items) if items.iter().any(Item::settles_size) => self.copying_since = None,
            _ if self.places.contains_key(&message.id) => {}
            _ if self.copying_since.zip(message.time).is_some_and(is_soon) => message.body = Body::Steps(Vec::new()),
            _ => {}
        }
        match self.places.get(&message.id) {
            Some(&place) => self.messages[place] = message,
            None => {
                self.places.insert(message.id.clone(), self.messages.len());
                self.messages.push(message);
            }
        }
    }

    pub fn items(self) -> Vec<Item> {
        let (mut items, mut blocked_for, mut last_shown) = (Vec::new(), None, String::new());
        for Message { id, time, body } in self.messages {
            let event = |kind| Item::Step(Step::new(&id, time, StepKind::Event(kind)));
            match body {
                Body::Steps(steps) => {
                    for mut item in steps {
                        if let Some(Call { purpose: Purpose::Plan(plan), .. }) = item.call() {
                            *plan = written_plan(&plan.load(), &mut items);
                        }
                        items.push(item);
                    }
                }
                Body::Blocked(reason) => blocked_for = Some(reason),
                Body::Snapshot(summary) => items.push(event(EventKind::Compaction { summary: Some(summary) })),
                Body::Prompt { text, .. } if text.is_empty() => {}
                Body::Prompt { text, shown } => {
                    // A headless run records no warning, but still shows the message before a hook's reason.
                    let shows_other = shown.as_ref().is_some_and(|shown| {
                        shown.is_empty() || (*shown == last_shown && *shown != text && !shown.starts_with('/'))
                    });
                    if blocked_for.take().is_some_and(|reason| reason == text) || shows_other {
                        continue;
                    }
                    last_shown = shown.unwrap_or_else(|| text.clone());
                    // A custom command is sent as its template, which is not the person's words.
                    let message = if last_shown.starts_with('/') && !text.starts_with(&last_shown) {
                        message::Message::typed(&last_shown).with(Relay::Template, &text)
                    } else {
                        message::Message::typed(&text)
                    };
                    items.extend(message.events(Occasion::Prompt).map(event));
                }
            }
        }
        items
    }
}

/// The plan in the file `name`, if the last of the `earlier` changes to it wrote it whole.
fn written_plan(name: &str, earlier: &mut [Item]) -> Text {
    let changes_it = |call: &&mut Call| matches!(&call.purpose, Purpose::Edit(files) if files.iter().any(|(path, _)| path.ends_with(name)));
    let change = earlier.iter_mut().filter_map(Item::call).rfind(changes_it);
    let content = change.and_then(|call| Tape::default().parse(call.input.load().as_bytes())?.get("content").string());
    content.unwrap_or_else(|| format!("The plan in {name}")).into()
}

impl Item {
    fn call(&mut self) -> Option<&mut Call> {
        match self {
            Self::Step(Step { kind: StepKind::Call(call), .. }) => Some(call),
            _ => None,
        }
    }

    pub fn settles_size(&self) -> bool {
        matches!(self, Self::Step(step) if step.settles_size())
    }

    pub fn into_step(self) -> Option<Step> {
        match self {
            Self::Step(step) => Some(step),
            _ => None,
        }
    }
}
