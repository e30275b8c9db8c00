//! pi has extensions in place of hooks. Ours, `extension.ts`, turns its events into hook payloads.

use crate::agents::hooking::{HookEvent, Hooking, Reach};

pub struct Hooks;

impl Hooking for Hooks {
    fn reach(&self, event: &HookEvent) -> Reach {
        Reach::of_plugin(event)
    }

    fn announces_compaction(&self) -> bool {
        true
    }
}
