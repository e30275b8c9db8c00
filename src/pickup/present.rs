//! One of our documents as a pickup: where it comes from, what has changed since, and what fits.

use std::path::Path;

use super::verified::Verified;
use super::{Pickup, checkout_for};
use crate::agents::{self, Located};
use crate::document::{Document, Heading, Item, ItemKind, Kind, Mark, Step, marks};
use crate::error::Result;
use crate::evidence::drift::{self, Drift};
use crate::evidence::grade;
use crate::render;
use crate::settings::Context;
use crate::store::{Entry, Saving, Store};
use crate::text::prose;
use crate::{redact, select};

pub(super) const CHANGED: &str = "Changed since this was written";

pub fn stored(context: &Context, store: &Store, entry: &Entry, budget: usize) -> Result<Pickup> {
    let mut document = store.load(entry)?;
    let reference = entry.reference();
    let made = if document.meta.notes { "with the agent's notes" } else { "drafted from the transcript" };
    let recall =
        first_pointer(&document).map(|pointer| format!("; `handoff recall {reference}:{pointer}` opens a pointer"));
    let mut about = format!("{}, {made}{}.", marks::name_in_pickup(reference), recall.unwrap_or_default());
    if let Some(successor) = &entry.superseded_by {
        about += &format!("\n**Superseded**: `handoff pickup {successor}` gives the newer one.");
    } else if entry.closed {
        about += "\n**Closed**: someone marked this work as done with.";
    }
    about.extend(super::side_task::remark(store, entry).map(|remark| format!("\n{remark}")));
    if document.meta.kind == Kind::Return {
        // It is read in a session whose bare pointers lead elsewhere.
        document.body.point_through(reference);
    }
    let verified = Verified::of_handoff(context, store, entry, checkout_for(context, &entry.written.root));
    let pickup =
        render(context, document, &entry.written.root, verified, &about, &format!("handoff show {reference}"), budget);
    Ok(Pickup { reference: Some(reference.clone()), ..pickup })
}

pub fn unstored(context: &Context, saving: Saving, located: &Located, budget: usize) -> Pickup {
    let by_id = agents::select(context, Some(&located.id)).is_ok_and(|selected| selected.located.path == located.path);
    let path = located.path.to_string_lossy();
    let session = prose::shell_word(if by_id { &located.id } else { &path });
    let recall = first_pointer(&saving.document).map(|pointer| {
        format!("; {} opens a pointer", prose::code(&format!("handoff recall {pointer} --session {session}")))
    });
    let about = format!("Drafted from the transcript{}.", recall.unwrap_or_default());
    render(
        context,
        saving.document,
        &saving.root,
        None,
        &about,
        &format!("handoff draft --all --session {session}"),
        budget,
    )
}

fn render(
    context: &Context,
    mut document: Document,
    written_in: &Path,
    verified: Option<Verified>,
    about: &str,
    see_rest: &str,
    budget: usize,
) -> Pickup {
    // A return's prototype stays in the worktree that it was built in.
    let root = if document.meta.kind == Kind::Return { written_in } else { checkout_for(context, written_in) };
    verified.iter().for_each(|verified| verified.amend(&mut document));
    let drift = drift::since(context, root, &document.meta.baseline, document.meta.time);
    // A bad pattern in the settings must not keep a stored handoff from being read.
    let redactor = redact::Redactor::new(&context.settings).unwrap_or_default();
    let changes: Vec<_> = drift.changes.iter().map(|change| redactor.clean(&change.describe())).collect();
    let mut lines = changes.clone();
    lines.extend(consequence(&mut document, &drift));
    lines.extend(drift.unknown.as_deref().map(|unknown| redactor.clean(unknown)));

    // Also for another worktree of this project, where the work that was not committed lies.
    let elsewhere = (written_in != context.project.root)
        .then(|| format!(", in {}", prose::code(&redactor.clean(&written_in.to_string_lossy()))));
    let mut preamble = format!("{}{}. {about}", provenance(context, &document), elsewhere.unwrap_or_default());
    match document.body.all_items().map(|item| redact::count_hidden(&item.text)).sum() {
        0 => {}
        hidden => preamble += &format!(" {} hidden.", prose::count(hidden, "sensitive value")),
    }
    preamble.extend(drift.state.iter().map(|state| format!(" {}", redactor.clean(&state.describe()))));
    if lines.is_empty() {
        preamble += &format!(" {}", drift.unchanged());
    } else {
        preamble += &format!("\n{}", render::list(CHANGED, &lines));
    }
    if let Some(verified) = verified {
        preamble = format!("{}\n{}", preamble.trim_end(), verified.section());
    }
    let text = select::fit(&document, &preamble, see_rest, budget - 1);
    Pickup { text, next_action: render::next_action(&document), drift: changes, ..Pickup::default() }
}

pub(super) fn author(document: &Document) -> &'static str {
    let session = document.meta.session.as_ref();
    session.map_or("notes alone", |session| agents::named(&session.agent).map_or("an agent", |agent| agent.title))
}

pub(super) fn provenance(context: &Context, document: &Document) -> String {
    let (meta, agent) = (&document.meta, author(document));
    let branch =
        meta.baseline.branch.as_ref().map(|branch| format!(" on {}", prose::shorten(&prose::one_line(branch), 80)));
    let commit =
        meta.baseline.commit.as_ref().map(|commit| format!(" at {}", &commit[..commit.floor_char_boundary(7)]));
    let position: String = branch.into_iter().chain(commit).collect();
    format!(
        "From {agent}, {}{}{position}",
        prose::age(meta.time, context.env.now()),
        if position.is_empty() { "" } else { "," }
    )
}

fn first_pointer(document: &Document) -> Option<String> {
    document
        .body
        .all_items()
        .flat_map(Item::pointers)
        .find(|pointer| pointer.handoff.is_none())
        .map(|pointer| pointer.to_string())
}

/// Demotes the facts that drift has made stale, and says so.
pub(super) fn consequence(document: &mut Document, drift: &Drift) -> Option<String> {
    let body = &mut document.body;
    let doubt = Mark::Stale.because("What it rests on has changed since.");
    let stale = body.demote_facts(|fact| grade::made_stale(fact, drift), &doubt);
    let is_finished = |item: &Item| matches!(item.kind, ItemKind::Action { step: Step::Finished, .. });
    let nothing_was_open = body.items(Heading::NextAction).iter().any(is_finished);
    if nothing_was_open && stale > 0 && !body.items(Heading::Verify).is_empty() {
        body.take(Heading::NextAction);
        let action = "Run the checks under Run / Verify again, then ask the person what comes next.";
        body.push(Heading::NextAction, Item::action(Step::Other, action, "files changed after they passed"));
    }
    let has_failures = body.items(Heading::Unresolved).iter().any(Item::is_failing_check);
    match stale {
        0 => (has_failures && drift.code_changed())
            .then(|| "The failures below are older than these changes: run those checks again first.".into()),
        count => Some(format!("That makes {} stale: see Hypotheses.", prose::count(count, "verified fact"))),
    }
}
