use std::io;

use encoding_rs::{Encoding, UTF_8};

use super::{Answer, Console};
use crate::error::Result;
use crate::files::{self, Limit};
use crate::redact::{self, Redactor};
use crate::settings::Context;
use crate::text::prose;

/// Copy standard input to standard output with secrets and personal data hidden
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context, console: &Console) -> Result<Answer> {
    let redactor = Redactor::new(&context.settings)?;
    let mut input = files::read_bytes(io::stdin().lock(), "standard input", Limit::FILTERED)?;
    // No rule could see a secret in UTF-16, so that alone is converted.
    if let Some((encoding, _)) = Encoding::for_bom(&input).filter(|&(encoding, _)| encoding != UTF_8) {
        input = encoding.decode(&input).0.into_owned().into_bytes();
    }
    let mut output = Vec::with_capacity(input.len());
    let mut hidden = 0;
    for chunk in input.utf8_chunks() {
        let redacted = redactor.redact(chunk.valid());
        hidden += redact::count_hidden(&redacted).saturating_sub(redact::count_hidden(chunk.valid()));
        output.extend_from_slice(redacted.as_bytes());
        output.extend_from_slice(chunk.invalid());
    }
    console.print_verbatim(&output)?;
    console.notice(&match hidden {
        0 => "Found nothing to hide.".to_owned(),
        hidden => format!("Hid {}.", prose::count(hidden, "value")),
    });
    Ok(Answer::Yes)
}
