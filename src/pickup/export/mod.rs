//! `export`: a handoff as one Markdown document that needs neither this machine nor its store.
//!
//! `place` tells of the checkout, and `patch` carries what is uncommitted in it.

mod patch;
mod place;

use std::path::{Path, PathBuf};

use patch::Patch;
use place::{LeftBehind, Place};
use serde::Serialize;

use super::run_folder::Run;
use super::target::checkout_for;
use super::verified::Verified;
use super::{Pickup, Reader, Target, present};
use crate::document::envelope::{self, Envelope, Work};
use crate::document::{Baseline, Content, Document, Ref};
use crate::error::{Error, Result};
use crate::evidence::drift::{self, Moment};
use crate::redact::{self, Redactor};
use crate::settings::Context;
use crate::store::{self, Store};
use crate::text::fences::fences;
use crate::text::prose;
use crate::{render, select};

/// GitHub takes 65,536 characters for the description of a pull request.
const MOST_BYTES: usize = 65_000;
/// For the handoff's own sections.
const BODY_BYTES: usize = 16_000;
/// Kept free for the lines that name files, and for those around the patch.
const FRAME_BYTES: usize = 5_500;

#[derive(Serialize)]
pub struct Export {
    pub text: String,
    /// None for a run folder.
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    /// The files in the patch.
    pub patched: Vec<String>,
    /// The uncommitted files that are not.
    pub left_behind: Vec<LeftBehind>,
    pub notices: Vec<String>,
}

/// A document of ours, brought up to date with what `verify` found.
struct Subject {
    document: Document,
    written_in: PathBuf,
    verification: String,
    notices: Vec<String>,
}

/// `target` is a ref, a file of ours or a run folder; without one, the most recent work.
pub fn of_target(context: &Context, target: Option<&str>, with_patch: bool) -> Result<Export> {
    let subject = match target.map(|target| Target::named(context, target)).transpose()? {
        Some(Target::RunFolder(path)) => {
            let run = Run::read(context, &path)?;
            if run.folder.came_with_repository {
                return Err(not_ours(&path));
            }
            let verification = run.verified.as_ref().map(Verified::section).unwrap_or_default();
            Subject {
                document: run.document(),
                written_in: run.project.project.root,
                verification,
                notices: Vec::new(),
            }
        }
        _ => Subject::behind(context, Reader::peeking(context).pick_up(target)?)?,
    };
    subject.export(context, with_patch)
}

/// Of the handoff that `pickup` shows.
pub fn of_pickup(context: &Context, pickup: Pickup, with_patch: bool) -> Result<Export> {
    Subject::behind(context, pickup)?.export(context, with_patch)
}

fn not_ours(path: &Path) -> Error {
    Error::new(format!(
        "{} was not written by handoff on this machine, so nothing in it can be vouched for",
        path.display()
    ))
    .hint("`handoff redact` hides the secrets in any text; `handoff write` makes a handoff that can be exported")
}

impl Subject {
    fn behind(context: &Context, pickup: Pickup) -> Result<Self> {
        let Some(reference) = &pickup.reference else {
            let unstored = Error::new("there is no stored handoff to export").hint("handoff write");
            return Err(pickup.file.as_deref().map_or(unstored, not_ours));
        };
        let (store, entry) = Store::resolve(context, reference.as_str())?;
        let mut document = store.load(&entry)?;
        let verified = Verified::of_handoff(context, &store, &entry, checkout_for(context, &entry.written.root));
        verified.iter().for_each(|verified| verified.amend(&mut document));
        let verification = verified.as_ref().map(Verified::section).unwrap_or_default();
        Ok(Self { document, written_in: entry.written.root, verification, notices: pickup.notices })
    }

