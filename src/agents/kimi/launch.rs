//! Opening Kimi Code.

use std::ffi::OsString;

use crate::agents::launching::Launcher;

pub struct Launch;

impl Launcher for Launch {
    fn program(&self) -> &'static str {
        "kimi"
    }

    fn installation(&self) -> &'static str {
        "npm install --global @moonshot-ai/kimi-code"
    }

    /// `--prompt` would run headless and approve every tool.
    fn opens_on_prompt(&self) -> bool {
        false
    }

    fn interactive(&self, _prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        extra.to_vec()
    }
}
