use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::console::{BOLD, DIM};
use super::{Answer, Console, Format, table};
use crate::document::{Kind, Ref};
use crate::error::Result;
use crate::settings::Context;
use crate::store::{Entry, State, Store};
use crate::text::prose;

/// Every session leaves one, and they must not bury what was written on purpose.
const MOST_DRAFTS: usize = 3;

/// Of a longer tree, the newest are drawn. JSON has them all.
const MOST_DRAWN: usize = 60;

/// A long chain is indented no further than this many columns.
const DEEPEST: usize = 16;

/// Draw the tree of this project's handoffs, forks and returns
#[derive(clap::Args)]
pub struct Args {
    /// Include those that are closed or superseded, and older automatic drafts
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
    /// The row that it is drawn below.
    under: Option<&'a Ref>,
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
    fn of(entry: &'a Entry, under: Option<&'a Ref>) -> Self {
        let written = &entry.written;
        Self {
            reference: entry.reference(),
            kind: written.kind,
            parent: written.parent.as_ref(),
            under,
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

    /// `branch` is the drawing before the ref, and `width` that of the longest.
    fn line(&self, branch: &str, width: usize, now: Timestamp) -> String {
        let draft = if self.automatic { format!(" {DIM}(automatic){DIM:#}") } else { String::new() };
        let (age, agent, state) = (prose::age(self.time, now), self.agent.unwrap_or("-"), self.state.label());
        let (kind, padding) = (self.kind.label().to_lowercase(), " ".repeat(width - branch.chars().count()));
        let Self { reference, title, .. } = self;
        format!(
            "{DIM}{branch}{DIM:#}{BOLD}{reference}{BOLD:#}{padding}  {kind:<7}  {age:<14}  {agent:<8}  {state:<10}  {title}{draft}\n"
        )
    }
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let store = Store::open(context);
    let mut shown: Vec<_> = store.entries().filter(|entry| args.all || entry.is_live()).collect();
    let drafts = shown.iter().filter(|entry| entry.is_automatic()).map(|entry| entry.order);
    if let Some(cut) = drafts.rev().nth(MOST_DRAFTS).filter(|_| !args.all) {
        let left_out = shown.extract_if(.., |entry| entry.is_automatic() && entry.order <= cut).count();
        console.notice(&format!("Left out: {}, which `--all` shows.", prose::count(left_out, "older automatic draft")));
    }
    if let older @ 1.. = shown.len().saturating_sub(if args.format.json { usize::MAX } else { MOST_DRAWN }) {
        shown.drain(..older);
        console.notice(&format!("Left out: {}, which `--json` lists.", prose::count(older, "older handoff")));
    }
    let rows: Vec<_> = shown.iter().rev().map(|entry| Row::of(entry, place(&store, &shown, entry))).collect();
    if rows.is_empty() {
        console.notice("This project has no open handoffs. `handoff write` stores one.");
    }
    console.report(args.format, &rows, || {
        let width = table::width(&context.env);
        tree(&rows, context.env.now()).lines().map(|line| table::fitted(line, width) + "\n").collect()
    })?;
    Ok(Answer::Yes)
}

/// A fork hangs below the latest handoff of the work that it left, and anything else below what its session picked up.
fn place<'a>(store: &'a Store, shown: &[&'a Entry], entry: &'a Entry) -> Option<&'a Ref> {
    let parents = if entry.written.kind == Kind::Fork { store.parents_of(entry) } else { Vec::new() };
    let continues_parent = |other: &&Entry| {
        other.written.kind == Kind::Continue
            && other.session().is_some_and(|session| parents.contains(&session))
            && store.chain(other).all(|link| link.reference() != entry.reference())
    };
    let is_shown = |other: &&Entry| shown.iter().any(|shown| shown.order == other.order);
    let above = shown.iter().copied().rfind(continues_parent).or_else(|| store.chain(entry).skip(1).find(is_shown));
    above.map(Entry::reference)
}

/// The newest root first, and below each its rows in the order of their writing. `rows` are newest first.
fn tree(rows: &[Row], now: Timestamp) -> String {
    let mut drawn: Vec<(String, &Row)> = Vec::new();
    // The oldest first, so that the newest is popped first; rows that hang below each other in a ring come after all.
    let (roots, others): (Vec<_>, Vec<_>) = rows.iter().rev().partition(|row| row.under.is_none());
    let mut stack: Vec<_> = others.into_iter().chain(roots).map(|row| (String::new(), String::new(), row)).collect();
    while let Some((branch, trunk, row)) = stack.pop() {
        if drawn.iter().any(|(_, done)| done.reference == row.reference) {
            continue;
        }
        drawn.push((branch, row));
        let trunk = if trunk.chars().count() < DEEPEST { trunk } else { trunk.chars().take(DEEPEST - 2).collect() };
        for (place, child) in rows.iter().filter(|child| child.under == Some(row.reference)).enumerate() {
            let (branch, below) = if place == 0 { ("└ ", "  ") } else { ("├ ", "│ ") };
            stack.push((format!("{trunk}{branch}"), format!("{trunk}{below}"), child));
        }
    }
    let width = drawn.iter().map(|(branch, _)| branch.chars().count()).max().unwrap_or(0);
    drawn.iter().map(|(branch, row)| row.line(branch, width, now)).collect()
}