    fn export(mut self, context: &Context, with_patch: bool) -> Result<Export> {
        let root = checkout_for(context, &self.written_in);
        let project = if root.is_dir() { context.in_folder(root)? } else { context.clone() };
        let redactor = Redactor::new(&project.settings)?;
        let drift = drift::since(&project, root, &self.document.meta.baseline, self.document.meta.time);
        let changes =
            drift.changes.iter().map(drift::Change::describe).chain(present::consequence(&mut self.document, &drift));
        let changes = render::list(present::CHANGED, &changes.collect::<Vec<_>>());
        let document = store::for_sharing(&project, &self.written_in, &self.document);
        let general =
            |text: &str| inert(&redactor.clean(&store::without_local_paths(&project, &self.written_in, text)));

        let about =
            format!("From {}, {}.", present::author(&document), document.meta.time.strftime("%Y-%m-%d %H:%M UTC"));
        let fitted =
            general(&select::fit(&document, &format!("{about}\n{changes}{}", self.verification), "", BODY_BYTES));

        let captured = drift::capture(&project, root, &[], Moment::Now);
        let Baseline { branch, commit, .. } = &document.meta.baseline;
        if let Some((then, now)) =
            branch.as_ref().zip(captured.baseline.branch.as_ref()).filter(|(then, now)| then != now)
        {
            let [then, now] = [then, now].map(|branch| prose::code(&redactor.clean(branch)));
            self.notices.push(format!("The work was done on {then}, but the commit and any patch are those of {now}."));
        }
        let branch = branch.as_ref().map(|branch| redactor.clean(branch));
        let mut envelope = Envelope {
            work: Some(Work { time: document.meta.time, branch, commit: commit.clone() }),
            kind: document.meta.kind,
            time: context.env.now(),
            agent: document.meta.session.as_ref().map(|session| session.agent.clone()),
            baseline: if root.is_dir() {
                discreet(captured.baseline, root, &redactor)
            } else {
                Baseline { named: Vec::new(), uncommitted: Vec::new(), unlisted: None, ..document.meta.baseline }
            },
            has_patch: false,
        };
        let room =
            with_patch.then(|| MOST_BYTES.saturating_sub(envelope.first_line().len() + fitted.len() + FRAME_BYTES));
        let Place { mut lines, patch, left_behind } =
            Place::of(&project.env, root, &envelope.baseline, &captured.uncommitted, &redactor, room)?;
        lines.extend(drift.state.iter().map(|state| state.describe()));
        envelope.has_patch = !patch.files.is_empty();
        self.notices.extend(notice_of(&left_behind));

        let (head, sections) = fitted.split_at(fitted.find("\n## ").unwrap_or(fitted.len()));
        let body = format!("{head}{}{}", general(&render::list(envelope::PLACE, &lines)), sections.trim_end());
        let (first_line, last_line) = (redact::printable(&envelope.first_line()), envelope::LAST_LINE);
        Ok(Export {
            text: format!("{first_line}\n{body}\n{}\n{last_line}\n", patch_section(&patch)),
            reference: self.document.meta.reference,
            patched: patch.files,
            left_behind,
            notices: self.notices,
        })
    }
}

/// Without the fingerprint of a file that holds a secret, against which guesses could be tried.
fn discreet(mut baseline: Baseline, root: &Path, redactor: &Redactor) -> Baseline {
    baseline.branch = baseline.branch.map(|branch| redactor.clean(&branch));
    for file in baseline.uncommitted.iter_mut().filter(|file| patch::holds_secret(root, &file.path, redactor)) {
        file.content = Content::Overwritten;
    }
    baseline
}

fn notice_of(left_behind: &[LeftBehind]) -> Option<String> {
    let paths: Vec<_> = left_behind.iter().map(|file| file.path.clone()).collect();
    let advice = if left_behind.first()?.why.is_some() { "The document says why." } else { "`--patch` adds it." };
    Some(format!("Uncommitted work stays behind: {}. {advice}", prose::some_of(&paths)))
}

fn patch_section(patch: &Patch) -> String {
    if patch.files.is_empty() {
        return String::new();
    }
    let advice = "At that commit, `git apply` on this whole document restores the uncommitted work.";
    format!("\n## {}\n{advice}\n\n{}\n", envelope::PATCH, prose::fenced("diff", &patch.text))
}

/// `git apply` takes a patch wherever it stands, and a comment that is left open hides the rest of the page.
/// So no line of a session's text may start as one of those does.
fn inert(markdown: &str) -> String {
    let (fences, mut start) = (fences(markdown), 0);
    let lines = markdown.split_inclusive('\n').flat_map(|line| {
        let at = start;
        start += line.len();
        let opens_comment = line.starts_with("<!--") && !fences.iter().any(|fence| fence.bytes.contains(&at));
        let opens_patch =
            ["diff --git ", "--- ", "+++ ", "@@ -", "<!--"].iter().any(|opening| line.starts_with(opening));
        [
            if opens_comment {
                "\\"
            } else if opens_patch {
                " "
            } else {
                ""
            },
            line,
        ]
    });
    lines.collect()
}
