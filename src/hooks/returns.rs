//! Brings a side task's result to the session that forked it.

use super::memory::Memory;
use crate::agents::hooking::{HookCall, HookEvent};
use crate::error::Result;
use crate::pickup::{Pickup, Reader};

/// The prompt may be about something else, or may be the pasted line that asks for this very return.
const UNASKED: &str = "(This is picked up already, and came by itself: the person's message still comes first.)";

/// Only with a prompt, so that it never breaks into a step. A return is delivered once, so it is not
/// left to wait among what a compaction drops.
pub fn deliver(reader: &Reader, call: &HookCall, memory: &mut Memory) -> Result<()> {
    if matches!(call.event, HookEvent::Prompt(_))
        && call.reach.model
        && let Some(returns) = waiting(reader, memory)?
    {
        memory.tell_model_first(format!("{}\n{UNASKED}", returns.text));
        if let Some(reference) = returns.reference {
            memory
                .also_tell_person(&format!("handoff: a side task has returned. To read it: handoff show {reference}"));
        }
    }
    Ok(())
}

fn waiting(reader: &Reader, memory: &Memory) -> Result<Option<Pickup>> {
    match (reader.deliver_returns()?, &memory.remembered.earlier_project) {
        (None, Some(project)) => {
            Reader::new(&reader.context.in_folder(project)?, reader.caller.clone()).deliver_returns()
        }
        (returns, _) => Ok(returns),
    }
}
