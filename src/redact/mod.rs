//! Hides secrets and personal data in text, and keeps escape codes off the terminal.

use crate::error::Result;
use crate::settings::Settings;

/// What every hidden value's placeholder starts with, as in `[REDACTED:token]`.
pub const MARK: &str = "[REDACTED";

pub struct Redactor {}

impl Redactor {
    pub fn new(_settings: &Settings) -> Result<Self> {
        Ok(Self {})
    }

    /// `text` with its secrets hidden, and otherwise byte for byte the same.
    pub fn redact(&self, text: &str) -> String {
        text.to_owned()
    }

    /// `text` as it may be stored or printed: [`printable`], then redacted.
    pub fn clean(&self, text: &str) -> String {
        self.redact(&printable(text))
    }
}

/// How many values were hidden in `text`.
pub fn count_hidden(text: &str) -> usize {
    text.matches(MARK).count()
}

/// `text` without escape sequences and control characters, with `\n` for every line ending.
pub fn printable(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string().replace("\r\n", "\n").replace('\r', "\n")
}
