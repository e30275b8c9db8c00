//! What a compaction's summary tends to lose, put back into the same session.

use super::side_task;
use crate::document::{Heading, ItemKind, Section};
use crate::draft::{self, Brief, Transcript, lineage};
use crate::error::Result;
use crate::select;
use crate::session::EventKind;
use crate::settings::Context;
use crate::store::Store;
use crate::text::prose;

/// Half a pickup: the summary holds the rest.
const BUDGET: usize = 5_000;
const KEPT: [Heading; 6] = [
    Heading::Goal,
    Heading::Constraints,
    Heading::Unresolved,
    Heading::OpenDecisions,
    Heading::FailedAttempts,
    Heading::Verify,
];

pub fn reminder(context: &Context, transcript: &Transcript) -> Result<String> {
    let project = transcript.project(context)?;
    let summary = transcript.session.events.iter().rev().find_map(|event| match &event.kind {
        EventKind::Compaction { summary } => Some(summary.as_ref().map(|summary| summary.load().into_owned())),
        _ => None,
    });
    let brief = Brief { is_live: true, known: summary.flatten(), ..Brief::default() };
    let store = Store::open(&project);
    let mut document = draft::compose(&project, &store, Some(transcript), brief)?.saving.document;
    document.body.retain(|section, item| {
        item.is_passage()
            || item.kind == ItemKind::Running
            || matches!(section, Section::Known(heading) if KEPT.contains(heading))
    });
    document.title = "what still holds after the compaction".into();
    let owed = owed_return(context, &store, transcript).map(|remark| format!("\n{remark}")).unwrap_or_default();
    // Without the session's name, a pointer would lead into the session that this one picked up.
    let recall = prose::code(&format!("handoff recall e1 --session {}", prose::shell_word(&transcript.located.id)));
    let about =
        format!("From this session's own transcript; {recall} opens a pointer. Go on with the work in hand.{owed}");
    Ok(select::fit(&document, &about, "handoff draft --all", BUDGET))
}

fn owed_return(context: &Context, store: &Store, transcript: &Transcript) -> Option<String> {
    if let Some(parent) = lineage::parent(store, transcript) {
        return side_task::owed(store.fork_behind(parent)?);
    }
    // The fork may come from another project.
    let reference = lineage::pickups_in(&transcript.session).find(|reference| store.entry(reference).is_none())?;
    let store = Store::holding(context, &reference)?;
    side_task::owed(store.fork_behind(store.entry(&reference)?)?)
}
