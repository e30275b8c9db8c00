//! The kinds of record that this client is known to write, read or not.

use std::path::Path;

use crate::agents::reading::kinds;
use crate::error::Result;

const KNOWN: &str = "session_meta turn_context event_msg compacted token_usage_record world_state \
    dynamic_tools_updated inter_agent_communication* security_risk_score realtime_item message \
    reasoning agent_message additional_tools configuration_update compaction* ghost_snapshot \
    function_call* custom_tool_call* local_shell_call* tool_search_* web_search_call \
    image_generation_call retained_context";

pub fn is_known(kind: &str) -> bool {
    kinds::is_known(kind, KNOWN)
}

pub fn unknown_in(path: &Path) -> Result<Vec<String>> {
    kinds::unknown_in(
        path,
        |record| {
            let is_item = record.get("type").tag() == "response_item";
            if is_item { record.get("payload") } else { record }.get("type").text()
        },
        KNOWN,
    )
}
