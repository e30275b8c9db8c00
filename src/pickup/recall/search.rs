//! Searches a session, and those before it, for a few words.

use std::collections::HashSet;

use serde::Serialize;

use crate::document::{BUDGET, Pointer, Ref, SessionKey, marks};
use crate::draft::{Transcript, lineage};
use crate::error::{Error, Result};
use crate::redact::{self, Redactor};
use crate::search::{Query, Ranking};
use crate::select::Room;
use crate::session::our_calls::calls_reader;
use crate::session::{Event, EventKind, EventNumber, Occasion, event_text};
use crate::settings::Context;
use crate::sorting;
use crate::store::{Entry, Store};
use crate::text::prose;
use crate::timeline::{Timeline, handoff_talk};

/// This many of the best events are opened again for their passages.
const CANDIDATES: usize = 60;
const MOST_PASSAGES: usize = 8;
const FEW_PASSAGES: usize = 3;
const PASSAGE_LINES: usize = 10;
const PASSAGE_BYTES: usize = 1_000;
/// Kept free for the lines that say what was searched, and what could not be.
const FRAME_BYTES: usize = 1_200;
const MOST_MISSING_NAMED: usize = 3;

#[derive(Debug, Serialize)]
pub struct Found {
    /// The best first.
    pub passages: Vec<Passage>,
    /// How many events hold any of the words.
    pub matches: usize,
    pub searched: Vec<SessionKey>,
    /// Why each other session of the chain could not be searched.
    pub missing: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Passage {
    pub pointer: String,
    /// What the event is, as in "The person said".
    pub what: String,
    /// Redacted.
    pub text: String,
}

impl Passage {
    fn to_text(&self) -> String {
        format!("[{}] {}:\n{}\n\n", self.pointer, self.what, prose::quoted(&self.text))
    }
}

impl Found {
    pub fn to_text(&self) -> String {
        let sessions = prose::count(self.searched.len(), "session");
        let mut text: String = self.passages.iter().map(Passage::to_text).collect();
        text += &match self.passages.first() {
            None => format!("Nothing in {sessions} holds these words.\n"),
            Some(best) => format!(
                "The best {} of {} in {sessions}. `handoff recall {}` opens a whole one.\n",
                self.passages.len(),
                prose::count(self.matches, "matching event"),
                best.pointer
            ),
        };
        if self.passages.len() < FEW_PASSAGES {
            text += "`handoff search \"WORDS\"` looks through this project's other sessions.\n";
        }
        let (named, others) = self.missing.split_at(self.missing.len().min(MOST_MISSING_NAMED));
        text.extend(named.iter().map(|why| format!("Not searched: {}.\n", prose::shorten(why, 280))));
        text.extend(others.first().map(|_| format!("Nor {}.\n", prose::count(others.len(), "earlier session"))));
        text
    }
}

/// The sessions to search, the latest first, each with the handoff that its pointers go through.
#[derive(Default)]
pub(super) struct Chain {
    links: Vec<(Option<Ref>, Transcript)>,
    missing: Vec<Error>,
}

impl Chain {
    pub fn behind(context: &Context, store: &Store, entry: &Entry) -> Self {
        let mut chain = Self::default();
        chain.follow(context, store, entry);
        chain
    }

    pub fn ending_in(context: &Context, transcript: Transcript) -> Result<Self> {
        let store = Store::open(&transcript.project(context)?);
        let parent = lineage::parent(&store, &transcript);
        let mut chain = Self { links: vec![(None, transcript)], missing: Vec::new() };
        parent.into_iter().for_each(|parent| chain.follow(context, &store, parent));
        Ok(chain)
    }

    pub fn latest(&self) -> Option<String> {
        self.links.first().map(|(_, transcript)| transcript.located.to_string())
    }

    /// Adds the session behind `entry`, and those before it.
    fn follow(&mut self, context: &Context, store: &Store, entry: &Entry) {
        let mut seen: HashSet<_> = self.links.iter().map(|(_, transcript)| transcript.key()).collect();
        for entry in store.chain(entry) {
            let Some(source) = entry.written.source.as_ref().filter(|source| seen.insert(source.session.clone()))
            else {
                continue;
            };
            match source.locate(&context.env).and_then(|located| Transcript::read(context, located)) {
                Ok(transcript) => self.links.push((Some(entry.reference().clone()), transcript)),
                Err(error) => self.missing.push(error),
            }
        }
    }

    pub fn sessions(&self) -> impl Iterator<Item = &crate::session::Session> {
        self.links.iter().map(|(_, transcript)| &transcript.session)
    }

