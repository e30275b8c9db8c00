//! A session's events while they are being put together.
//!
//! A call is recorded before its result, a subagent in a file of its own, and a queued message may
//! be taken back. So an event gets a [`Slot`] at once, and can be changed until the end.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use foldhash::fast::RandomState;
use jiff::Timestamp;

use crate::session::{Command, ContextSample, Event, EventKind, EventNumber, Session, ToolCall};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(usize);

#[derive(Default)]
pub struct EventLog {
    events: Vec<Event>,
    removed: BTreeSet<Slot>,
    /// The events that come right before a slot's own.
    preceding: BTreeMap<Slot, Vec<Event>>,
    /// The events that come right after a slot's own.
    following: BTreeMap<Slot, Vec<Event>>,
    /// Their `events_before` counts slots.
    samples: Vec<ContextSample>,
    context_tokens: Option<u64>,
    /// The call that last changed the todo list.
    pub todos_changed: Option<Slot>,
}

/// A subagent's events, and the calls that started or resumed it, with their times.
pub struct Delegation {
    pub calls: Vec<(Slot, Option<Timestamp>)>,
    pub events: Vec<Event>,
}

impl EventLog {
    pub fn with_capacity(events: usize) -> Self {
        Self { events: Vec::with_capacity(events), ..Self::default() }
    }

    pub fn push(&mut self, event: Event) -> Slot {
        if matches!(event.kind, EventKind::Compaction { .. }) {
            self.context_tokens = None;
        }
        self.events.push(event);
        Slot(self.events.len() - 1)
    }

    /// Adds a further event of the record or call in `slot`.
    pub fn push_after(&mut self, slot: Slot, kind: EventKind) {
        let Event { id, time, in_subagent, .. } = &self[slot];
        let event = Event { id: id.clone(), time: *time, in_subagent: *in_subagent, kind };
        self.following.entry(slot).or_default().push(event);
    }

    /// Like [`Self::push_after`] for what happened first. The event in `slot` keeps the bare id.
    pub fn push_before(&mut self, slot: Slot, kind: EventKind) {
        let Event { id, time, in_subagent, .. } = &self.events[slot.0];
        let earlier = self.preceding.entry(slot).or_default();
        let id = format!("{id}#before{}", earlier.len() + 1).into();
        earlier.push(Event { id, time: *time, in_subagent: *in_subagent, kind });
    }

    /// Puts an event that was recorded late before the one in `slot`.
    pub fn insert_before(&mut self, slot: Slot, event: Event) {
        self.preceding.entry(slot).or_default().push(event);
    }

    /// Takes out the event in `slot`, and not those that were pushed after it.
    pub fn remove(&mut self, slot: Slot) {
        self.removed.insert(slot);
    }

    pub fn command(&mut self, slot: Slot) -> Option<&mut Command> {
        match &mut self[slot].kind {
            EventKind::Command(command) => Some(command),
            _ => None,
        }
    }

    pub fn tool(&mut self, slot: Slot) -> Option<&mut ToolCall> {
        match &mut self[slot].kind {
            EventKind::Tool(call) => Some(call),
            _ => None,
        }
    }

    /// Notes the context size after a reply. With `same_reply`, it corrects the last one.
    pub fn sample(&mut self, tokens: u64, same_reply: bool) {
        if same_reply {
            self.samples.pop();
        }
        self.samples.push(ContextSample { events_before: self.events.len(), tokens });
        self.context_tokens = Some(tokens);
    }

    pub fn context_tokens(&self) -> Option<u64> {
        self.context_tokens
    }

    /// Puts each subagent's tool calls after the call that had last set it to work.
    pub fn adopt(&mut self, delegations: Vec<Delegation>) {
        if delegations.is_empty() {
            return;
        }
        let slots = self.events.iter().enumerate().map(|(index, event)| (&*event.id, Slot(index)));
        let known: HashMap<&str, Slot> = slots.collect();
        for Delegation { calls, events } in delegations {
            for event in events.into_iter().filter(|event| is_tool_call(&event.kind)) {
                match known.get(&*event.id) {
                    // The main file echoed it; the subagent's own file has the fuller record.
                    Some(&echo) if self.events[echo.0].in_subagent => _ = self.removed.insert(echo),
                    // A subagent's file can open with a copy of its parent's history.
                    Some(&original) if is_same_call(&self.events[original.0].kind, &event.kind) => continue,
                    _ => {}
                }
                if let Some((slot, _)) = calls.iter().rfind(|(_, time)| *time <= event.time).or(calls.first()) {
                    self.following.entry(*slot).or_default().push(Event { in_subagent: true, ..event });
                }
            }
        }
    }

