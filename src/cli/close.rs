use serde::Serialize;

use super::{Answer, Console, Format};
use crate::document::Ref;
use crate::error::Result;
use crate::settings::Context;
use crate::store::Store;

/// Mark handoffs as done with, so that no pickup offers them
///
/// They stay readable by ref until `handoff gc`.
#[derive(clap::Args)]
pub struct Args {
    /// The handoffs' refs
    #[arg(value_name = "REF", required = true)]
    references: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    closed: Vec<Ref>,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let found: Vec<_> = args.references.iter().map(|typed| Store::resolve(context, typed)).collect::<Result<_>>()?;
    let mut report = Report { closed: Vec::new() };
    for (mut store, entry) in found {
        store.close(&entry)?;
        report.closed.push(entry.reference().clone());
    }
    console.report(args.format, &report, || {
        report.closed.iter().map(|reference| format!("Closed {reference}.\n")).collect()
    })?;
    Ok(Answer::Yes)
}
