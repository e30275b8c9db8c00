//! What a compaction's summary tends to lose, put back into the same session.

use super::returns;
use crate::document::{Heading, Section};
use crate::draft::{self, Brief, Transcript, lineage};
use crate::error::Result;
use crate::settings::Context;
use crate::store::Store;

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
    let brief = Brief { is_live: true, ..Brief::default() };
    let store = Store::open(&project);
    let mut document = draft::compose(&project, &store, Some(transcript), brief)?.saving.document;
    // A bare pointer would lead into the session that this one picked up.
    document.body.revise(|section, item| {
        matches!(section, Section::Known(heading) if KEPT.contains(heading)).then(|| item.with_pointers(|_| None))
    });
    document.title = "what still holds after the compaction".into();
    let owed = owed_return(context, &store, transcript).map(|remark| format!("\n{remark}")).unwrap_or_default();
    let about = format!("From this session's own transcript. Go on with the work in hand.{owed}");
    Ok(document.render(&about, "handoff draft --all", BUDGET))
}

fn owed_return(context: &Context, store: &Store, transcript: &Transcript) -> Option<String> {
    if let Some(parent) = lineage::parent(store, transcript) {
        return returns::owed(store.fork_behind(parent)?);
    }
    // The fork may come from another project.
    let reference = lineage::pickups_in(&transcript.session).find(|reference| store.entry(reference).is_none())?;
    let store = Store::holding(context, &reference)?;
    returns::owed(store.fork_behind(store.entry(&reference)?)?)
}
