//! Finds what a handoff left out, by a pointer or by words, in the transcripts that it was made from.

mod search;

use serde::Serialize;

use self::search::{Chain, Found};
use super::Reader;
use crate::agents;
use crate::document::{BUDGET, Pointer, Ref};
use crate::draft::{self, Transcript, lineage};
use crate::error::{Error, Result};
use crate::redact::Redactor;
use crate::session::{EventNumber, event_text};
use crate::store::{Entry, KeptEvent, Store};
use crate::text::prose;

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

/// The answer to a pointer or to words.
#[derive(Debug, Serialize)]
pub struct Recall {
    #[serde(flatten)]
    answer: Answer,
    /// Which session was read, where the caller did not say.
    pub notices: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Answer {
    Event(Recalled),
    Passages(Found),
}

impl Recall {
    pub fn to_text(&self) -> String {
        match &self.answer {
            Answer::Event(recalled) => recalled.to_text(),
            Answer::Passages(found) => found.to_text(),
        }
    }

    /// Whether words were searched for, and not found.
    pub fn is_empty(&self) -> bool {
        matches!(&self.answer, Answer::Passages(found) if found.passages.is_empty())
    }
}

/// The session that pointers lead into.
struct Origin {
    transcript: Transcript,
    /// The handoff that was made from it, when the pointer came from one.
    handoff: Option<(Store, Entry)>,
}

impl Reader<'_> {
    /// Opens a pointer, or searches for words. Either may follow `REF:`, and then goes to the session behind that
    /// handoff; else to `session`, else to the one behind the handoff that the caller last picked up, else to the
    /// caller's own. `whole` lifts the budget.
    pub fn recall(&self, query: &str, session: Option<Transcript>, whole: bool) -> Result<Recall> {
        let query = query.trim();
        let bare = query.strip_prefix('[').and_then(|query| query.strip_suffix(']')).unwrap_or(query);
        let named = bare.split_once(':').and_then(|(reference, rest)| Some((Ref::parse(reference)?, rest.trim())));
        let is_chosen_here = named.is_none() && session.is_none();
        let (handoff, wanted) = match named {
            Some((reference, rest)) => (Some(Store::resolve(self.context, reference.as_str())?), rest),
            None => (session.is_none().then(|| self.last_picked_up()).flatten(), bare),
        };
        let own =
            || session.map_or_else(|| Transcript::read(self.context, agents::select(self.context, None)?.located), Ok);
        let (answer, read) = match EventNumber::parse(wanted) {
            Some(number) => {
                let transcript = match handoff.as_ref().map_or_else(own, |(_, entry)| self.source_of(entry)) {
                    Ok(transcript) => transcript,
                    Err(error) => return handoff.and_then(|(store, entry)| kept(&store, &entry, number)).ok_or(error),
                };
                let redactor = draft::redactor_for(&self.context.settings, [&transcript.session])?;
                let origin = Origin { transcript, handoff };
                (Answer::Event(origin.open(&redactor, number, whole)?), Some(origin.transcript.located.to_string()))
            }
            None => {
                let chain = match &handoff {
                    Some((store, entry)) => Chain::behind(self.context, store, entry),
                    None => Chain::ending_in(self.context, own()?)?,
                };
                let redactor = draft::redactor_for(&self.context.settings, chain.sessions())?;
                let latest = chain.latest();
                (Answer::Passages(chain.search(&redactor, wanted, whole)?), latest)
            }
        };
        let notices = read.filter(|_| is_chosen_here).map(|session| format!("Reading {session}."));
        Ok(Recall { answer, notices: notices.into_iter().collect() })
    }

    fn source_of(&self, entry: &Entry) -> Result<Transcript> {
        let no_source =
            || Error::new(format!("handoff {} was written from notes alone, with no transcript", entry.reference()));
        Transcript::read(self.context, entry.written.source.as_ref().ok_or_else(no_source)?.locate(&self.context.env)?)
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
    fn open(&self, redactor: &Redactor, number: EventNumber, whole: bool) -> Result<Recalled> {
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

/// What was kept beside a handoff whose transcript is gone.
fn kept(store: &Store, entry: &Entry, event: EventNumber) -> Option<Recall> {
    let pointer = Pointer { handoff: Some(entry.reference().clone()), event };
    let KeptEvent { what, text } = store.kept_event(&pointer)?;
    let recalled = Recalled { pointer: pointer.to_string(), what, text, is_cut: false };
    Some(Recall {
        answer: Answer::Event(recalled),
        notices: vec!["The transcript is gone; this was kept with the handoff.".into()],
    })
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
