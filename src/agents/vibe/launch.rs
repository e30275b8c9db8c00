//! Opening Vibe.

use std::ffi::OsString;

use crate::agents::launching::{Launcher, arguments, as_argument};

pub struct Launch;

impl Launcher for Launch {
    fn program(&self) -> &'static str {
        "vibe"
    }

    fn installation(&self) -> &'static str {
        "uv tool install mistral-vibe"
    }

    fn interactive(&self, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        arguments(&[&as_argument(prompt)], extra)
    }
}
