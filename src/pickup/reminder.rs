//! What a compaction's summary tends to lose, put back into the same session.

use crate::document::{Heading, Section};
use crate::draft::{self, Brief, Transcript};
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
    let mut document = draft::compose(&project, &Store::open(&project), Some(transcript), brief)?.saving.document;
    // A bare pointer would lead into the session that this one picked up.
    document.body.revise(|section, item| {
        matches!(section, Section::Known(heading) if KEPT.contains(heading)).then(|| item.with_pointers(|_| None))
    });
    document.title = "what still holds after the compaction".into();
    Ok(document.render(
        "From this session's own transcript. Go on with the work in hand.",
        "handoff draft --all",
        BUDGET,
    ))
}
