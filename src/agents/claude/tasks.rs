//! Commands and subagents that go on in the background, until a notification or a later call ends them.

use std::collections::HashMap;

use crate::agents::reading::{EventLog, Slot};
use crate::session::{EventKind, Exit, Text, ToolRole};

/// How a task stands.
pub struct Status {
    pub task: String,
    pub exit: Exit,
    /// A subagent's final report. It has no size if there is none.
    pub report: Text,
}

#[derive(Default)]
pub struct Tasks {
    /// The call that started each, by task id.
    calls: HashMap<String, Slot>,
    /// Those whose end was recorded before their start.
    ended_early: HashMap<String, Status>,
}

impl Tasks {
    pub fn start(&mut self, task: &str, call: Slot, event_log: &mut EventLog) {
        self.calls.insert(task.into(), call);
        if let Some(status) = self.ended_early.remove(task) {
            self.update(status, event_log);
        }
    }

    pub fn update(&mut self, status: Status, event_log: &mut EventLog) {
        let Some(&slot) = self.calls.get(&status.task) else {
            if status.exit != Exit::Running {
                self.ended_early.insert(status.task.clone(), status);
            }
            return;
        };
        match &mut event_log[slot].kind {
            EventKind::Command(command) if matches!(command.exit, Exit::Running | Exit::Unrecorded) => {
                command.exit = status.exit;
            }
            EventKind::Tool(call) => {
                let ToolRole::Subagent { running, .. } = &mut call.role else { return };
                *running = status.exit == Exit::Running;
                call.failed = matches!(status.exit, Exit::Failure | Exit::Killed);
                if !*running && status.report.size() > 0 {
                    call.output = status.report;
                }
            }
            _ => {}
        }
    }

    /// A later look at a command shows more of its output, unless it shows only what is new, and nothing is.
    pub fn set_output(&self, task: &str, output: Text, event_log: &mut EventLog) {
        if let Some(command) = self.calls.get(task).and_then(|&slot| event_log.command(slot)) {
            let (old, new) = (command.output.load(), output.load());
            let is_notice = old.starts_with("Command ") && old.contains(task);
            command.output =
                if is_notice || new.contains(&*old) { output.clone() } else { format!("{old}\n{new}").into() };
        }
    }
}
