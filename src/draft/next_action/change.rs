//! The edits of the turn under way that nothing has checked or committed.

use super::last_sentences;
use crate::draft::material::Material;
use crate::session::{EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};
use crate::timeline::topic;

const MOST_FILES: usize = 4;
/// The agent says what a change is for within this many replies before its first edit.
const REPLIES_BEFORE: usize = 2;
const TELLING_WORDS: usize = 3;

pub struct Change<'a> {
    first_edit: EventNumber,
    /// As recorded, the latest first.
    pub paths: Vec<&'a str>,
}

impl<'a> Change<'a> {
    pub fn since(material: &'a Material, since: Option<EventNumber>) -> Option<Self> {
        let (mut first_edit, mut paths) = (None, Vec::new());
        for (number, event) in material.timeline.work_back_to(since) {
            if let EventKind::Edit { path, .. } = &event.kind {
                first_edit = Some(number);
                paths.extend((paths.len() <= MOST_FILES && !paths.contains(&path.as_str())).then_some(path.as_str()));
            }
        }
        Some(Self { first_edit: first_edit?, paths })
    }

    /// What it has edited, and the words with which the agent began.
    pub fn so_far(&self, material: &Material) -> String {
        let timeline = &material.timeline;
        let asked = timeline.messages.iter().map(|it| it.event).rfind(|event| *event < self.first_edit);
        let before = timeline.replies().skip_while(|(reply, _)| *reply > self.first_edit);
        let before = before.take_while(|(reply, _)| Some(*reply) > asked).take(REPLIES_BEFORE);
        let said = before.map(|(reply, text)| (reply, last_sentences(&material.clean(&text.load()))));
        let telling =
            said.filter(|(_, words)| topic(words).len() >= TELLING_WORDS || Cues::of(words).has(Cue::Mending));
        let began = telling.min_by_key(|(_, words)| Cues::of(words).has(Cue::Looking));
        let began = began.map(|(reply, words)| format!(", beginning with \"{words}\" [{reply}]"));
        format!("So far it has edited {}{}.", self.files(material), began.unwrap_or_default())
    }

    pub fn files(&self, material: &Material) -> String {
        let names = self.paths.iter().take(MOST_FILES).map(|path| material.code(&material.paths.shown(path)));
        names.collect::<Vec<_>>().join(", ") + if self.paths.len() > MOST_FILES { " and others" } else { "" }
    }
}
