//! Results to stdout, notices to stderr.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::error::{Error, OrError, Result};
use crate::redact;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print JSON instead of text
    #[arg(long)]
    pub json: bool,
}

/// Styles are dropped off a terminal. Text from a transcript or a document must come here already
/// cleaned by a `Redactor`.
pub struct Console;

impl Console {
    /// Prints `value` as JSON, or else its `text`.
    pub fn report(&self, format: Format, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if format.json {
            self.print(&serde_json::to_string_pretty(value).or_error(|| "cannot write JSON".into())?)
        } else {
            self.print(&text())
        }
    }

    /// Prints `text` as whole lines.
    pub fn print(&self, text: &str) -> Result<()> {
        let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        finish(write!(anstream::stdout().lock(), "{text}{ending}"))
    }

    /// Prints `text` byte for byte.
    pub fn print_verbatim(&self, text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
        let mut stdout = io::stdout().lock();
        finish(stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()))
    }

    pub fn notice(&self, text: &str) {
        // With stderr gone there is nobody left to tell.
        let _ = writeln!(anstream::stderr(), "{}", redact::printable(text));
    }

    pub fn error(&self, error: &Error) {
        let (mut stderr, redactor) = (anstream::stderr(), redact::Redactor::default());
        let _ = writeln!(stderr, "{BAD}error:{BAD:#} {}", redactor.clean(error.cause()).trim_end());
        for hint in error.hints() {
            let _ = writeln!(stderr, "{BOLD}hint:{BOLD:#} {}", redactor.clean(hint));
        }
    }
}

/// A closed pipe is no error: `handoff list | head` has got what it wanted.
fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.or_error(|| "cannot write the output".into()),
    }
}
