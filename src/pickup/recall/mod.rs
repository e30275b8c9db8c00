//! Opens what a handoff left out, in the transcript that it was made from.

mod event_text;

use serde::Serialize;

use super::Reader;
use crate::agents;
use crate::document::{BUDGET, Pointer};
use crate::draft::{Transcript, lineage};
use crate::error::{Error, Result};
use crate::prose;
use crate::redact::Redactor;
use crate::session::EventNumber;
use crate::store::{Entry, Store};

/// Kept free for the line above the text and the mark of a cut.
const FRAME_BYTES: usize = 500;

#[derive(Debug, Serialize)]
pub struct Recalled {
    pub pointer: String,
    /// What the event is, as in "The person said".
    pub what: String,
    /// Redacted.
    pub text: String,
    /// Whether the middle was left out to stay within a pickup's budget.
    pub is_cut: bool,
}

impl Recalled {
    pub fn to_text(&self) -> String {
        let rest = if self.is_cut { "\n\nThe middle is left out; `--all` prints it." } else { "" };
        format!("[{}] {}:\n{}{rest}", self.pointer, self.what, prose::quoted(&self.text))
    }
}

/// The session that pointers lead into.
pub struct Origin {
    pub transcript: Transcript,
    /// The handoff that was made from it, when the pointer came from one.
    pub handoff: Option<(Store, Entry)>,
}

impl Reader<'_> {
    /// Where `pointer` leads: into the session of the handoff that it names, else of the one that
    /// the caller last picked up, else into the caller's own.
    pub fn origin(&self, handoff: Option<&crate::document::Ref>) -> Result<Origin> {
        let found = match handoff {
            Some(reference) => Some(Store::resolve(self.context, reference.as_str())?),
            None => self.last_picked_up(),
        };
        let located = match &found {
            Some((_, entry)) => {
                let no_source = || {
                    Error::new(format!(
                        "handoff {} was written from notes alone, with no transcript",
                        entry.reference()
                    ))
                };
                entry.written.source.as_ref().ok_or_else(no_source)?.locate(&self.context.env)?
            }
            None => agents::select(self.context, None)?.located,
        };
        Ok(Origin { transcript: Transcript::read(self.context, located)?, handoff: found })
    }

    fn last_picked_up(&self) -> Option<(Store, Entry)> {
        let store = Store::open(self.context);
        let recorded = store.picked_up_by(self.caller.as_ref()).first().copied();
        let in_transcript = || {
            let own = agents::select(self.context, Some(&self.caller.as_ref()?.id)).ok()?;
            lineage::parent(&store, &Transcript::read(self.context, own.located).ok()?)
        };
        let entry = recorded.or_else(in_transcript)?.clone();
        Some((store, entry))
    }
}

impl Origin {
    pub fn open(&self, redactor: &Redactor, number: EventNumber, whole: bool) -> Result<Recalled> {
        let session = &self.transcript.session;
        let document = self.handoff.as_ref().and_then(|(store, entry)| store.load(entry).ok());
        let record_id = document.as_ref().and_then(|document| document.meta.pointers.get(&number.to_string()));
        let event = match record_id {
            Some(id) => session
                .event(number)
                .filter(|event| *event.id == **id)
                .or_else(|| session.events.iter().find(|event| *event.id == **id)),
            None => session.event(number),
        };
        let event = event.ok_or_else(|| match record_id {
            Some(_) => Error::new(format!(
                "{number} is no longer in {}: the session was rewound past it",
                self.transcript.located
            )),
            None => Error::new(format!(
                "{} has no {number}: its last event is e{}",
                self.transcript.located,
                session.events.len()
            )),
        })?;
        let (what, text) = event_text::describe(event);
        let text = redactor.clean(&text);
        let cut = if whole { None } else { within_budget(text.trim_end()) };
        let pointer =
            Pointer { handoff: self.handoff.as_ref().map(|(_, entry)| entry.reference().clone()), event: number };
        let what = prose::shorten(&prose::one_line(&redactor.clean(&what)), 90);
        Ok(Recalled { pointer: pointer.to_string(), what, is_cut: cut.is_some(), text: cut.unwrap_or(text) })
    }
}

/// Both ends of a text that is too long as a quote. A command stands at the start, and its result at the end.
fn within_budget(text: &str) -> Option<String> {
    let cost = |character: char| character.len_utf8() + if character == '\n' { 2 } else { 0 };
    let length = |characters: &mut dyn Iterator<Item = char>, mut room: usize| -> usize {
        let fitting =
            characters.take_while(|&character| room.checked_sub(cost(character)).map(|left| room = left).is_some());
        fitting.map(char::len_utf8).sum()
    };
    let half = (BUDGET - FRAME_BYTES) / 2;
    let (head, tail) = (length(&mut text.chars(), half), text.len() - length(&mut text.chars().rev(), half));
    (head < tail).then(|| format!("{}\n[… {} …]\n{}", &text[..head], prose::count(tail - head, "byte"), &text[tail..]))
}
