use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::console::{BOLD, DIM};
use super::{Answer, Console, Format};
use crate::document::{Kind, Ref};
use crate::error::Result;
use crate::prose;
use crate::settings::Context;
use crate::store::{Entry, State, Store};

/// List this project's handoffs
#[derive(clap::Args)]
pub struct Args {
    /// Include those that are closed or superseded
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(rename = "ref")]
    reference: &'a Ref,
    kind: Kind,
    parent: Option<&'a Ref>,
    state: State,
    time: Timestamp,
    agent: Option<&'a str>,
    session: Option<&'a str>,
    title: &'a str,
    notes: bool,
    automatic: bool,
    path: Option<&'a Path>,
}

impl<'a> Row<'a> {
    fn of(entry: &'a Entry) -> Self {
        let written = &entry.written;
        Self {
            reference: entry.reference(),
            kind: written.kind,
            parent: written.parent.as_ref(),
            state: entry.state(),
            time: written.time,
            agent: entry.session().map(|session| session.agent.as_str()),
            session: entry.session().map(|session| session.id.as_str()),
            title: &written.title,
            notes: written.notes,
            automatic: entry.is_automatic(),
            path: entry.path.as_deref(),
        }
    }

    fn line(&self, now: Timestamp) -> String {
        let draft = if self.automatic { format!(" {DIM}(automatic){DIM:#}") } else { String::new() };
        let (age, agent, state) = (prose::age(self.time, now), self.agent.unwrap_or("-"), self.state.label());
        format!("{BOLD}{}{BOLD:#}  {age:<14}  {agent:<8}  {state:<10}  {}{draft}\n", self.reference, self.title)
    }
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let store = Store::open(context);
    let rows: Vec<_> = store.entries().rev().filter(|entry| args.all || entry.is_live()).map(Row::of).collect();
    if rows.is_empty() {
        console.notice("This project has no open handoffs. `handoff write` stores one.");
    }
    console.report(args.format, &rows, || rows.iter().map(|row| row.line(context.env.now())).collect())?;
    Ok(Answer::Yes)
}
