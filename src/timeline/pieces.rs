//! Groups turns into pieces of work.
//!
//! An approved plan opens a new piece. So does a request that stands alone, is no question, and is mostly about other
//! things than the piece's requests and its last reply, unless a file that was edited before it is edited again after it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::Timeline;
use super::message::subject_stems;
use crate::document::Source;
use crate::session::{EventKind, EventNumber};
use crate::text::words;

/// Only this many of the latest requests can open a piece.
const MOST_REQUESTS: usize = 60;
const REPLY_BYTES: usize = 4_000;

pub struct Piece {
    pub events: Range<usize>,
    /// The request that says what it is for.
    pub opener: EventNumber,
}

impl Piece {
    pub fn contains(&self, event: EventNumber) -> bool {
        self.events.contains(&event.index())
    }
}

impl Timeline<'_> {
    /// In order. There is none if the person asked for nothing.
    pub fn pieces(&self) -> &[Piece] {
        self.pieces.get_or_init(|| self.group_into_pieces())
    }

    pub fn current_piece(&self) -> Option<&Piece> {
        self.pieces().last()
    }

    fn group_into_pieces(&self) -> Vec<Piece> {
        let requests: Vec<_> = self.requests().filter(|it| it.event.index() < self.work_end).collect();
        let Some(first) = requests.first() else { return Vec::new() };
        let edited = self.edit_spans(first.event.index());
        let mut pieces = vec![Piece { events: first.event.index()..self.work_end, opener: first.event }];
        let mut subject = subject_stems(first.opening());
        for request in &requests[requests.len().saturating_sub(MOST_REQUESTS).max(1)..] {
            let (start, own) = (request.event.index(), subject_stems(request.opening()));
            let Some(piece) = pieces.last_mut() else { break };
            let has_begun = edited.iter().any(|span| (piece.events.start..start).contains(&span.start));
            let is_other_work = || {
                let goes_on = edited.iter().any(|span| span.start < start && start < span.end);
                let is_new = |known: &BTreeSet<String>| own.intersection(known).count() * 2 < own.len();
                !goes_on
                    && !request.is_question()
                    && is_new(&subject)
                    && is_new(&(&subject | &self.last_reply_before(start)))
            };
            if request.stands_alone() && !has_begun && subject.len() < 2 {
                // "Look at the ticket" was only the way in.
                piece.opener = request.event;
            } else if request.source == Source::Plan || request.stands_alone() && is_other_work() {
                piece.events.end = start;
                pieces.push(Piece { events: start..self.work_end, opener: request.event });
                subject.clear();
            }
            subject.extend(own);
        }
        pieces
    }

    fn last_reply_before(&self, index: usize) -> BTreeSet<String> {
        let reply = self.session.events[..index].iter().rev().find_map(|event| match &event.kind {
            EventKind::Reply(text) => Some(text.load()),
            _ => None,
        });
        let mut stems = BTreeSet::new();
        reply.iter().for_each(|it| {
            words::each_stem(&it[..it.floor_char_boundary(REPLY_BYTES)], |stem| stems.extend([stem.into()]))
        });
        stems
    }

    /// For each file, the events from its first edit to its last. Any work may add to a changelog, so Markdown links none.
    fn edit_spans(&self, from: usize) -> Vec<Range<usize>> {
        let mut spans: HashMap<&str, Range<usize>> = HashMap::new();
        for (index, event) in self.session.events[..self.work_end].iter().enumerate().skip(from) {
            if let EventKind::Edit { path, .. } = &event.kind
                && !path.ends_with(".md")
            {
                spans.entry(path).or_insert(index..index).end = index;
            }
        }
        spans.into_values().collect()
    }
}
