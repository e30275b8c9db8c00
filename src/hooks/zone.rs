//! Says once that the context nears the end of its smart zone, and once that it has left it.

use super::memory::Memory;
use crate::agents::hooking::{HookCall, HookEvent, Start};
use crate::error::Result;
use crate::session::Zone;
use crate::settings::Context;
use crate::text::prose::grouped;

const CHOICES: &str = "compact to go on with one long thread, hand off for a clean start, or fork a side task";

/// Gives whether the context has just been compacted.
pub fn watch(context: &Context, call: &HookCall, memory: &mut Memory) -> Result<bool> {
    let tokens =
        call.transcript.as_ref().map(|located| call.agent.transcripts.context_tokens(located)).transpose()?.flatten();
    let remembered = &mut memory.remembered;
    let before = std::mem::replace(&mut remembered.tokens, tokens);
    let has_shrunk = before.is_some_and(|before| tokens.unwrap_or(0) < before / 10 * 7);
    let is_announced = call.event == HookEvent::SessionStart(Start::Compacted);
    if is_announced {
        remembered.stale_tokens = tokens;
    }
    let was_compacted = is_announced || has_shrunk && !call.announces_compaction;
    if was_compacted || has_shrunk && tokens.is_some() {
        remembered.announced = None;
        memory.drop_undelivered();
    }
    if let Some(tokens) = tokens.filter(|_| tokens != memory.remembered.stale_tokens) {
        announce(context, tokens, memory);
    }
    Ok(was_compacted)
}

fn announce(context: &Context, tokens: u64, memory: &mut Memory) {
    let zone = Zone::of(tokens, &context.settings);
    if zone <= memory.remembered.announced.unwrap_or(Zone::Smart) {
        return;
    }
    memory.remembered.announced = Some(zone);
    let (size, end) = (grouped(tokens), grouped(context.settings.smart_zone));
    if zone == Zone::Nearing {
        return memory
            .tell_person(format!("handoff: the context is at {size} tokens, and its smart zone ends at {end}."));
    }
    let news =
        format!("This context has left the smart zone: {size} tokens, past {end}, where quality starts to slide.");
    memory.tell_person(format!("handoff: {news} You can {CHOICES}."));
    memory.tell_model(format!(
        "{news} Finish the step that you are on. Then, unless the person has already chosen, tell them that they \
         can {CHOICES}. The `handoff` skill does the last two. If nobody is there to ask, go on."
    ));
}
