//! Starting OpenCode, and the records of `opencode run --format json`.

use std::ffi::OsString;
use std::path::Path;

use super::tools::{stop, was_denied};
use crate::agents::launching::{Headless, Launcher, RunEnding, Signal, arguments, as_argument};
use crate::agents::reading::json::Json;

pub struct Launch {
    pub program: &'static str,
    pub installation: &'static str,
    pub permission_arguments: Option<&'static str>,
    pub session_variables: &'static [&'static str],
}

impl Launcher for Launch {
    fn program(&self) -> &'static str {
        self.program
    }

    fn installation(&self) -> &'static str {
        self.installation
    }

    fn interactive(&self, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        arguments(&["--prompt", &as_argument(prompt)], extra)
    }

    fn resume(&self, id: &str, _transcript: &Path) -> Option<Vec<OsString>> {
        Some(vec!["--session".into(), id.into()])
    }

    fn headless(&self, prompt: &str, extra: &[OsString]) -> Option<Headless> {
        // As an argument, the prompt would reach the model inside quotation marks.
        Some(Headless { arguments: arguments(&["run", "--format", "json"], extra), stdin: prompt.to_owned() })
    }

    fn resume_arguments(&self, session: &str) -> Option<Vec<String>> {
        Some(vec!["--session".into(), session.into()])
    }

    fn permission_arguments(&self) -> Option<&'static str> {
        self.permission_arguments
    }

    fn session_variables(&self) -> &'static [&'static str] {
        self.session_variables
    }

    fn signals(&self, record: Json<'_>) -> Option<Vec<Signal>> {
        let mut signals = vec![Signal::Session(record.get("sessionID").string()?)];
        let (part, state) = (record.get("part"), record.get("part").get("state"));
        match record.get("type").tag() {
            "text" => signals.push(Signal::Message(part.text())),
            "tool_use" => {
                // A call is printed when it is over.
                signals.extend([Signal::call(part.get("tool"), state.get("input")), Signal::ActivityEnded]);
                signals.extend(was_denied(state).then_some(Signal::Denied));
            }
            // There is no closing record, and a turn that a refusal stops still exits 0.
            "step_finish" if part.get("reason").tag() == "stop" => signals.push(Signal::Ended(RunEnding::Finished)),
            "error" => signals.push(Signal::Ended(stop(record.get("error"))?.into())),
            "step_start" | "step_finish" | "reasoning" => {}
            _ => return None,
        }
        Some(signals)
    }
}
