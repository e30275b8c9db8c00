//! Which of a rollout's facts count.

use std::collections::HashSet;
use std::mem::discriminant;

use super::record::{Entry, Fact, Part};
use crate::agents::reading::message;
use crate::session::EventKind;

/// Appends one file's entries, with each message once and without the turns that were rolled back.
pub fn append(parts: Vec<Part>, live: &mut Vec<Entry>) {
    let shown_kind = |entry: &Entry| match &entry.fact {
        Fact::Shown(kind) => Some(discriminant(kind)),
        Fact::Ran(command) if command.by_person => Some(discriminant(&EventKind::Command(command.clone()))),
        _ => None,
    };
    let shown: HashSet<_> = parts.iter().flat_map(|part| &part.entries).filter_map(shown_kind).collect();
    let is_shown_message = |entry: &Entry| matches!(entry.fact, Fact::Message { is_shown: true, .. });
    let shows_messages = parts.iter().flat_map(|part| &part.entries).any(is_shown_message);
    let mut last_sent_reply = None;
    let (mut entries, mut awaits_prompt) = (parts.into_iter().flat_map(|part| part.entries).peekable(), false);
    while let Some(entry) = entries.next() {
        awaits_prompt = matches!(entry.fact, Fact::TurnStarted)
            || awaits_prompt
                && !is_shown_message(&entry)
                && !matches!(entry.fact, Fact::Sent(_) | Fact::Shown(_) | Fact::Call(_));
        // The client was stopped between the two records of a prompt.
        let is_cut_off = awaits_prompt && entries.peek().is_none();
        // A compaction's summary is first recorded as a reply that the person never saw.
        if let Fact::Event(EventKind::Compaction { summary: Some(summary) }) = &entry.fact
            && let Some(index) = last_sent_reply.take()
            && let Some(Entry { fact: Fact::Event(EventKind::Reply(reply)), .. }) = live.get(index)
            && reply.load().trim() == summary.load()
        {
            live.remove(index);
        }
        match entry.fact {
            Fact::Message { is_shown: false, .. } if shows_messages && !is_cut_off => {}
            Fact::Message { ref events, .. } if live.last().is_some_and(|last| is_repeated_preset(last, events)) => {}
            Fact::Sent(kind) if shown.contains(&discriminant(&kind)) => {}
            Fact::Sent(reply @ EventKind::Reply(_)) => {
                last_sent_reply = Some(live.len());
                live.push(Entry { fact: Fact::Event(reply), ..entry });
            }
            Fact::Sent(kind) | Fact::Shown(kind) => live.push(Entry { fact: Fact::Event(kind), ..entry }),
            Fact::RolledBack(turns) => {
                let is_prompt = |&index: &usize| matches!(live[index].fact, Fact::Message { .. });
                let first_dropped = (0..live.len()).rev().filter(is_prompt).take(turns).last();
                live.truncate(first_dropped.unwrap_or(live.len()));
                live.push(Entry { fact: Fact::TurnEnded { has_answer: true }, ..entry });
            }
            _ => live.push(entry),
        }
    }
}

/// A review records its preset twice.
fn is_repeated_preset(last: &Entry, events: &[EventKind]) -> bool {
    match (&last.fact, events) {
        (Fact::Message { events: earlier, .. }, [preset @ EventKind::Relayed { .. }]) => {
            earlier.first().and_then(message::request).is_some_and(|text| message::request(preset) == Some(text))
        }
        _ => false,
    }
}