    /// A session with these events and context sizes. An id that repeats gets `#2`, `#3` and so on.
    pub fn finish(mut self) -> Session {
        let slots = self.events.len();
        // Turning them through one ring buffer saves a second copy of a long session.
        let added: usize = self.preceding.values().chain(self.following.values()).map(Vec::len).sum();
        self.events.shrink_to(slots + added);
        self.events.reserve_exact(added);
        let mut events = VecDeque::from(self.events);
        let changed = self.removed.iter().chain(self.preceding.keys()).chain(self.following.keys());
        // After each slot that changed: how many slots have passed, and how many events they gave.
        let (mut passed, mut counts) = (0, vec![(0, 0)]);
        for slot in changed.copied().collect::<BTreeSet<_>>() {
            events.rotate_left(slot.0 - passed);
            let own = events.pop_front().filter(|_| !self.removed.contains(&slot));
            let [earlier, later] = [&mut self.preceding, &mut self.following].map(|added| added.remove(&slot));
            events.extend(earlier.into_iter().flatten().chain(own).chain(later.into_iter().flatten()));
            passed = slot.0 + 1;
            counts.push((passed, events.len() - (slots - passed)));
        }
        events.rotate_left(slots - passed);
        let events_in = |first_slots: usize| {
            let (counted, given) = counts[counts.partition_point(|&(counted, _)| counted <= first_slots) - 1];
            given + first_slots - counted
        };
        self.samples.iter_mut().for_each(|sample| sample.events_before = events_in(sample.events_before));
        let todos_changed =
            self.todos_changed.and_then(|slot| events_in(slot.0 + 1).checked_sub(1)).map(EventNumber::at);
        let mut events = Vec::from(events);
        make_ids_unique(&mut events);
        Session {
            events,
            context_history: self.samples,
            context_tokens: self.context_tokens,
            todos_changed,
            ..Session::default()
        }
    }
}

pub fn is_tool_call(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Command(_) | EventKind::Edit { .. } | EventKind::Read { .. } | EventKind::Tool(_))
}

/// Some gateways number each conversation's calls from one, so an id alone does not tell a copy.
fn is_same_call(one: &EventKind, other: &EventKind) -> bool {
    match (one, other) {
        (EventKind::Command(one), EventKind::Command(other)) => one.line == other.line,
        (EventKind::Edit { path: one, .. }, EventKind::Edit { path: other, .. })
        | (EventKind::Read { path: one, .. }, EventKind::Read { path: other, .. }) => one == other,
        // A copy can lack the result that told what the call did.
        (_, EventKind::Tool(_)) => true,
        _ => false,
    }
}

fn make_ids_unique(events: &mut [Event]) {
    // Few ids repeat, and a loop that only hashes waits for many of them at once.
    let hasher = RandomState::default();
    let hashes: Vec<_> = events.iter().map(|event| hasher.hash_one(&event.id) as u32).collect();
    let mut seen = HashSet::with_capacity_and_hasher(hashes.len(), RandomState::default());
    let repeated: HashSet<_, RandomState> = hashes.iter().copied().filter(|&hash| !seen.insert(hash)).collect();
    if repeated.is_empty() {
        return;
    }
    let mut uses: HashMap<&str, usize, RandomState> = HashMap::default();
    let mut repeats = Vec::new();
    // Relayed text is numbered last, so that stored pointers to its record's other events hold.
    let suspects = || events.iter().enumerate().filter(|&(index, _)| repeated.contains(&hashes[index]));
    let with_kind =
        |relayed| suspects().filter(move |(_, event)| matches!(event.kind, EventKind::Relayed { .. }) == relayed);
    for (index, event) in with_kind(false).chain(with_kind(true)) {
        let count = uses.entry(&event.id).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            repeats.push((index, format!("{}#{count}", event.id)));
        }
    }
    for (index, id) in repeats {
        events[index].id = id.into();
    }
}

impl Index<Slot> for EventLog {
    type Output = Event;

    fn index(&self, slot: Slot) -> &Event {
        &self.events[slot.0]
    }
}

impl IndexMut<Slot> for EventLog {
    fn index_mut(&mut self, slot: Slot) -> &mut Event {
        &mut self.events[slot.0]
    }
}
