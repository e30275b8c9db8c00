//! The events that a handoff points at, kept beside it since clients delete their transcripts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Store, shelves};
use crate::document::{Document, Pointer, Ref};
use crate::error::{OrError, Result};
use crate::files::{self, Limit};
use crate::redact::{self, Redactor};
use crate::session::{Event, Session, event_text};
use crate::text::prose;

/// Of a longer event, this much of each end is kept.
const END_BYTES: usize = 4_400;

/// Redacted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KeptEvent {
    pub what: String,
    pub text: String,
}

/// By their pointers, each with its handoff's ref.
type KeptEvents = BTreeMap<String, KeptEvent>;

impl KeptEvent {
    fn of(event: &Event, redactor: &Redactor) -> Self {
        let (what, text) = event_text::describe(event);
        let reach = END_BYTES + redact::MARGIN;
        let (head, tail) = (text.floor_char_boundary(reach), text.ceil_char_boundary(text.len().saturating_sub(reach)));
        let clean = if head < tail {
            redactor.clean(&text[..head]) + "\n" + &redactor.clean(&text[tail..])
        } else {
            redactor.clean(&text)
        };
        let (head, tail) =
            (clean.floor_char_boundary(END_BYTES), clean.ceil_char_boundary(clean.len().saturating_sub(END_BYTES)));
        let text =
            if head < tail { format!("{}\n[… not kept …]\n{}", &clean[..head], &clean[tail..]) } else { clean };
        Self { what: prose::one_line(&redactor.clean(&what)), text }
    }
}

impl Store {
    /// Keeps the events of `session` that the stored `document` points at, and those that it inherited pointers to.
    pub fn keep_events(
        &self,
        reference: &Ref,
        document: &Document,
        session: Option<&Session>,
        redactor: &Redactor,
    ) -> Result<()> {
        let (mut kept, mut earlier) = (KeptEvents::new(), KeptEvents::new());
        if let Some(parent) = &document.meta.parent {
            earlier = self.events_beside(parent);
        }
        for pointer in document
            .body
            .all_items()
            .flat_map(|item| item.pointer.clone().into_iter().chain(Pointer::all_in(&item.text).map(|(_, it)| it)))
        {
            let name =
                Pointer { handoff: Some(pointer.handoff.clone().unwrap_or(reference.clone())), ..pointer }.to_string();
            if !kept.contains_key(&name) {
                let own = || Some(KeptEvent::of(session?.event(pointer.event)?, redactor));
                kept.extend(
                    if pointer.handoff.is_some() { earlier.remove(&name) } else { own() }.map(|event| (name, event)),
                );
            }
        }
        if kept.is_empty() {
            return Ok(());
        }
        let (_log, folder) = self.shelves.lock()?;
        let beside = self.shelves.find(&shelves::document_name(reference));
        let path = beside
            .as_deref()
            .and_then(|document| document.parent())
            .unwrap_or(folder)
            .join(shelves::events_name(reference));
        files::replace(&path, &serde_json::to_vec(&kept).or_error(|| "cannot write JSON".into())?)
    }

    /// From the pointer's own handoff, or from a later one that inherited it.
    pub fn kept_event(&self, pointer: &Pointer) -> Option<KeptEvent> {
        let own = self.entry(pointer.handoff.as_ref()?)?;
        self.entries()
            .filter(|entry| entry.order >= own.order)
            .find_map(|entry| self.events_beside(entry.reference()).remove(&pointer.to_string()))
    }

    fn events_beside(&self, reference: &Ref) -> KeptEvents {
        let text = self
            .shelves
            .find(&shelves::events_name(reference))
            .and_then(|path| files::read_text(&path, Limit::MARKDOWN).ok());
        text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }
}
