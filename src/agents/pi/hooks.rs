//! pi has extensions in place of hooks. Ours, `extension.ts`, turns its events into hook payloads.

use crate::agents::hooking::{Hooking, Reach};

pub static HOOKING: Hooking = Hooking { announces_compaction: true, ..Hooking::reaching(Reach::of_plugin) };
