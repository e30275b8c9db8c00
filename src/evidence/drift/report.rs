//! What a comparison found.

use std::path::Path;

use super::change::Change;
use super::state::State;
use crate::evidence::places::is_markdown;

pub(super) const FOLDER_GONE: &str = "The project's folder is not here, so what changed since cannot be told.";

#[derive(Debug, Clone, Default)]
pub struct Drift {
    /// Empty when nothing changed. A few lines at most, however much did.
    pub changes: Vec<Change>,
    /// What cannot be told, and why.
    pub unknown: Option<String>,
    /// What a successor must know of the checkout before working in it, whenever that came about.
    pub state: Vec<State>,
    pub compared: Compared,
}

/// What was looked at.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Compared {
    #[default]
    Nothing,
    NamedFiles,
    Checkout,
}

impl Drift {
    pub fn untold(why: &str) -> Self {
        Self { unknown: Some(why.into()), ..Self::default() }
    }

    /// What may be said when no change was found.
    pub fn unchanged(&self) -> &'static str {
        match self.compared {
            Compared::Checkout if self.state.is_empty() => "Nothing has changed since.",
            Compared::Checkout => "No file has changed since.",
            Compared::NamedFiles => "The files that it names are unchanged; without git, no others were compared.",
            Compared::Nothing => "Without git, what changed since cannot be told.",
        }
    }

    /// All that is to be said beside the changes, for a reader who would take silence for "nothing changed".
    pub fn remarks(&self) -> Option<String> {
        let is_partial = self.changes.is_empty() && self.compared != Compared::Checkout;
        let unknown = self.unknown.clone().or_else(|| is_partial.then(|| self.unchanged().into()));
        let sentences: Vec<_> = self.state.iter().map(State::describe).chain(unknown).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    /// Whether this file, or a file in this folder, changed. `path` is relative to the project; an
    /// absolute one is told by its ending, since the project may have moved.
    pub fn touches(&self, path: &str) -> bool {
        let path = Path::new(path.trim_start_matches("./"));
        self.paths()
            .any(|changed| Path::new(changed).starts_with(path) || path.is_absolute() && path.ends_with(changed))
    }

    /// Whether anything but Markdown changed, which makes earlier checks stale.
    pub fn code_changed(&self) -> bool {
        self.changes.contains(&Change::Unlisted) || self.paths().any(|path| !is_markdown(path))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().flat_map(Change::paths)
    }

    pub(super) fn cannot_tell(&mut self, sentence: &str) {
        add_sentence(&mut self.unknown, sentence);
    }
}

pub(super) fn add_sentence(text: &mut Option<String>, sentence: &str) {
    *text = Some(text.take().map_or_else(|| sentence.into(), |text| format!("{text} {sentence}")));
}
