//! Opening Goose.

use std::ffi::OsString;

use crate::agents::launching::{Launcher, arguments, as_argument};

pub struct Launch;

impl Launcher for Launch {
    fn program(&self) -> &'static str {
        "goose"
    }

    fn installation(&self) -> &'static str {
        "https://block.github.io/goose says how to install it"
    }

    fn interactive(&self, prompt: &str, extra: &[OsString]) -> Vec<OsString> {
        arguments(&["run", "--interactive", "--text", &as_argument(prompt)], extra)
    }

    fn session_variables(&self) -> &'static [&'static str] {
        &[super::SESSION_VARIABLE]
    }
}
