//! A step that the agent promised for later in the turn under way.

use std::collections::BTreeSet;

use super::subject::subject_stems;
use super::{Clean, Timeline, plain_sentences};
use crate::session::{EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};

/// After more edits than this, the step may have been among them.
const MOST_EDITS: usize = 3;

impl Timeline<'_> {
    /// The agent's "…, then I'll add a test", if it has since made only a few edits, and not spoken of that step. Redacted.
    pub fn promise(&self, clean: Clean) -> Option<(EventNumber, String)> {
        let (mut spoken, mut edits) = (BTreeSet::new(), 0);
        for (event, it) in self.work().rev() {
            match &it.kind {
                EventKind::Edit { .. } if edits < MOST_EDITS => edits += 1,
                EventKind::Read { .. } => {}
                EventKind::Command(command) if crate::evidence::only_looks(&command.line) => {}
                EventKind::Reply(text) => {
                    let mut sentences = plain_sentences(&clean(&text.load())).into_iter().rev();
                    let promised = sentences.find_map(|(words, _)| {
                        let cues = Cues::of(&words);
                        let step = subject_stems(cues.after(Cue::Later).filter(|_| cues.has(Cue::Narration))?);
                        Some((step.intersection(&spoken).count() * 2 < step.len()).then_some((event, words)))
                    });
                    if let Some(promise) = promised {
                        return promise.filter(|_| edits > 0);
                    }
                    spoken.extend(subject_stems(&text.load()));
                }
                _ => break,
            }
        }
        None
    }
}
