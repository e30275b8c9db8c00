use std::path::Path;

use serde::Serialize;

use super::{Answer, Console, Format};
use crate::document::Ref;
use crate::error::Result;
use crate::redact::Redactor;
use crate::settings::Context;
use crate::store::{State, Store};

/// Print a stored handoff whole, as it was written
#[derive(clap::Args)]
pub struct Args {
    /// The handoff's ref
    #[arg(value_name = "REF")]
    reference: String,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(rename = "ref")]
    reference: &'a Ref,
    path: &'a Path,
    state: State,
    text: String,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let (store, entry) = Store::resolve(context, &args.reference)?;
    let mut text = store.text(&entry)?;
    if store.recognise(&text).is_none() {
        console.notice("This file was changed after it was written, so its facts are unverified.");
        text = Redactor::new(&context.settings)?.clean(&text);
    }
    let shown = Shown { reference: entry.reference(), path: entry.existing_path()?, state: entry.state(), text };
    console.report(args.format, &shown, || shown.text.clone())?;
    Ok(Answer::Yes)
}
