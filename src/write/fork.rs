//! Sends a side task to another session.

use super::{Receipt, save};
pub use crate::draft::fork::Options as ForkOptions;
use crate::draft::{self, Brief, Transcript};
use crate::error::Result;
use crate::settings::Context;
use crate::store::Store;

/// Stores what bears on the brief's focus, which only a review may lack. With no transcript, focus and notes stand alone.
pub fn fork(context: &Context, transcript: Option<&Transcript>, brief: Brief, options: ForkOptions) -> Result<Receipt> {
    let project = transcript.map_or(Ok(context.clone()), |transcript| transcript.project(context))?;
    let mut store = Store::open(&project);
    let (mut draft, notices) = draft::fork::compose(&project, &store, transcript, brief, &options)?;
    draft.saving.document.meta.is_review = options.review;
    let mut receipt = save(&project, &mut store, draft, transcript)?;
    receipt.notices.extend(notices);
    let stop = if receipt.prompt.ends_with(['.', '?', '!', '。']) { "" } else { "." };
    receipt.prompt += &format!("{stop} Finish with `handoff return`.");
    receipt.advice = Some(format!(
        "Once it has returned, a hook or a bare `handoff pickup` delivers the result. If its session ends without returning, \
         `handoff return --to {}` drafts the result from that transcript.",
        receipt.reference
    ));
    Ok(receipt)
}