    /// With `unlimited`, every candidate is shown, whatever room that takes.
    pub fn search(mut self, redactor: &Redactor, words: &str, unlimited: bool) -> Result<Found> {
        let query = Query::new(words);
        if query.is_empty() {
            return Err(Error::new(format!("`{}` holds no word to search for", redactor.clean(words)))
                .hint("give words that stand in the passage, such as a name or an error; or a pointer, such as e8"));
        }
        if self.links.is_empty() {
            let no_source = || Error::new("the handoff was written from notes alone, with no transcript to search");
            return Err(self.missing.drain(..).next().unwrap_or_else(no_source));
        }
        // Oldest first, since the later of two equals wins.
        let timelines: Vec<_> =
            self.links.iter().rev().map(|(handoff, link)| (handoff, Timeline::of(&link.session))).collect();
        let events: Vec<_> = (timelines.iter())
            .flat_map(|link @ (_, timeline)| {
                timeline.session.numbered().map(move |(number, event)| (link, number, event))
            })
            .collect();
        let mut ranking = Ranking::new(&query);
        for &((_, timeline), number, event) in &events {
            ranking.add(searchable(timeline, number, event));
        }
        let hits = ranking.hits();
        let mut candidates: Vec<_> = (hits.iter().take(CANDIDATES))
            .filter_map(|hit| {
                let ((handoff, timeline), number, event) = events[hit.index];
                let (text, matched) = best_lines(&query, &searchable(timeline, number, event)?)?;
                Some((matched, handoff, number, event, text))
            })
            .collect();
        // Words that stand together say more than the same words far apart in a long output.
        sorting::by_key(&mut candidates, |(matched, ..)| std::cmp::Reverse(*matched));

        let (mut room, most) =
            if unlimited { (Room(usize::MAX), CANDIDATES) } else { (Room(BUDGET - FRAME_BYTES), MOST_PASSAGES) };
        let mut seen = HashSet::new();
        let passages = (candidates.into_iter())
            .filter_map(|(_, handoff, number, event, text)| passage(redactor, &query, handoff, number, event, &text))
            .filter(|passage| seen.insert(passage.text.clone()))
            .filter(|passage| room.take(passage.to_text().len()));
        Ok(Found {
            passages: passages.take(most).collect(),
            matches: hits.len(),
            searched: self.links.iter().map(|(_, transcript)| transcript.key()).collect(),
            missing: self.missing.iter().map(|error| redactor.clean(error.cause())).collect(),
        })
    }
}

/// The best passage with a margin around it, and how many of the words it holds.
fn best_lines(query: &Query, text: &str) -> Option<(String, usize)> {
    let range = query.best_passage(text, PASSAGE_LINES, PASSAGE_BYTES)?.range;
    let start = text.floor_char_boundary(range.start.saturating_sub(redact::MARGIN));
    let end = text.floor_char_boundary(range.end + redact::MARGIN);
    Some((text[start..end].to_owned(), query.matched_in(&text[range])))
}

/// None when the words stood only inside a secret.
fn passage(
    redactor: &Redactor,
    query: &Query,
    handoff: &Option<Ref>,
    number: EventNumber,
    event: &Event,
    text: &str,
) -> Option<Passage> {
    let text = redactor.clean(text);
    let range = query.best_passage(&text, PASSAGE_LINES, PASSAGE_BYTES)?.range;
    let (what, _) = event_text::describe(event);
    let subject = match &event.kind {
        EventKind::Command(command) if range.start > 0 => Some(&command.line),
        EventKind::Read { path, .. } if range.start > 0 => Some(path),
        _ => None,
    };
    let short = |text: &str| prose::shorten(&prose::one_line(&redactor.clean(text)), 90);
    let subject = subject.map(|subject| &subject[..subject.floor_char_boundary(redact::MARGIN)]);
    Some(Passage {
        pointer: Pointer { handoff: handoff.clone(), event: number }.to_string(),
        what: short(&what) + &subject.map(|subject| format!(" ({})", prose::code(&short(subject)))).unwrap_or_default(),
        text: text[range].trim_matches('\n').to_owned(),
    })
}

/// An event's text, unless it is our own output, which would crowd out its sources.
fn searchable(timeline: &Timeline, number: EventNumber, event: &Event) -> Option<String> {
    let is_echo = match &event.kind {
        EventKind::Command(command) => calls_reader(&command.line),
        EventKind::Tool(call) => ["pickup", "recall", "handoff__search"].iter().any(|ours| call.name.ends_with(ours)),
        EventKind::Said { occasion: Occasion::Prompt, text } => {
            // The timeline lacks a prompt that was taken back.
            let own = timeline.message_at(number).map_or_else(|| handoff_talk::without_our_words(text), |it| &it.text);
            return Some(own.to_owned());
        }
        EventKind::Said { text, .. } => marks::is_pickup(text),
        _ => false,
    };
    (!is_echo).then(|| event_text::describe(event).1)
}
