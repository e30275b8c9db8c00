//! A step that the agent promised for later in the turn under way.

use std::collections::BTreeSet;

use super::subject::subject_stems;
use super::{Clean, Timeline, plain_sentences};
use crate::session::{EventKind, EventNumber, ToolRole};
use crate::text::cues::{Cue, Cues};

/// After edits to more files than this, the step may have been among them.
const MOST_FILES: usize = 3;

impl Timeline<'_> {
    /// The agent's "…, then I'll add a test", if it has since edited only a few files, and not spoken of that step. Redacted.
    pub fn promise(&self, clean: Clean) -> Option<(EventNumber, String)> {
        let (mut spoken, mut edited) = (BTreeSet::new(), BTreeSet::new());
        for (event, it) in self.work().rev() {
            match &it.kind {
                EventKind::Edit { path, .. } if edited.len() < MOST_FILES || edited.contains(path) => {
                    edited.insert(path);
                }
                EventKind::Tool(call) if call.role == ToolRole::Other => {}
                EventKind::Read { .. } => {}
                EventKind::Command(command) if crate::evidence::only_looks(&command.line) => {}
                EventKind::Reply(text) => {
                    let mut sentences = plain_sentences(&clean(&text.load())).into_iter().rev();
                    let promised = sentences.find_map(|(words, _)| {
                        let cues = Cues::of(&words);
                        let announces = cues.has(Cue::Narration) || cues.opens_with(Cue::Preamble);
                        let step = subject_stems(cues.after(Cue::Later).filter(|_| announces)?);
                        let shared = step.intersection(&spoken).count();
                        Some((shared < 2 && shared * 2 < step.len()).then_some((event, words)))
                    });
                    if let Some(promise) = promised {
                        return promise.filter(|_| !edited.is_empty());
                    }
                    spoken.extend(subject_stems(&text.load()));
                }
                _ => break,
            }
        }
        None
    }
}
