//! Following a subagent from the call that spawned it to its report.

use std::collections::HashMap;

use crate::agents::reading::{EventLog, Json, Slot};
use crate::session::ToolRole;

/// A subagent has stopped.
pub struct Report {
    /// Its thread id, or in later releases its path, such as `/root/review`.
    pub agent: String,
    pub text: String,
    pub failed: bool,
}

impl Report {
    /// `None` while the `status` is that of an agent at work.
    pub fn of_status(agent: String, status: Json<'_>) -> Option<Self> {
        let has_stopped = status.is_object() || matches!(status.tag(), "interrupted" | "shutdown" | "not_found");
        let (text, failed) = (status.get("completed").or(status.get("errored")).text(), status.get("errored").exists());
        has_stopped.then_some(Self { agent, text, failed })
    }

    /// Those in an object of statuses by agent.
    pub fn all_in(statuses: Json<'_>) -> impl Iterator<Item = Self> {
        statuses.fields().filter_map(|(agent, status)| Self::of_status(agent.text(), status))
    }
}

/// The call that spawned each, by the last part of its name: a call may name an agent by that alone.
#[derive(Default)]
pub struct Subagents(HashMap<String, Slot>);

impl Subagents {
    pub fn spawned(&mut self, agent: &str, call: Slot, event_log: &mut EventLog) {
        self.0.insert(short_name(agent).into(), call);
        if let Some(call) = event_log.tool(call) {
            call.output = "".into();
        }
        self.set_running(agent, true, event_log);
    }

    pub fn set_running(&self, agent: &str, is_running: bool, event_log: &mut EventLog) {
        let call = self.0.get(short_name(agent)).and_then(|&slot| event_log.tool(slot));
        if let Some(ToolRole::Subagent { running, .. }) = call.map(|call| &mut call.role) {
            *running = is_running;
        }
    }

    pub fn report(&self, Report { agent, text, failed }: Report, event_log: &mut EventLog) {
        self.set_running(&agent, false, event_log);
        if let Some(call) = self.0.get(short_name(&agent)).and_then(|&slot| event_log.tool(slot))
            && !text.is_empty()
        {
            (call.output, call.failed) = (text.into(), failed);
        }
    }
}

fn short_name(agent: &str) -> &str {
    agent.rsplit('/').next().unwrap_or(agent)
}
