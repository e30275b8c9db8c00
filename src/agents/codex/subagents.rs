//! Following a subagent from the call that spawned it to its report.

use std::collections::HashMap;

use crate::agents::reading::{Json, Slot, Timeline};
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
    pub fn spawned(&mut self, agent: &str, call: Slot, timeline: &mut Timeline) {
        self.0.insert(short_name(agent).into(), call);
        if let Some(call) = timeline.tool(call) {
            call.output = "".into();
        }
        self.set_running(agent, true, timeline);
    }

    pub fn set_running(&self, agent: &str, is_running: bool, timeline: &mut Timeline) {
        let call = self.0.get(short_name(agent)).and_then(|&slot| timeline.tool(slot));
        if let Some(ToolRole::Subagent { running, .. }) = call.map(|call| &mut call.role) {
            *running = is_running;
        }
    }

    pub fn report(&self, Report { agent, text, failed }: Report, timeline: &mut Timeline) {
        self.set_running(&agent, false, timeline);
        if let Some(call) = self.0.get(short_name(&agent)).and_then(|&slot| timeline.tool(slot))
            && !text.is_empty()
        {
            (call.output, call.failed) = (text.into(), failed);
        }
    }
}

fn short_name(agent: &str) -> &str {
    agent.rsplit('/').next().unwrap_or(agent)
}
