//! The one error type: a cause, and hints that name what to try next.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command could not do its work. It ends the program with exit code 2.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    cause: String,
    hints: Vec<String>,
}

impl Error {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), hints: Vec::new() }
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn cause(&self) -> &str {
        &self.cause
    }

    pub fn hints(&self) -> &[String] {
        &self.hints
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.hints.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

/// Turns a library's error into ours.
pub trait OrError<T> {
    /// `doing` says what failed, as in "cannot read notes.md"; the library's words follow it.
    fn or_error(self, doing: impl FnOnce() -> String) -> Result<T>;
}

impl<T, E: std::error::Error> OrError<T> for Result<T, E> {
    fn or_error(self, doing: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|error| with_library_words(doing(), &error))
    }
}

#[cold]
fn with_library_words(doing: String, error: &dyn fmt::Display) -> Error {
    Error::new(format!("{doing}: {error}"))
}
