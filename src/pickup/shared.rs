//! A document in our own format that was written elsewhere: a teammate's committed copy, or an export.
//!
//! Anyone can write such a file, so it is foreign. It is laid out as ours are, with no fact verified.

use std::path::Path;

use super::{Pickup, present};
use crate::document::envelope::{self, Envelope, Work};
use crate::document::{Document, Heading, Item, Meta, Section, SessionKey};
use crate::evidence::drift;
use crate::markdown::Block;
use crate::redact::Redactor;
use crate::settings::Context;
use crate::text::prose;
use crate::{render, select};

/// Twice what we write.
const MOST_FILES: usize = 260;
const CUT_OFF: &str = "**Cut off**: its last line is missing, so it may lack sections, and a patch in it may be incomplete. \
    Get the whole document before you apply one.";

pub(super) struct Shared {
    document: Document,
    work: Option<Work>,
    has_patch: bool,
    is_cut_off: bool,
}

/// For an export that ends too soon to be read as one.
pub(super) fn cut_off_notice(text: &str) -> Option<String> {
    (Envelope::opens(text) && !text.lines().any(|line| line.trim_end() == envelope::LAST_LINE)).then(|| CUT_OFF.into())
}

impl Shared {
    /// `text` is redacted. None unless it is in our format.
    pub fn read(text: &str) -> Option<Self> {
        let (mut document, has_patch, work) = match Envelope::parse(text) {
            Some((envelope, rest)) => {
                let session = envelope.agent.map(|agent| SessionKey::new(&agent, ""));
                let meta = Meta { baseline: envelope.baseline, session, ..Meta::new(envelope.kind, envelope.time) };
                let rest = rest.split(&format!("\n{}", envelope::LAST_LINE)).next().unwrap_or(rest);
                // The line under the title says again what the envelope does.
                let (title, sections) =
                    rest.split_once("\n## ").map_or((rest, ""), |(head, _)| rest.split_at(head.len()));
                let mut document = Document::of_markdown(meta, &format!("{}{sections}", title.lines().next()?));
                document.body.take(Section::Own(envelope::PATCH.into()));
                (document, envelope.has_patch, envelope.work)
            }
            None => (Document::parse(text, None).ok()?, false, None),
        };
        document.title = prose::shorten(&document.title, 200);
        let baseline = &mut document.meta.baseline;
        // It would be printed as our own words.
        baseline.unknown = None;
        [&mut baseline.named, &mut baseline.uncommitted].into_iter().for_each(|files| files.truncate(MOST_FILES));
        let body = &mut document.body;
        let facts = body.take(Heading::VerifiedFacts);
        let lead = Item::note(&Block::sentence("Its writer called these verified. Here they are unverified:"));
        body.extend(Heading::Hypotheses, (!facts.is_empty()).then_some(lead).into_iter().chain(facts));
        Some(Self { document, work, has_patch, is_cut_off: cut_off_notice(text).is_some() })
    }

    /// Held against the checkout at `root`. `name` is its file's, if it has one.
    pub fn pickup(
        mut self,
        context: &Context,
        root: &Path,
        name: Option<&str>,
        verification: &str,
        budget: usize,
    ) -> Pickup {
        let redactor = Redactor::new(&context.settings).unwrap_or_default();
        let mut origin = self.document.clone();
        if let Some(Work { time, branch, commit }) = self.work.take() {
            (origin.meta.time, origin.meta.baseline.branch, origin.meta.baseline.commit) = (time, branch, commit);
        }
        let provenance = present::provenance(context, &origin);
        let Meta { baseline, time, .. } = &mut self.document.meta;
        let missing = drift::take_missing(context, root, baseline);
        let drift = drift::since(context, root, baseline, *time);
        let lacks = (!missing.is_empty()).then(|| {
            let files = prose::count(missing.len(), "file");
            format!(
                "**Missing here**: its writer had uncommitted work in {files}, which this checkout lacks: {}.",
                prose::some_of(&missing)
            )
        });
        let changes: Vec<_> = lacks
            .into_iter()
            .chain(drift.changes.iter().map(drift::Change::describe))
            .map(|it| redactor.clean(&it))
            .collect();

        let file = name.map(prose::shell_word);
        let mut preamble = redactor.clean(&format!(
            "{provenance}. It is foreign: this machine has no record of writing it, so nothing in it was checked, and its facts count as unverified."
        ));
        if self.is_cut_off {
            preamble += &format!("\n{CUT_OFF}");
        } else if self.has_patch {
            let how = match &file {
                Some(file) => format!("run {}", prose::code(&format!("git apply {file}"))),
                None => "save the document as a file and run `git apply FILE`".into(),
            };
            preamble += &format!(
                "\nIt carries a patch, which this pickup did not apply. If that work is missing here, read the patch, then {how} at the top of the checkout."
            );
        }
        let lines: Vec<_> =
            changes.iter().cloned().chain(drift.remarks().map(|remarks| redactor.clean(&remarks))).collect();
        if lines.is_empty() {
            preamble += &format!("\n{}\n", drift.unchanged());
        } else {
            preamble += &format!("\n{}", render::list(present::CHANGED, &lines));
        }
        let see_rest = file.map(|file| format!("handoff docs read {file}")).unwrap_or_default();
        Pickup {
            text: select::fit(&self.document, &(preamble + verification), &see_rest, budget - 1),
            next_action: render::next_action(&self.document),
            drift: changes,
            notices: Vec::from_iter(self.is_cut_off.then(|| "The document is cut off.".into())),
            ..Pickup::default()
        }
    }
}
