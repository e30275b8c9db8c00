//! The kinds of record that this client is known to write, read or not.

use std::path::Path;

use crate::agents::reading::kinds;
use crate::error::Result;

const KNOWN: &str = "user assistant system attachment progress summary queue-operation relocated last-prompt mode \
    permission-mode agent-* ai-title custom-title tag pr-link api-request* artifact-* atis-latch \
    bridge-session call-started continued-in cost-state file-history-* fork-context-ref frame-link \
    session-owner tools-used worktree-state attribution-snapshot content-replacement saved_hook_context task-summary";

pub fn is_known(kind: &str) -> bool {
    kinds::is_known(kind, KNOWN)
}

pub fn unknown_in(path: &Path) -> Result<Vec<String>> {
    kinds::unknown_in(path, |record| record.get("type").text(), KNOWN)
}

/// Whether the file has records, and none of an unknown kind.
pub fn are_all_known(path: &Path) -> bool {
    kinds::unknown_in(path, |record| record.get("type").text(), "")
        .is_ok_and(|all| !all.is_empty() && kinds::unknown(all, KNOWN).is_empty())
}
