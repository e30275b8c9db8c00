use std::path::Path;

use serde::Serialize;

use super::{Answer, Console, Format};
use crate::error::Result;
use crate::settings::Context;
use crate::store::{Choice, Place, Store};

/// Print where this project's handoffs go, and why
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    path: &'a Path,
    kind: &'static str,
    reason: &'a str,
    warning: Option<&'a str>,
    private: &'a Path,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let (store, choice) = (Store::open(context), Choice::of(context));
    let private = store.private_folder();
    let stays_private =
        |what: &str| format!("It gets {what} without your other words; full copies stay in {}.", private.display());
    let (kind, path, note) = match &choice.place {
        Place::Private => ("private", private, "This is the private store: the repository stays clean.".into()),
        Place::Temp => ("temp", store.temp_folder(), "A reboot empties it.".into()),
        Place::Chosen(folder) => {
            ("chosen", &**folder, "It gets whole documents; automatic drafts stay private.".into())
        }
        Place::Shared { folder, only_with_notes: true, .. } => {
            ("shared", &**folder, stays_private("handoffs that have notes,"))
        }
        Place::Shared { folder, .. } => ("shared", &**folder, stays_private("handoffs")),
    };
    choice.warning.iter().for_each(|warning| console.notice(warning));
    let report = Report { path, kind, reason: &choice.reason, warning: choice.warning.as_deref(), private };
    console.report(args.format, &report, || format!("{}\nWhy: {}.\n{note}", path.display(), choice.reason))?;
    Ok(Answer::Yes)
}
