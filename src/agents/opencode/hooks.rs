//! OpenCode has plugins in place of hooks. Ours, `plugin.ts`, turns its calls into hook payloads.

use crate::agents::hooking::{Hooking, Reach, Whereabouts};

pub static HOOKING: Hooking = Hooking {
    announces_compaction: true,
    // Only version 2 tells.
    mcp_session: |_, meta| Some(meta.get("ai.opencode/sessionID")?.as_str()?.into()),
    transcript: |_, _| Some(Whereabouts::ById),
    ..Hooking::reaching(Reach::of_plugin)
};
