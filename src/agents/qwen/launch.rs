//! Starting Qwen Code. Headless, it prints Claude Code's records.

use std::ffi::OsString;

use crate::agents::claude;
use crate::agents::launching::{Headless, Launcher, Signal, arguments, as_argument};
use crate::agents::reading::json::Json;

pub struct Launch;

impl Launcher for Launch {
    fn program(&self) -> &'static str {
        "qwen"
    }

    fn installation(&self) -> &'static str {
        "npm install --global @qwen-code/qwen-code"
    }

    fn interactive(&self, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        arguments(&["--prompt-interactive", &as_argument(prompt)], extra)
    }

    fn headless(&self, prompt: &str, extra: &[OsString]) -> Option<Headless> {
        Some(Headless { arguments: arguments(&["--output-format", "stream-json"], extra), stdin: prompt.to_owned() })
    }

    fn resume_arguments(&self, session: &str) -> Option<Vec<String>> {
        Some(vec!["--resume".into(), session.into()])
    }

    fn permission_arguments(&self) -> Option<&'static str> {
        Some("--yolo")
    }

    fn session_variables(&self) -> &'static [&'static str] {
        &["QWEN_CODE", "QWEN_CODE_SESSION_ID", "QWEN_CODE_PROMPT_ID", "QWEN_CODE_PROJECT_DIR"]
    }

    fn signals(&self, record: Json<'_>) -> Option<Vec<Signal>> {
        claude::AGENT.launcher?.signals(record)
    }
}
