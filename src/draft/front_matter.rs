//! The moment and the state of the project that a document describes.

use super::material::Material;
use crate::document::{Baseline, Kind, Meta};
use crate::error::Result;
use crate::evidence::drift::{self, Moment};
use crate::redact::Redactor;
use crate::settings::Context;
use crate::store::Saving;

/// With the files that were uncommitted at the moment that it describes.
pub fn capture(material: &Material, named: &[String], is_present: bool) -> (Meta, Vec<String>) {
    let session = material.session;
    let now = material.context.env.now();
    // Some clients record only the branch and the commit that they started on, and others lag behind a switch.
    let timeline = &material.timeline;
    // Work that was just committed lies on its branch, wherever the checkout went afterwards.
    let last_commit = material.activity.last_commit();
    let last_work = last_commit.filter(|it| *it > timeline.recent_since(4) && !timeline.has_edited_after(*it));
    let is_newer = |event| session.commit.is_some() || event > timeline.recent_since(2) || Some(event) <= last_work;
    let (branch, commit) = match &material.activity.reported_branch {
        Some((event, name)) if is_newer(*event) && session.branch.as_ref() != Some(name) => (Some(name.as_str()), None),
        _ => (session.branch.as_deref(), session.commit.as_deref()),
    };
    let (time, moment) = match session.last_time().filter(|_| !is_present) {
        Some(time) => (time, Moment::Past { time, branch, commit }),
        None => (now, Moment::Now),
    };
    let captured = drift::capture(material.context, &material.paths.root, named, moment);
    let mut meta = Meta::new(Kind::Continue, time);
    meta.baseline = captured.baseline;
    meta.baseline.stashes =
        drift::stashes_made_at(material.context, &material.paths.root, &material.ledger.stash_times());
    meta.baseline.branch = meta.baseline.branch.or(session.branch.clone());
    hide_names(&mut meta.baseline, |name| material.clean(name));
    (meta, captured.uncommitted)
}

/// For a writer that changed a file of the project after drafting.
pub fn rebase_on_present(context: &Context, saving: &mut Saving) -> Result<()> {
    let (baseline, redactor) = (&mut saving.document.meta.baseline, Redactor::new(&context.settings)?);
    let named: Vec<_> = baseline.named.iter().map(|file| file.path.clone()).collect();
    let stashes = std::mem::take(&mut baseline.stashes);
    *baseline = drift::capture(context, &saving.root, &named, Moment::Now).baseline;
    baseline.stashes = stashes;
    hide_names(baseline, |name| redactor.clean(name));
    Ok(())
}

/// A file whose name holds a secret cannot be followed without storing that name.
fn hide_names(baseline: &mut Baseline, clean: impl Fn(&str) -> String) {
    baseline.named.retain(|file| clean(&file.path) == file.path);
    baseline.uncommitted.retain(|file| clean(&file.path) == file.path);
    baseline.branch = baseline.branch.as_deref().map(clean);
}
