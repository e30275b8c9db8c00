use std::path::Path;

use serde::Serialize;

use super::{Answer, Console, Format};
use crate::document::Ref;
use crate::error::Result;
use crate::settings::Context;
use crate::store::{State, Store};

/// Remove this project's closed, superseded and expired handoffs
///
/// It touches only documents that handoff wrote and that are unchanged, and none inside a repository.
#[derive(clap::Args)]
pub struct Args {
    /// List what would go, and remove nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    dry_run: bool,
    removed: Vec<Removed<'a>>,
}

#[derive(Serialize)]
struct Removed<'a> {
    #[serde(rename = "ref")]
    reference: &'a Ref,
    state: State,
    title: &'a str,
    path: Option<&'a Path>,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let mut store = Store::open(context);
    let garbage = store.garbage();
    let mut report = Report { dry_run: args.dry_run, removed: Vec::new() };
    let mut text = String::new();
    for entry in &garbage {
        if !args.dry_run {
            store.remove(entry)?;
        }
        let (reference, title) = (entry.reference(), &entry.written.title);
        let why = if entry.is_live() { "expired" } else { entry.state().label() };
        text += &format!("{} {reference} ({why}): {title}\n", if args.dry_run { "Would remove" } else { "Removed" });
        report.removed.push(Removed { reference, state: entry.state(), title, path: entry.path.as_deref() });
    }
    console.report(args.format, &report, || if garbage.is_empty() { "Nothing to remove.".into() } else { text })?;
    Ok(Answer::Yes)
}
