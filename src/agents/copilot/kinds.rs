//! The kinds of record that this client is known to write, read or not.

use std::path::Path;

use crate::agents::reading::kinds;
use crate::error::Result;

const KNOWN: &str = "abort user.message assistant.message assistant.turn_* assistant.reasoning tool.execution_* \
    tool.user_requested skill.invoked system.message system.notification hook.* permission.* \
    session.* subagent.*";

pub fn unknown_in(path: &Path) -> Result<Vec<String>> {
    kinds::unknown_in(path, |record| record.get("type").text(), KNOWN)
}
